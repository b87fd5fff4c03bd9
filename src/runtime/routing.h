#pragma once

#include <memory>
#include <vector>

namespace skein::runtime {

class Map;
class Network;

/// A model's maps and networks. They hold only what follows from the world's fields, so there is nothing here to save.
struct Routing {
  Routing();
  Routing(const Routing&) = delete;
  Routing& operator=(const Routing&) = delete;
  ~Routing();

  std::vector<std::unique_ptr<Map>> maps;
  std::vector<std::unique_ptr<Network>> networks;
};

}  // namespace skein::runtime
