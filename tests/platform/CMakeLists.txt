skein_tests(platform skein_platform)
