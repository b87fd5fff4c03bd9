# What find_package(skein) reads.
include(${CMAKE_CURRENT_LIST_DIR}/skein-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/skein-pack.cmake)
