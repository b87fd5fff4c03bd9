skein_python_tests()
if(SKEIN_SANITIZE)
  # Python itself leaks. The C library's own tests look for ours.
  set_property(TEST saving/test_after_faults.py saving/test_as_a_value.py saving/test_every_example.py
    saving/test_in_and_out.py saving/test_recorded_sessions.py saving/test_reload.py saving/test_stored_saves.py
    APPEND PROPERTY ENVIRONMENT LD_PRELOAD=${SKEIN_PRELOAD} LSAN_OPTIONS=detect_leaks=0)
endif()
