#!/bin/bash
# These calls would wait for each other for ever, after one rank has heard that they differ.
set -eu

for form in "" nonblocking; do
  # shellcheck disable=SC2086
  if PARCELL_PRETEND_HOSTS=2 "$BUILD/bin/mpiexec" -n 4 "$HELPERS/two-calls" $form 2>said; then
    echo "the job succeeded"
    exit 1
  fi
  grep -iE 'called MPI_I?all.*, but rank . called MPI_I?all' said
done
