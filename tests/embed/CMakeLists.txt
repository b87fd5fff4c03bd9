add_subdirectory(${PROJECT_SOURCE_DIR}/examples/embed game)
skein_python_tests()
