skein_tests(record skein_record)
skein_python_tests()
