skein_room(schedule USES skein_base HIDES TBB::tbb)
skein_uses_tbb(task_graph.cpp)
