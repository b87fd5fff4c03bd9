skein_room(base)
