skein_room(runtime USES skein_world skein_space skein_minds)
