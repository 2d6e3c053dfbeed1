#!/usr/bin/env bash
# Groups that have one file open at the same time see the same bytes, though only one of them asks
# for subfiles.
# shellcheck source=tests/file/files.bash
source "$SOURCE/tests/file/files.bash"

# One that has just made the stub finds the subfiles that another has given it meanwhile.
mkdir small
make_large_folder large
for folder in small large; do
    PAUSE_AFTER=raced tool add "$folder/raced" second &
    await_pause
    striped add "$folder/raced" 'first, '
    rmdir paused
    wait $!
    holds "$folder/raced" 'first, second'
done

# An empty plain file stays plain while any group has it open.
add_striped="ONLY= PARCELL_SUBFILES=3 '$BUILD/bin/mpiexec' -n 1 '$HELPERS/file-tool' add"
tool during both "$add_striped both data"
ONLY="write" tool during written "$add_striped written data"
: >to-read
ONLY="read" tool during to-read "$add_striped to-read data"
echo old >emptied
ONLY="write" tool emptying emptied "$add_striped emptied data"
same "$(cat both), $(cat written), $(cat to-read), $(cat emptied)" 'data, data, data, data'

# Afterwards it can have subfiles.
ONLY="write" tool add later ''
ONLY="write" striped add later data
same "$(cat later)" ''
holds later data
