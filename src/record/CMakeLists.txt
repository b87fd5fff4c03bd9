find_package(SQLite3 REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
skein_room(record USES skein_protocol HIDES SQLite::SQLite3 PkgConfig::zstd nlohmann_json::nlohmann_json)
skein_small(skein_record EXCEPT column_codec.cpp difference.cpp kind_reader.cpp)
