skein_room(protocol USES skein_base HIDES nlohmann_json::nlohmann_json)
