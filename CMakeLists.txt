cmake_minimum_required(VERSION 3.25)
project(skein VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

option(SKEIN_TESTS "Build the tests" OFF)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)

include(cmake/rooms.cmake)
include(cmake/embed.cmake)

file(GLOB rooms CONFIGURE_DEPENDS src/*/CMakeLists.txt)
foreach(room IN LISTS rooms)
  cmake_path(GET room PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

add_subdirectory(bench)

if(SKEIN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
