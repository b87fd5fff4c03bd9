skein_room(platform)
