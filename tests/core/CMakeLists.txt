skein_tests(core skein_engine skein_schedule skein_script TBB::tbb)
