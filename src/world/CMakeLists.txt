skein_room(world USES skein_base skein_protocol TBB::tbb)
skein_uses_tbb(parallel.cpp)
# Their loops become vector code only if a comparison is known to trap nothing. That changes no result.
set_source_files_properties(transfer_in.cpp transfer_out.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
