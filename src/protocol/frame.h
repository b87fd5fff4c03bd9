#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/schema.h"

namespace skein::protocol {

/// One field of every agent of a kind, in id order, `FieldInfo::width()` numbers an agent (x, y, x, y, ...).
/// A boolean is 0 or 1, an enumeration counts from 0, a ref is an id or 0 for nil, a string indexes `strings`.
struct FieldValues {
  std::vector<double> numbers;
  std::vector<std::string> strings;
};

/// Frames share what did not change between them, so equal pointers mean equal contents.
struct KindFrame {
  size_t count = 0;
  std::shared_ptr<const std::vector<double>> ids;          ///< Ascending. Null if nothing of the kind was asked for.
  std::vector<std::shared_ptr<const FieldValues>> fields;  ///< As in the schema. Null where not asked for.
  int64_t next_id = 1;                                     ///< What the next agent to be born will get.
};

struct ModuleStats {
  bool compiled = false;
  double total_ms = 0;  ///< Spent running it in all ticks so far.
  bool gpu = false;     ///< Whether it runs on a GPU, and did when it last ran.
};

struct MindStats {
  int kind = 0;
  bool compiled = false;  ///< False once anything of it has had to start on LuaJIT.
  double total_ms = 0;
};

/// What to copy into a frame, beyond the counts, params, metrics and log rows that every frame has.
struct FrameRequest {
  struct Field {
    int kind = 0;
    int field = -1;  ///< -1 asks for the ids alone.
  };
  std::vector<Field> fields;
  bool all_fields = false;
  bool hash = false;
  bool checkpoint = false;  ///< With `all_fields`, the frame is then the whole state of the run.
};

/// All of a run's state that its fields do not hold: Lua's variables and tables, minds, the seed, params and metrics.
/// Immutable, so any thread may read it.
class Checkpoint {
 public:
  Checkpoint() = default;
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  virtual ~Checkpoint() = default;

  /// As docs/recording-format.md describes them, and not compressed. Later releases read them.
  [[nodiscard]] virtual std::string bytes() const = 0;
  /// About how many values that has to write. Equal runs need not give the same.
  [[nodiscard]] virtual size_t weight() const = 0;
};

/// The world at the end of a tick. Immutable, so any thread may read it for as long as it likes.
struct Frame {
  int64_t tick = 0;
  std::shared_ptr<const Schema> schema;
  std::vector<KindFrame> kinds;  ///< As in the schema. A log holds the rows added in this tick.
  std::vector<ParamValue> params;
  std::vector<std::optional<double>> metrics;
  std::vector<ModuleStats> modules;
  std::vector<MindStats> minds;  ///< For each kind that has one. They are not recorded.
  std::optional<uint64_t> hash;
  bool stopped = false;   ///< The model has called `sk.stop`.
  double minds_ms = 0;    ///< Spent in minds since setup. Like the modules' times, it is not recorded.
  double metrics_ms = 0;  ///< Spent in all metrics together, in the same way.
  /// Where a checkpoint was asked for, one of these two is there: it, or why the run cannot be saved at this tick.
  std::shared_ptr<const Checkpoint> checkpoint;
  std::optional<Fault> not_saved;
};

}  // namespace skein::protocol
