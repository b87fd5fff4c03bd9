find_library(SLEEF sleef REQUIRED)
skein_room(base USES skein_platform HIDES ${SLEEF})
