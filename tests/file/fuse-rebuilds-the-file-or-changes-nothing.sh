#!/usr/bin/env bash
# `parcell fuse` gives the file's exact bytes, and on any failure leaves what was there before.
# So does HDF5's h5fuse, where it is installed.
# shellcheck source=tests/file/files.bash
source "$SOURCE/tests/file/files.bash"

fuse() { "$BUILD/bin/parcell" fuse "$@"; }

mkdir a
seq 2000 | head -c -1 >whole
RANKS=2 striped put a/f "$(cat whole)"
same "$(fuse a/f -o out 2>&1)" ''
cmp whole out
holds a/f "$(cat whole)"

refuses 'part of the file' fuse a/f -o a/*_1_of_3
refuses 'not a regular file' fuse a/f -o a
refuses absent fuse absent
refuses usage fuse
refuses usage fuse a/f -o
refuses 'unknown option' fuse -x a/f
tool during a/f "! '$BUILD/bin/parcell' fuse a/f 2>busy"
grep -q 'open for writing' busy

echo good >out
(ulimit -f 1 && refuses 'too large' fuse a/f -o out)
cp -r a broken
rm broken/*_2_of_3
refuses _2_of_3 fuse broken/f -o out
refuses _2_of_3 fuse broken/f
same "$(cat out broken/f)" good
same "$(find . -name '.parcell*')" ''

if command -v script >/dev/null; then
    script -qec "'$BUILD/bin/parcell' fuse a/f -o out" /dev/null >shown </dev/null
    grep -q '100%' shown
fi

ln a/f linked
refuses 'hard links' fuse a/f
rm linked

chmod 640 a/f
fuse a/f
cmp whole a/f
lists a f
same "$(stat -c %a a/f)" 640
fuse a/f | grep -q 'plain file already'

# A job that has opened only the stub does not go on with that, once it has been replaced.
striped put replaced "$TEXT"
PAUSE_AFTER=replaced refuses 'was fused' tool add replaced lost &
await_pause
fuse replaced
rmdir paused
wait $!
same "$(cat replaced)" "$TEXT"

mkdir empty
striped put empty/f ''
fuse empty/f
lists empty f

if command -v h5fuse >/dev/null; then
    mkdir h
    PARCELL_SUBFILES=11 PARCELL_STRIPE_SIZE=300 RANKS=3 tool put h/f "$(cat whole)"
    bash "$(command -v h5fuse)" -q -f h/*.config
    cmp whole h/f
    tool delete h/f
    lists h ''
fi
