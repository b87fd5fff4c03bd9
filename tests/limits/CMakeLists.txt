# A sanitizer maps far more memory than these allow.
if(NOT SKEIN_SANITIZE)
  skein_python_tests()
endif()
