skein_room(platform)

find_library(SLEEF sleef REQUIRED)
target_link_libraries(skein_platform PRIVATE ${SLEEF})
