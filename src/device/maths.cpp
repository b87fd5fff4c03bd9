// Edition 2's maths functions, each called skein_maths_ and then its MathFunction's name.
#include "base/own_maths.h"

#define SKEIN_PARAMETERS_1 double a
#define SKEIN_PARAMETERS_2 double a, double b
#define SKEIN_ARGUMENTS_1 a
#define SKEIN_ARGUMENTS_2 a, b

#define SKEIN_DEFINE(name, arguments)                                      \
  extern "C" double skein_maths_own_##name(SKEIN_PARAMETERS_##arguments) { \
    return skein::own_maths::name(SKEIN_ARGUMENTS_##arguments);            \
  }
SKEIN_OWN_MATHS(SKEIN_DEFINE)
