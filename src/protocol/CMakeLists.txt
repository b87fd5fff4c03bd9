skein_room(protocol USES skein_data HIDES nlohmann_json::nlohmann_json)
skein_small(skein_protocol EXCEPT csv_tables.cpp field_parts.cpp)
