skein_tests(ir skein_ir)
