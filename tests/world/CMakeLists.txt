find_library(RAPIDCHECK rapidcheck REQUIRED)
skein_tests(world skein_world ${RAPIDCHECK})
