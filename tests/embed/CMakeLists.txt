if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/embed game)
endif()
skein_python_tests()
