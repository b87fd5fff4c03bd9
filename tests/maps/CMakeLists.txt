find_package(PNG REQUIRED)
skein_tests(maps skein_space PNG::PNG)
