skein_room(world USES skein_base skein_protocol TBB::tbb)
skein_uses_tbb(parallel.cpp)
