pkg_check_modules(LUAJIT REQUIRED IMPORTED_TARGET luajit)
skein_room(script USES skein_lower skein_graph HIDES skein_places PkgConfig::LUAJIT nlohmann_json::nlohmann_json)

file(GLOB_RECURSE library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lua/*.lua)
skein_embed(skein_script lua_library ${PROJECT_SOURCE_DIR}/lua ${library})
