skein_room(engine USES skein_protocol HIDES skein_script skein_gpu skein_back_end skein_schedule nlohmann_json::nlohmann_json)
