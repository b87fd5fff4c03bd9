skein_room(protocol USES skein_data HIDES nlohmann_json::nlohmann_json)
