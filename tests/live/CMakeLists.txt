skein_tests(live skein_live)
