skein_room(syntax USES skein_base)
