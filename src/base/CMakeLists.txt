skein_room(base USES skein_platform)

# The instructions that platform::native_lanes() looks for.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(own_maths_code_4.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(own_maths_code_8.cpp PROPERTIES COMPILE_OPTIONS -mavx512dq)
endif()
