#!/usr/bin/env bash
set -eu
mistake=$HELPERS/mistake
two=("$BUILD/bin/mpiexec" -n 2)

# expect STATUS TEXT COMMAND...: exactly one line of the command's output has the text.
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  "$@" >output 2>&1 || status=$?
  [[ $status == "$wanted" && $(grep -cF -- "$text" output) == 1 ]] && return
  echo "$*: status $status, and should be $wanted with one line of '$text':"
  cat output
  exit 1
}

expect 6 'parcell: rank 1: MPI_Send: dest is 99' "${two[@]}" "$mistake" bad-rank
expect 6 '(MPI_ERR_RANK)' "${two[@]}" "$mistake" errors-abort
expect 6 'last words' "${two[@]}" "$mistake" bad-rank
expect 1 'the mesh is torn' "${two[@]}" "$mistake" own-error
expect 7 'parcell: rank 1: MPI_Abort' "${two[@]}" "$mistake" abort=7
expect 1 'code 256' "${two[@]}" "$mistake" abort=256
expect 0 'parcell: rank 1: MPI_Abort' "${two[@]}" "$mistake" abort=0
expect 9 'MPI_Abort' "$mistake" early-abort
expect 16 'MPI_Barrier: called before MPI_Init' "$mistake" too-early
expect 16 'MPI_Barrier: called after MPI_Finalize' "$mistake" too-late
expect 16 'called before MPI_Init' "$mistake" early-finalize
expect 16 'MPI_Finalize: called after MPI_Finalize' "$mistake" finalize-twice
expect 0 'returned 6' "${two[@]}" -initial-errhandler mpi_errors_return "$mistake" bad-rank

expect 0 'The nearest is PARCELL_EAGER_LIMIT' env PARCELL_EGER_LIMIT=1M "$mistake" none
expect 0 'PARCELL_EGER_LIMIT is not a setting' env PARCELL_EGER_LIMIT=1M "${two[@]}" "$mistake" none
expect 13 'MPI_Init: PARCELL_EAGER_LIMIT: "big"' env PARCELL_EAGER_LIMIT=big "$mistake" none
