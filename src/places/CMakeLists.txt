skein_room(places USES skein_world skein_data HIDES nlohmann_json::nlohmann_json)
