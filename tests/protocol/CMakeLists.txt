skein_tests(protocol skein_protocol)
