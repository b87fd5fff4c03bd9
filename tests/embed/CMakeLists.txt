# This is for editors and the linter. The tests build the game as its makers would, against an installed Skein.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/embed game EXCLUDE_FROM_ALL)
endif()
skein_python_tests()
