skein_tests(data skein_data)
