# What every target of ours is built with. A fused multiply-add would change results between machines, and
# so might a `char` that is unsigned, as Arm's is. A section for each function lets the libraries drop unused ones.
add_library(skein_options INTERFACE)
target_include_directories(skein_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(skein_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers
  -fno-fast-math -ffp-contract=off -fno-math-errno $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},aarch64>:-fsigned-char>
  -ffunction-sections $<$<CONFIG:>:-O2>)
target_link_libraries(skein_options INTERFACE fmt::fmt Threads::Threads)
if(SKEIN_TESTS OR SKEIN_SANITIZE)
  target_compile_definitions(skein_options INTERFACE SKEIN_ASSERTS)
endif()

# skein_in_batches(TARGET): compiles its sources several at a time. Most of a file's time goes to the standard library's
# headers, which are then read once. So two files of a folder must not give one name to different things.
function(skein_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SKEIN_BATCHES} UNITY_BUILD_BATCH_SIZE 8)
  # GCC takes a batched source for a header, where a member of a type in an unnamed namespace would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# skein_room(NAME [USES libraries...] [HIDES libraries...]): the current folder as the library skein_NAME.
function(skein_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" "USES;HIDES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(skein_${name} STATIC ${sources})
  target_link_libraries(skein_${name} PUBLIC skein_options ${room_USES} PRIVATE ${room_HIDES})
  skein_in_batches(skein_${name})
endfunction()

# skein_small(TARGET [EXCEPT sources...]): optimises for size what has no loops over agents, for libskein-runtime's sake.
function(skein_small target)
  cmake_parse_arguments(PARSE_ARGV 1 small "" "" "EXCEPT")
  if(CMAKE_BUILD_TYPE STREQUAL "Debug" OR SKEIN_SANITIZE)
    return()
  endif()
  target_compile_options(${target} PRIVATE -Os)
  if(small_EXCEPT)
    set_source_files_properties(${small_EXCEPT} PROPERTIES COMPILE_OPTIONS -O2)
  endif()
endfunction()

# skein_uses_tbb(sources...): oneTBB's own threading is invisible to the thread sanitizer, so its templates must be too.
# Such a file holds little else, and says what is ordered with base/handover.h.
function(skein_uses_tbb)
  if(SKEIN_SANITIZE STREQUAL "thread")
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "-fno-sanitize=thread;-D__SANITIZE_THREAD__")
  endif()
endfunction()

# skein_tests(NAME libraries...): the current folder as the test program NAME_tests.
function(skein_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_tests PRIVATE SKEIN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Test bodies do little work themselves, and optimising them doubles the build.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  # What malloc keeps for each thread would count as in use, and vary by kilobytes, in the test for leaks.
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT ${SKEIN_TEST_SECONDS} ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
endfunction()

# skein_python_tests(): each test_NAME.py in the current folder as one test, run by pytest. See tests/conftest.py.
function(skein_python_tests)
  set(SKEIN_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that runs tests")
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script IN LISTS scripts)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/tests ${script})
    add_test(NAME ${name} COMMAND ${SKEIN_PYTHON} -B -m pytest -q -p no:cacheprovider ${script})
    set_tests_properties(${name} PROPERTIES TIMEOUT ${SKEIN_TEST_SECONDS} ENVIRONMENT
      "SKEIN_BUILD=${PROJECT_BINARY_DIR};SKEIN_SANITIZE=${SKEIN_SANITIZE};SKEIN_PRELOAD=${SKEIN_PRELOAD}")
  endforeach()
endfunction()
