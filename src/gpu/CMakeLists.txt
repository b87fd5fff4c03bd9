skein_room(gpu USES skein_kernels HIDES skein_codegen)
