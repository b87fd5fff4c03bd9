find_library(RAPIDCHECK rapidcheck REQUIRED)
skein_tests(space skein_space ${RAPIDCHECK})
