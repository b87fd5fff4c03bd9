skein_room(kernels USES skein_lower)
