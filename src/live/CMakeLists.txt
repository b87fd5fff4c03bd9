skein_room(live USES skein_run skein_serve HIDES skein_syntax)
