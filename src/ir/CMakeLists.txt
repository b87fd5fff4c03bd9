skein_room(ir USES skein_runtime)
