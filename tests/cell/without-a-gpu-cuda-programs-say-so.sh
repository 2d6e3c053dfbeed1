#!/usr/bin/env bash
set -euo pipefail
[[ -x $HELPERS/cuda/mistake ]] || exit 77
export CUDA_VISIBLE_DEVICES=

fails_in() {
  local call=$1
  shift
  if "$@" 2>errors; then exit 1; fi
  grep -F "$call: nvcc compiled this program, so its cells need a GPU, and there is no usable" errors
}

fails_in MOC_Alloc_mem "$HELPERS/cuda/mistake" none
fails_in MOC_Start_cells "$BUILD/bin/mpiexec" -n 2 "$HELPERS/cuda/stencil"
