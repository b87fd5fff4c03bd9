skein_tests(core skein_schedule skein_script TBB::tbb)
