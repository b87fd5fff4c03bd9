find_library(SLEEF sleef REQUIRED)
skein_room(base HIDES ${SLEEF})
