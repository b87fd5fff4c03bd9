#include "space/map_file.h"
#include "target.h"

void skein::fuzz::read(std::string_view input) {
  const space::MapFile map = space::read_map("input", input);
  require(map.width > 0 && std::ssize(map.blocked) == int64_t{map.width} * map.height, "a map has the wrong size");
}
