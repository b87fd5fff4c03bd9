#pragma once

#include <map>

#include "minds/who.h"
#include "world/world.h"

namespace skein::minds {

/// Which minds wait on which agents. A mind watches one agent at most, for its death and perhaps for a bool field.
/// Order:   none; whoever is told sorts them.
/// Threads: one at a time, except that `note_deaths` may run for different kinds at once.
class Watches {
 public:
  static constexpr int kOnlyDeath = -1;

  explicit Watches(world::World& world) : world_(world) {}

  /// The mind must be watching nothing. `resource` is a bool field of the target, or kOnlyDeath.
  void add(Who mind, Who target, int resource);
  void remove(Who mind) {
    if (links_.holds(mind) && links_[mind].target) unlink(mind);
  }
  /// Call it before the rows of the dead go.
  void note_deaths(const world::Kind& kind);

  /// Adds those who watch this field of `target`; with kOnlyDeath, all who watch it.
  void watchers_of(Who target, int resource, std::vector<Who>& out);
  /// Adds those whose agent has died, or has its field true. It reads only watched columns that have been written.
  void scan(std::vector<Who>& out);

 private:
  /// The minds that watch one target form a list, linked both ways.
  struct Link {
    Who target;
    Who before;
    Who after;
    int resource = kOnlyDeath;
  };
  struct Column {
    int64_t watchers = 0;
    uint64_t scanned_version = 0;
  };

  void unlink(Who mind);
  void scan_column(const world::Field& field, std::vector<Who>& out);

  world::World& world_;
  ByAgent<Link> links_;
  ByAgent<Who> first_;                      ///< By target.
  std::map<int, Column> columns_;           ///< By resource.
  std::vector<std::vector<int32_t>> dead_;  ///< By kind: the watched slots that have died since the last scan.
};

}  // namespace skein::minds
