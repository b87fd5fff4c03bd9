skein_tests(run skein_run)
