find_library(MPFR mpfr REQUIRED)
skein_tests(base skein_base ${MPFR})
