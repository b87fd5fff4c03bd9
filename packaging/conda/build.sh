#!/usr/bin/env bash
set -euo pipefail

tree=$PREFIX/libexec/skein
mkdir -p "$tree" "$PREFIX/bin" "$PREFIX/lib/cmake/skein" "$SP_DIR"
cp -a bin include lib share "$tree"
ln -sr "$tree/bin/skein" "$PREFIX/bin/skein"
# These two tell Python and CMake where the tree is.
realpath --relative-to "$SP_DIR" "$tree/lib/python3/dist-packages" >"$SP_DIR/skein.pth"
for file in skein-config.cmake skein-config-version.cmake; do
  echo "include(\${CMAKE_CURRENT_LIST_DIR}/../../../libexec/skein/lib/cmake/skein/$file)" >"$PREFIX/lib/cmake/skein/$file"
done
