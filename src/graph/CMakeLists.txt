skein_room(graph USES skein_base)
