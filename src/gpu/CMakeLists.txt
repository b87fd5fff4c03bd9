skein_room(gpu USES skein_kernels HIDES skein_back_end)
skein_small(skein_gpu)
