#!/usr/bin/env bash
# A subfiled file opens with no hint and on any number of ranks, also after it was copied, moved or
# renamed; and old subfiles never come back as the contents of a new file.
# shellcheck source=tests/file/files.bash
source "$SOURCE/tests/file/files.bash"

# Format 1, as users have it on disk. This must open in every release.
mkdir stored
: >stored/f
printf '%s\n' stripe_size=4 aggregator_count=2 subfile_count=3 hdf5_file=/long/gone/f \
    parcell_format=1 parcell_stub_birth=1798204076.123456789 subfile_dir=/long/gone \
    f.subfile_12_{1,2,3}_of_3 >stored/f.subfile_12.config
printf 'abcdmnop' >stored/f.subfile_12_1_of_3
printf 'efghq' >stored/f.subfile_12_2_of_3
printf 'ijkl' >stored/f.subfile_12_3_of_3
holds stored/f abcdefghijklmnopq
sed -i '/^parcell_/d; s/$/\r/' stored/*.config
holds stored/f abcdefghijklmnopq
sed -i '1i parcell_format=2' stored/*.config
refuses 'format 2' tool get stored/f
refuses 'format 2' tool delete stored/f

# What is written is HDF5's layout.
mkdir a
RANKS=2 SUBFILES=10 striped put a/f "$TEXT"
stem=f.subfile_$(stat -c %i a/f)
same "$(grep -v '^parcell_stub_birth=' "a/$stem.config")" "$(printf '%s\n' stripe_size=4 \
    aggregator_count=2 subfile_count=10 "hdf5_file=$(pwd -P)/a/f" parcell_format=1 \
    "subfile_dir=$(pwd -P)/a" "$stem"_{01..10}_of_10)"
same "$(cat a/f "a/${stem}_01_of_10")" 'The dog.'
RANKS=5 holds a/f "$TEXT"

# A copy is a file of its own, and a moved one is still found.
cp -r a copy
RANKS=3 tool add copy/f '!'
holds copy/f "$TEXT!"
grep -qx "subfile_dir=$(pwd -P)/copy" copy/*.config
rm copy/*_02_of_10
refuses "copy/${stem}_02_of_10" tool get copy/f
tool delete copy/f
lists copy ''
mv a moved
ln -s moved/f link
holds link "$TEXT"
tool delete link
holds moved/f "$TEXT"

# Subfiles in a folder of their own, inside or outside the one that is copied.
mkdir -p b/parts outside
PARCELL_SUBFILE_DIR=b/parts striped put b/in "$TEXT"
PARCELL_SUBFILE_DIR=outside striped put b/out "$TEXT"
cp -r b c
tool add c/in '!'
holds c/out "$TEXT"
refuses 'shares the subfiles' tool add c/out '!'
tool delete c/out
mv b moved/b
holds moved/b/in "$TEXT"
holds moved/b/out "$TEXT"
mv outside elsewhere
refuses "outside/out.subfile_" tool get moved/b/out
PARCELL_SUBFILE_DIR=elsewhere holds moved/b/out "$TEXT"

# Renaming only the stub works where the file system records when a file was made.
mkdir d
striped put d/new 0
if grep -q '^parcell_stub_birth=' d/*.config; then
    for round in 1 2 3 4; do
        mv d/new d/final
        holds d/final $((round - 1))
        striped put d/new "$round"
        holds d/final $((round - 1))
    done

    # A copy has lost the inodes that told these apart, and must not give the older contents.
    mkdir r
    striped put r/final old
    until [[ $(stat -c %.9W r/final) < $(touch r/t && stat -c %.9W r/t && rm r/t) ]]; do :; done
    striped put r/new new
    mv r/new r/final
    cp -r r r2
    refuses 'rename it back' tool get r2/final
    mv r2/final r2/new
    holds r2/new new
fi

# A stub that holds data wins, and emptying or removing it does not bring the subfiles back.
mkdir e
striped put e/f "$TEXT"
echo plain >e/f
holds e/f plain
tool put e/f ''
holds e/f ''
for make in tool striped; do
    striped put "e/$make" "$TEXT"
    rm "e/$make"
    $make add "e/$make" ''
    holds "e/$make" ''
done
make_large_folder large
striped put large/f "$TEXT"
rm large/f
tool add large/f ''
holds large/f ''

# One rank can serve more subfiles than it may have open.
mkdir many
(ulimit -n 128 && SUBFILES=200 striped put many/f "$(seq 300)" && holds many/f "$(seq 300)")
