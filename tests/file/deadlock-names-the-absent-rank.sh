#!/usr/bin/env bash
# A deadlock in a collective call on a file is reported with the rank that has not made the call.
# shellcheck source=tests/file/files.bash
source "$SOURCE/tests/file/files.bash"

for call in write_all set_size; do
    RANKS=3 refuses "in MPI_File_$call" tool skip f "$call"
    grep -A1 "in MPI_File_$call" error | grep -q 'waiting for rank 2 to make the same call'
done
