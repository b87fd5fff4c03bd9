skein_room(places USES skein_world skein_data HIDES nlohmann_json::nlohmann_json)
skein_small(skein_places EXCEPT raster.cpp shapes.cpp)
