#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "runtime/link_table.h"
#include "space/network.h"

namespace skein::runtime {

/// Keeps a router in step with a kind of links.
/// Threads: as for LinkTable.
class Network {
 public:
  Network(world::World& world, LinkFields fields);

  /// It knows the links as they are now.
  [[nodiscard]] space::Network& router();
  /// They are as fresh as the last router.
  [[nodiscard]] const LinkTable& links() const { return links_; }

 private:
  LinkTable links_;
  space::Network router_;
  std::atomic<uint64_t> generation_{0};
  std::mutex updating_;
};

}  // namespace skein::runtime
