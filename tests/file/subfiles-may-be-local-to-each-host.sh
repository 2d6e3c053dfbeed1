#!/usr/bin/env bash
# With a subfile_dir that each host has for itself, each subfile is on one host, any order of those
# hosts can open the file, and a missing host or a stray copy is an error and never wrong data.
# shellcheck source=tests/file/files.bash
source "$SOURCE/tests/file/files.bash"

mkdir local a b c d
unshare --mount mount --bind a local 2>/dev/null || exit 77

# across "HOST..." WORDS...: $RANKS ranks on each, which see the folder HOST as local/.
across() {
    local hosts command=()
    read -ra hosts <<<"$1"
    for host in "${hosts[@]}"; do
        # shellcheck disable=SC2016
        command+=(: -n "${RANKS:-1}" unshare --mount sh -c 'mount --bind "$0" local && exec "$@"'
            "$host" "$HELPERS/file-tool" "${@:2}")
    done
    PARCELL_PRETEND_HOSTS=${#hosts[@]} "$BUILD/bin/mpiexec" "${command[@]:1}"
}

scattered() { PARCELL_SUBFILES=7 PARCELL_STRIPE_SIZE=4 PARCELL_SUBFILE_DIR=local across "$@"; }
numbers() { find "$1" -type f | sed 's/.*_\(.\)_of_7/\1/' | sort | xargs; }

RANKS=2 scattered 'a b c' put f "$TEXT"
same "$(numbers a), $(numbers b), $(numbers c), $(numbers local)" '1 4 7, 2 5, 3 6, '
same "$(cat b/*_2_of_7)" "${TEXT:4:4}${TEXT:32:4}"
across 'd c a b' add f '!'
same "$(across 'b c a' get f)" "$TEXT!"
refuses 'on none of the hosts' across 'a b' get f
refuses '_2_of_7' across a get f

cp b/*_5_of_7 d/
refuses 'two hosts have different files' across 'a b c d' get f

# Brought together, they are a subfiled file like any other.
cp a/* b/* c/* d/
PARCELL_SUBFILE_DIR=d "$BUILD/bin/parcell" fuse f -o whole
same "$(cat whole)" "$TEXT!"
rm d/*

across 'c b a' discard f
same "$(find a b c f* -type f 2>/dev/null)" ''

# MPI_File_delete reaches only its own host, and what it leaves never joins a new file.
scattered 'a b' put f "$TEXT"
across a delete f
same "$(numbers a), $(numbers b)" ', 2 4 6'
scattered 'a b' add f new
same "$(across 'b a' get f)" new

# A file that one host wrote for itself is served from there.
scattered c put g "$TEXT"
same "$(across 'a c' get g)" "$TEXT"

# A folder that all share gets the usual names.
scattered 'd d' put h "$TEXT"
same "$(cat "d/h.subfile_$(stat -c %i h)_2_of_7")" "${TEXT:4:4}${TEXT:32:4}"

# Of two groups that create one file, the second waits until the first has made every subfile.
PAUSE_AFTER=_1_of_7 scattered 'a b' add both '' &
first=$!
await_pause
scattered 'a b' add both "$TEXT" &
for _ in {1..200}; do # some systems list no locks
    if ! kill -0 $! || grep -qs -- "->.*:$(stat -c %i both) " /proc/locks; then break; fi
    sleep 0.02
done
rmdir paused
wait $!
wait $first
same "$(across 'a b' get both)" "$TEXT"

# The group that made only the stub does not take it away when it fails.
PAUSE_AFTER=raced refuses 'on none of the hosts' scattered 'a b' add raced lost &
await_pause
scattered 'c d' put raced "$TEXT"
rmdir paused
wait $!
same "$(across 'c d' get raced)" "$TEXT"

# Any other file must be the same one on every host.
refuses 'so must every host' across 'a b' put local/plain "$TEXT"
[[ ! -e a/plain ]]
: >b/plain
refuses 'not the file that rank 0 opened' across 'a b' put local/plain "$TEXT"
