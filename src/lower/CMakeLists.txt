skein_room(lower USES skein_ir skein_syntax)
