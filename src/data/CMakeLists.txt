skein_room(data USES skein_base)
