#!/usr/bin/env bash
# After it is installed and moved, each way of building the example gives one job of two ranks.
set -euo pipefail
[[ -z $SANITIZE ]] || exit 77

DESTDIR=$PWD/stage cmake --install "$BUILD" --prefix /first >/dev/null
mv stage/first 'moved'
prefix=$PWD/moved
example=$prefix/share/doc/parcell/examples/heat.c
check() { "$prefix/bin/mpirun" -n 2 "./$1" | grep -F '2 x 1 ranks: 0 cells differ'; }

if grep -rF "$BUILD/" "$prefix"/{include,lib/pkgconfig,share/man} ||
  readelf -d "$prefix"/lib/*.so* | grep -F "$BUILD"; then
  echo 'The installation names the build folder.' && exit 1
fi
test -s "$prefix/share/man/man3/MPI_Aint_add.3"
test "$prefix/lib/libmpich.so.12" -ef "$prefix/lib/libmpi.so.12"

"$prefix/bin/mpicc" -O2 "$example" -o wrapped
ldd wrapped | grep -F "$prefix/lib/libmpi_abi.so.1"
check wrapped

if cc -static -xc - -o /dev/null <<<'int main(void) {}'; then
  "$prefix/bin/mpicc" -O2 -static "$example" -o static
  PARCELL_TRANSPORT=auto check static # it cannot load libfabric
fi

if command -v pkg-config; then
  read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs mpi-c)
  cc -O2 "$example" "${flags[@]}" -o configured
  check configured
fi
