pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
skein_room(data USES skein_base HIDES PkgConfig::UTF8PROC nlohmann_json::nlohmann_json)
