#!/usr/bin/env bash
set -euo pipefail
"$BUILD/bin/mpicc" ${SANITIZE:+"-fsanitize=$SANITIZE"} -O2 "$SOURCE/examples/heat.c" -o heat
./heat | grep -F '1 x 1 ranks: 0 cells differ'
"$BUILD/bin/mpiexec" -n 4 ./heat | grep -F '2 x 2 ranks: 0 cells differ'
"$BUILD/bin/mpiexec" -n 7 ./heat | grep -F '7 x 1 ranks: 0 cells differ'
