skein_room(base USES skein_platform)
