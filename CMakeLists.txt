cmake_minimum_required(VERSION 3.25)
project(skein VERSION 0.1.0 DESCRIPTION "Very many agents, scripted in plain Lua" LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

option(SKEIN_PROGRAM "Build the program and its viewer, and not only the library" ${PROJECT_IS_TOP_LEVEL})
option(SKEIN_TESTS "Build the tests" OFF)
option(SKEIN_BATCHES "Compile sources several at a time, which is quicker unless few have changed" ON)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)

include(cmake/sanitizers.cmake)
include(cmake/rooms.cmake)
include(cmake/embed.cmake)

file(GLOB rooms CONFIGURE_DEPENDS src/*/CMakeLists.txt)
if(NOT SKEIN_PROGRAM)
  list(FILTER rooms EXCLUDE REGEX "/src/(cli|live|serve)/CMakeLists.txt$")
endif()
foreach(room IN LISTS rooms)
  cmake_path(GET room PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

include(cmake/install.cmake)

if(SKEIN_PROGRAM)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
endif()

if(SKEIN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
