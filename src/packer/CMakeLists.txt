skein_room(packer USES skein_run HIDES skein_codegen)
