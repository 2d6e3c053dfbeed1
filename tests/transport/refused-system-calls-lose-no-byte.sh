#!/usr/bin/env bash
set -euo pipefail
for refused in r w rw m r0 w0 rw0; do
  PARCELL_SINGLE_COPY=on "$BUILD/bin/mpiexec" -n 2 "$HELPERS/refusing" "$refused"
done
# The pipeline tries both kinds of store within its first few messages of this length.
PARCELL_SINGLE_COPY=off "$BUILD/bin/mpiexec" -n 2 "$HELPERS/refusing" rw
