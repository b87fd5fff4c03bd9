# Cross-builds for arm64 Linux, against the libraries that scripts/install-arm64 puts in build/arm64-root.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/arm64-root)
set(libraries ${root}/usr/lib/aarch64-linux-gnu)
set(CMAKE_SYSROOT ${root})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${root})
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/pkgconfig:${root}/usr/share/pkgconfig)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${root})

set(SKEIN_LLVM_INCLUDE ${root}/usr/lib/llvm-19/include)
set(SKEIN_LLVM_LIBRARY ${libraries}/libLLVM.so.19.1)
set(SKEIN_CLANG_FLAGS --target=aarch64-linux-gnu --sysroot=${root})

# Each of these runs the program of its name under qemu.
foreach(program IN ITEMS skein model_runner runtime_host)
  set(script ${CMAKE_BINARY_DIR}/emulated/${program})
  file(WRITE ${script} "#!/bin/sh\nexec qemu-aarch64 -cpu neoverse-n1 -L '${root}' '${CMAKE_BINARY_DIR}/${program}' \"$@\"\n")
  file(CHMOD ${script} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()
