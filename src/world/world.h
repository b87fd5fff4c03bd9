#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "world/kind.h"

namespace skein::world {

/// The strings that fields hold, each once. Number 0 is "".
class StringPool {
 public:
  StringPool() { intern(""); }
  int32_t intern(const std::string& text);
  [[nodiscard]] const std::string& text(int32_t number) const { return *texts_[number]; }
  [[nodiscard]] size_t size() const { return texts_.size(); }
  [[nodiscard]] bool wants_sweeping() const { return numbers_.size() > 2 * kept_ + 4096; }
  void sweep(const std::vector<bool>& used);

 private:
  std::unordered_map<std::string, int32_t> numbers_;
  std::vector<const std::string*> texts_;
  std::vector<int32_t> free_;
  size_t kept_ = 0;
};

/// A piece of an order that a module gave. lua/skein/private/minds/post.lua writes and reads them.
struct OrderPart {
  double source, form, a, b, c;
};

/// All the state of a run. Kinds and fields never move once added.
class World {
 public:
  std::vector<protocol::SpaceInfo> spaces;
  std::vector<std::unique_ptr<Kind>> kinds;
  StringPool strings;
  std::vector<OrderPart> orders;  ///< Empty between rules.

  Kind& add_kind(protocol::KindInfo info);
  Field& add_field(Kind& kind, protocol::FieldInfo info, std::span<const double> initial);

  [[nodiscard]] int resource_count() const { return int(resources_.size()); }
  [[nodiscard]] Kind& kind_of(int resource) const { return *resources_[resource].first; }
  /// Null where the resource is a kind's membership.
  [[nodiscard]] Field* field_of(int resource) const { return resources_[resource].second; }
  /// "bird.pos", or "bird".
  [[nodiscard]] std::string name_of(int resource) const;
  [[nodiscard]] std::vector<Field*> refs_to(const Kind& kind) const;

  /// Ends a rule that may have made or killed agents of a kind: refs to the dead become nil, and their rows go.
  void settle(Kind& kind);
  /// Empties the logs and forgets strings that nothing holds.
  void begin_tick();

 private:
  std::vector<std::pair<Kind*, Field*>> resources_;
};

}  // namespace skein::world
