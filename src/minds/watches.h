#pragma once

#include <map>

#include "minds/who.h"
#include "world/world.h"

namespace skein::minds {

/// A mind waits on an agent: for its death, and perhaps for a field that is a bool or a ref.
struct Watch {
  static constexpr int kOnlyDeath = -1;

  Who mind;
  Who target;
  int resource = kOnlyDeath;
};

/// Which minds wait on which agents.
/// Order:   none; whoever is told sorts them.
/// Threads: one at a time, except that `note_deaths` may run for different kinds at once.
class Watches {
 public:
  explicit Watches(world::World& world) : world_(world) {}

  void add(const Watch& watch);
  /// Ends all of a mind's watches.
  void remove(Who mind) {
    if (has_any(mind)) unlink_all(mind);
  }
  [[nodiscard]] bool has_any(Who mind) const { return watching_.holds(mind) && watching_[mind] != Watching{}; }
  [[nodiscard]] bool may_have_any(int kind) const { return watching_.holds({kind, 0}); }
  void clear();
  /// Call it before the rows of the dead go.
  void note_deaths(const world::Kind& kind);
  void note_death(Who who);

  /// Adds those who watch this field of `target`; with kOnlyDeath, all others who watch it.
  void watchers_of(Who target, int resource, std::vector<Who>& out);
  /// Adds those whose agent has died since the last scan.
  void watchers_of_the_dead(std::vector<Who>& out);
  /// Adds those, and those whose field is true or holds an agent. It reads only watched columns that have been written.
  void scan(std::vector<Who>& out);
  /// Adds those whose field is true or holds an agent, whatever has been written.
  void scan_all(std::vector<Who>& out);
  [[nodiscard]] std::vector<Watch> all() const;

 private:
  static constexpr int32_t kNone = 0;

  /// The watches on one target form a list, linked both ways, and those of one mind another.
  struct Link {
    Watch watch;  ///< Of nobody, while the link is free.
    int32_t before = kNone;
    int32_t after = kNone;
    int32_t earlier_of_mind = kNone;
  };
  /// What one mind watches. Most watch only a field of their own, which needs no link.
  struct Watching {
    int32_t latest = kNone;
    int32_t own_resource = Watch::kOnlyDeath;

    bool operator==(const Watching&) const = default;
  };
  struct Column {
    int64_t watchers = 0;
    int64_t links = 0;  ///< Those of them that have one.
    uint64_t scanned_version = UINT64_MAX;
  };

  void unlink_all(Who mind);
  void scan_column(const world::Field& field, const Column& column, std::vector<Who>& out);

  world::World& world_;
  std::vector<Link> links_{1};  ///< The first stands for kNone, and may be written to.
  std::vector<int32_t> free_links_;
  ByAgent<Watching> watching_;
  ByAgent<int32_t> first_;                  ///< By target.
  std::map<int, Column> columns_;           ///< By resource.
  std::vector<std::vector<int32_t>> dead_;  ///< By kind: the watched slots that have died since the last scan.
};

}  // namespace skein::minds
