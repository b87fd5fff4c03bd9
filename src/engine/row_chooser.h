#pragma once

#include "engine/executor.h"
#include "script/declarations.h"
#include "world/field_order.h"
#include "world/sifter.h"

namespace skein::engine {

/// Says who acts in one pass of a rule, and in what order.
/// Order:    agents that take turns come by id, or in a shuffle or a stable sort of that order, so where their rows lie
///           never shows.
/// Lifetime: the rows hold until the next choice, or until the kind's rows move.
class RowChooser {
 public:
  /// `kind` is the rule's, or null.
  RowChooser(const script::RuleInfo& rule, world::Kind* kind, world::StopFlag stop)
      : rule_(rule), kind_(kind), stop_(stop) {}

  /// Agents that act all at once come as their rows lie, unless they are wanted `by_id`. May throw Stopped.
  [[nodiscard]] Rows choose(int64_t tick, int64_t key, bool by_id);

 private:
  void list_everyone(bool by_id);
  [[nodiscard]] size_t keep_those_due(int64_t tick);
  void shuffle(size_t count, int64_t key);
  void sort_by_field(size_t count);

  const script::RuleInfo& rule_;
  world::Kind* const kind_;
  const world::StopFlag stop_;
  std::vector<int32_t> rows_;  ///< It never shrinks, so it may be longer than the list.
  world::Sifter sifter_;
  world::FieldOrder field_order_;
};

}  // namespace skein::engine
