skein_room(schedule USES skein_base HIDES TBB::tbb)
