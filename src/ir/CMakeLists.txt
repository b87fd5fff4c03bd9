skein_room(ir USES skein_base skein_syntax)
