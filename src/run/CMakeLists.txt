skein_room(run USES skein_engine skein_record)
target_compile_definitions(skein_run PRIVATE SKEIN_VERSION="${PROJECT_VERSION}")
skein_small(skein_run EXCEPT csv_outputs.cpp rows.cpp)
