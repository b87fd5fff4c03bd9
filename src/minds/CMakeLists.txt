skein_room(minds USES skein_world)
