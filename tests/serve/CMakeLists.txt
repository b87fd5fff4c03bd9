skein_tests(serve skein_serve)
