# This folder's sources are built by Clang into one file of LLVM bitcode, which the library carries. At run time
# codegen/ links it with a kernel, and makes that into code for a GPU or for the CPU that stands in for one.
find_program(SKEIN_CLANG NAMES clang++-19 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(whole ${CMAKE_CURRENT_BINARY_DIR}/device.cpp)
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/device.bc)
set(includes ${sources} runtime/entries.cpp space/sight.cpp)  # The last two are the CPU's own.
list(TRANSFORM includes REPLACE "(.+)" "#include \"\\1\"\n")
list(JOIN includes "" includes)
file(CONFIGURE OUTPUT ${whole} @ONLY CONTENT "@includes@")

add_custom_command(OUTPUT ${bitcode} DEPENDS ${whole} DEPFILE ${bitcode}.d COMMENT "Building the code that runs on a GPU"
  COMMAND ${SKEIN_CLANG} -std=c++20 -O2 -Wall -Wextra -Wno-missing-field-initializers -DSKEIN_ON_GPU
    -fno-fast-math -ffp-contract=off -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-jump-tables
    -fsigned-char ${SKEIN_CLANG_FLAGS} -fignore-exceptions -fno-stack-protector -fnew-alignment=8 -U_FORTIFY_SOURCE
    -I ${PROJECT_SOURCE_DIR}/src -MD -MF ${bitcode}.d -emit-llvm -c ${whole} -o ${bitcode})
add_library(skein_device STATIC)
target_link_libraries(skein_device PUBLIC skein_options skein_kernels)
skein_embed(skein_device device_bitcode ${CMAKE_CURRENT_BINARY_DIR} ${bitcode})

# It is never built. It tells editors and the linter how to read the sources.
add_library(skein_device_sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(skein_device_sources PRIVATE skein_options)
