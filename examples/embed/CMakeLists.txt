cmake_minimum_required(VERSION 3.25)
project(arena_game LANGUAGES CXX)

if(NOT TARGET skein::runtime)
  find_package(skein REQUIRED)
endif()
find_package(OpenGL REQUIRED)
find_package(SDL2 REQUIRED)
find_package(Threads REQUIRED)

add_executable(arena_game main.cpp painter.cpp)
target_compile_features(arena_game PRIVATE cxx_std_20)
target_link_libraries(arena_game PRIVATE skein::runtime OpenGL::GL SDL2::SDL2 Threads::Threads)
skein_add_pack(arena_pack MODEL ../arena/arena.lua OUTPUT arena)
add_dependencies(arena_game arena_pack)

# The folder that players get: the game, its pack and Skein's runtime.
if(PROJECT_IS_TOP_LEVEL)
  set_target_properties(arena_game PROPERTIES INSTALL_RPATH $ORIGIN/lib)
  install(TARGETS arena_game DESTINATION .)
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/arena DESTINATION .)
  skein_install_runtime(DESTINATION lib)
endif()
