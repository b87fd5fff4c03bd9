cmake_minimum_required(VERSION 3.25)
project(arena_game LANGUAGES CXX)

if(NOT TARGET skein::skein)
  find_package(skein REQUIRED)
endif()
find_package(OpenGL REQUIRED)
find_package(SDL2 REQUIRED)
find_package(Threads REQUIRED)

add_executable(arena_game main.cpp painter.cpp)
target_compile_features(arena_game PRIVATE cxx_std_20)
target_compile_definitions(arena_game PRIVATE ARENA_MODEL="${CMAKE_CURRENT_SOURCE_DIR}/../arena/arena.lua")
target_link_libraries(arena_game PRIVATE skein::skein OpenGL::GL SDL2::SDL2 Threads::Threads)
