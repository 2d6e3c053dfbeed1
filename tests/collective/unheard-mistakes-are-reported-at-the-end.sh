#!/bin/bash
# Two roots only send, so neither sees the other until the communicator ends: by schedule or board.
set -eu

for barriers in 0 100; do
  "$BUILD/bin/mpiexec" -n 2 "$HELPERS/two-roots" $barriers copy 2>freed
  grep 'freed after a mistake.*called MPI_Bcast with root' freed
  if "$BUILD/bin/mpiexec" -n 2 "$HELPERS/two-roots" $barriers 2>finalized; then
    echo "the job succeeded"
    exit 1
  fi
  grep 'MPI_Finalize.*called MPI_Bcast with root' finalized
done
