find_package(PNG REQUIRED)
skein_room(space USES skein_base TBB::tbb HIDES PNG::PNG)
