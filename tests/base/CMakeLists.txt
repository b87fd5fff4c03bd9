skein_tests(base skein_base)
