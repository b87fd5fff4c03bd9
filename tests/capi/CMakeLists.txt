skein_tests(capi skein::skein Threads::Threads)
