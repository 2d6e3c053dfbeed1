# shellcheck shell=bash
# What the scripts that test files share.
set -euo pipefail
trap 'echo "failed at line $LINENO" >&2' ERR

tool() { "$BUILD/bin/mpiexec" -n "${RANKS:-1}" "$HELPERS/file-tool" "$@"; }
striped() { PARCELL_SUBFILES=${SUBFILES:-3} PARCELL_STRIPE_SIZE=4 tool "$@"; }

same() {
    [[ $1 == "$2" ]] || { echo "got '$1', and should get '$2'" >&2; return 1; }
}

holds() { tool get "$1" >"$scratch/got" && same "$(cat "$scratch/got")" "$2"; }
lists() { same "$(find "$1" -type f -printf '%P\n' | sort | xargs)" "$2"; }

# For the latest job in the background, which has PAUSE_AFTER.
await_pause() { until [[ -d paused ]]; do kill -0 $! && sleep 0.01 || return 1; done; }

# One that is too large to be listed whenever a plain file is created.
make_large_folder() { mkdir "$1" && touch "$1"/a-name-that-takes-up-room-in-the-folder-{1..4000}; }

# refuses WORDS COMMAND...
refuses() {
    if "${@:2}" 2>"$scratch/error"; then
        echo "${*:2} should fail" >&2
        return 1
    fi
    grep -qF -- "$1" "$scratch/error" || { cat "$scratch/error" >&2; return 1; }
}

scratch=$PWD
export TEXT='The quick brown fox jumps over the lazy dog.'
