set(SKEIN_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
set(SKEIN_TEST_SECONDS 600)
if(NOT SKEIN_SANITIZE)
  return()
endif()

set(SKEIN_TEST_SECONDS 3600)
add_compile_options(-fsanitize=${SKEIN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${SKEIN_SANITIZE})

# What a program built without the sanitizer, such as Python, must load before it loads libskein.
if(SKEIN_SANITIZE STREQUAL "thread")
  set(runtime libtsan.so)
else()
  set(runtime libasan.so)
endif()
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime}
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
set(SKEIN_PRELOAD ${runtime}:libstdc++.so.6)
