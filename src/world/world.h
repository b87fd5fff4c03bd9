#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>

#include "world/kind.h"
#include "world/stop_flag.h"

namespace skein::world {

/// The strings that fields hold, each once. Number 0 is "".
class StringPool {
 public:
  using Texts = std::map<int32_t, std::string>;

  StringPool() { intern(""); }
  /// The number of `text`, which is added if it is new. Numbers are reused, so no result may depend on them.
  int32_t intern(const std::string& text);
  /// The same, and it has that number for good, so that a kernel may know it.
  int32_t intern_for_good(const std::string& text);
  /// The same for one that it has.
  void keep_for_good(int32_t number);
  /// Those that it has for good, by their numbers. The copy outlives the pool.
  [[nodiscard]] std::shared_ptr<const Texts> lasting();
  [[nodiscard]] const std::string& text(int32_t number) const { return *texts_[number]; }
  [[nodiscard]] size_t size() const { return texts_.size(); }
  /// Whether it has doubled since the last sweep, so that sweeping costs little for each string added.
  [[nodiscard]] bool wants_sweeping() const { return numbers_.size() > 2 * kept_ + kFew; }
  /// Forgets the strings whose numbers are not `used`.
  void sweep(const std::vector<bool>& used);

 private:
  static constexpr size_t kFew = 4096;

  std::unordered_map<std::string, int32_t> numbers_;
  std::vector<const std::string*> texts_;
  std::vector<int32_t> free_;
  std::set<int32_t> lasting_{0};
  std::shared_ptr<const Texts> copy_of_lasting_;
  size_t kept_ = 0;
};

/// A piece of an order that a module gave. lua/skein/private/minds/post.lua writes and reads them.
struct OrderPart {
  double source;
  double form;
  double a, b, c;  ///< Their meaning depends on the form.
};

/// All the state of a run. Each kind's membership and each field is a resource, numbered in the order of declaration.
/// Threads:  any resource may have one writer or any number of readers.
/// Lifetime: kinds and fields never move once added.
class World {
 public:
  std::vector<protocol::SpaceInfo> spaces;
  std::vector<std::unique_ptr<Kind>> kinds;
  StringPool strings;
  std::vector<OrderPart> orders;  ///< Empty between rules.
  StopFlag stop;                  ///< For long work on this world.

  Kind& add_kind(protocol::KindInfo info);
  Field& add_field(Kind& kind, protocol::FieldInfo info, std::span<const double> initial);

  [[nodiscard]] int resource_count() const { return int(resources_.size()); }
  [[nodiscard]] Kind& kind_of(int resource) const { return *resources_[resource].first; }
  /// Null where the resource is a kind's membership.
  [[nodiscard]] Field* field_of(int resource) const { return resources_[resource].second; }
  /// "bird.pos", or "bird".
  [[nodiscard]] std::string name_of(int resource) const;
  /// The fields that hold slots of this kind.
  [[nodiscard]] std::vector<Field*> refs_to(const Kind& kind) const;

  /// Ends a rule that may have made or killed agents of a kind: refs to the dead become nil, and their rows go.
  void settle(Kind& kind);
  /// Empties the logs and forgets strings that nothing holds.
  void begin_tick();
  /// Makes what a failed rule left fit to be read: it drops what was put off, and settles every kind.
  void tidy_after_fault();

 private:
  std::vector<std::pair<Kind*, Field*>> resources_;
};

}  // namespace skein::world
