# These build and install copies of their own, which no sanitizer would see.
if(NOT SKEIN_SANITIZE)
  skein_python_tests()
endif()
