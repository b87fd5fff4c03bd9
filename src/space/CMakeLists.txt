find_package(PNG REQUIRED)
skein_room(space USES skein_base skein_world TBB::tbb HIDES PNG::PNG)
