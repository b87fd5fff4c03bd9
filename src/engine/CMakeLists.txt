skein_room(engine USES skein_protocol)
