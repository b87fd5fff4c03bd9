skein_tests(runner skein_engine)
