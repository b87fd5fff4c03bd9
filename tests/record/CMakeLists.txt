skein_tests(record skein_record)
