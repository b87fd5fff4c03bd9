skein_python_tests()
if(SKEIN_SANITIZE)
  # Python itself leaks.
  get_property(tests DIRECTORY PROPERTY TESTS)
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT LD_PRELOAD=${SKEIN_PRELOAD} LSAN_OPTIONS=detect_leaks=0)
endif()
