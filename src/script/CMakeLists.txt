pkg_check_modules(LUAJIT REQUIRED IMPORTED_TARGET luajit)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
skein_room(script USES skein_lower skein_graph
  HIDES skein_places PkgConfig::LUAJIT PkgConfig::zstd nlohmann_json::nlohmann_json)

# The Lua library is carried compressed, which takes a tenth off libskein-runtime.
find_program(SKEIN_ZSTD zstd REQUIRED)
file(GLOB_RECURSE library CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/lua ${PROJECT_SOURCE_DIR}/lua/*.lua)
set(compressed ${CMAKE_CURRENT_BINARY_DIR}/lua)
foreach(name IN LISTS library)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY ${compressed}/${folder})
  add_custom_command(OUTPUT ${compressed}/${name} DEPENDS ${PROJECT_SOURCE_DIR}/lua/${name} COMMENT "Compressing ${name}"
    COMMAND ${SKEIN_ZSTD} -19 --quiet --force ${PROJECT_SOURCE_DIR}/lua/${name} -o ${compressed}/${name})
endforeach()
list(TRANSFORM library PREPEND ${compressed}/)
skein_embed(skein_script lua_library ${compressed} ${library})
