#!/usr/bin/env bash
set -euo pipefail
"$BUILD/bin/mpicc" ${SANITIZE:+"-fsanitize=$SANITIZE"} -O2 "$SOURCE/examples/stencil.c" -o stencil
./stencil 5 | grep -F '5 cells, 1 hosts: 0 points differ'
"$BUILD/bin/mpiexec" -n 2 ./stencil 2 | grep -F '4 cells, 2 hosts: 0 points differ'
