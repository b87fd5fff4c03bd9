#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "space/flow_field.h"
#include "space/layer.h"

namespace skein::space {

/// The flow fields of all the layers of one map, made on demand, shared by goal, and mended when they are next wanted
/// after a change. What it holds never changes an answer.
/// Memory:  the fields used least lately are dropped to keep within `budget` bytes, though never the newest. Each
///          thread keeps those that it has used alive until it next finds that an eighth of the budget has gone.
/// Threads: any number may ask, of layers that are not being updated.
/// Failure: a field that is stopped part way is not kept.
class FlowCache {
 public:
  static constexpr size_t kDefaultBudget = size_t{384} << 20;

  explicit FlowCache(size_t budget = kDefaultBudget);
  FlowCache(const FlowCache&) = delete;
  FlowCache& operator=(const FlowCache&) = delete;
  ~FlowCache();

  /// A field for these open goals that reaches `from`, or null if there is no way. It lasts until this thread asks
  /// again.
  [[nodiscard]] const FlowField* field(const Layer& layer, Square from, std::span<const Square> goals);

  /// The bytes held, and how many fields have ever been made.
  [[nodiscard]] size_t bytes() const;
  [[nodiscard]] size_t fields_made() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skein::space
