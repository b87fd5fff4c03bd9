skein_python_tests()
if(SKEIN_SANITIZE)
  # Python itself leaks. The C library's own tests look for ours.
  set_property(TEST python/test_python.py APPEND PROPERTY ENVIRONMENT
    LD_PRELOAD=${SKEIN_PRELOAD} LSAN_OPTIONS=detect_leaks=0)
endif()
