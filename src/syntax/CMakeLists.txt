skein_room(syntax USES skein_base HIDES skein_data)
skein_small(skein_syntax)
