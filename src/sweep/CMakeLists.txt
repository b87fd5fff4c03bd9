option(SKEIN_MPI "Let sweeps spread over Open MPI ranks, if its header is installed" ${SKEIN_PROGRAM})

pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
skein_room(sweep USES skein_engine skein_run HIDES PkgConfig::xxhash ${CMAKE_DL_LIBS})
skein_small(skein_sweep)

if(SKEIN_MPI)
  pkg_check_modules(open_mpi ompi-c)
endif()
if(SKEIN_MPI AND open_mpi_FOUND)
  # The library is loaded only under a launcher, so other runs neither need it nor wait for it.
  target_include_directories(skein_sweep SYSTEM PRIVATE ${open_mpi_INCLUDE_DIRS})
  set_source_files_properties(ranks.cpp PROPERTIES COMPILE_DEFINITIONS "SKEIN_MPI;OMPI_SKIP_MPICXX")
endif()
