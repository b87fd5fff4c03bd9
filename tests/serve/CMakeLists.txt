skein_tests(serve skein_serve)
skein_python_tests()
