skein_python_tests()
if(SKEIN_SANITIZE)
  # Python itself leaks.
  set_property(TEST gpu/test_hosts.py APPEND PROPERTY ENVIRONMENT
    LD_PRELOAD=${SKEIN_PRELOAD} LSAN_OPTIONS=detect_leaks=0)
endif()
