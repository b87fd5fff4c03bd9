skein_python_tests()
