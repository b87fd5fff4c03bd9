#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "protocol/frame.h"

namespace skein::ir {
struct Kernel;
}
namespace skein::kernels {
struct Target;
}

namespace skein::engine {

inline constexpr int kMaxThreads = 256;

/// Takes the name of a host's function and its arguments as a JSON list, and gives its answer as JSON, or throws Fault.
using HostFunction = std::function<std::string(const std::string& name, const std::string& arguments)>;

enum class GpuUse : uint8_t {
  none,
  run,     ///< What can run on a GPU does. Loading throws Fault if there is none.
  explain  ///< It needs no GPU, and is only for `Simulation::explain`.
};

struct Options {
  std::string model;                                          ///< The path of its main file, or of a pack.
  std::vector<std::pair<std::string, std::string>> settings;  ///< A param's name, and its value as typed.
  uint64_t seed = 1;
  int threads = 0;  ///< 0: one for each CPU that the process may use.
  bool compile = true;
  GpuUse gpu = GpuUse::none;
  bool trace_lua = true;  ///< False keeps LuaJIT to its interpreter, the oracle of the tests.
  int lanes = 0;          ///< 0: SKEIN_LANES, or else the best for this processor.
  double timeout_seconds = 60;
  /// If not empty, stands in for the disk: what `Simulation::files()` gave in an earlier run.
  std::map<std::string, std::string> files;
  bool other_files_on_disk = false;  ///< Whether what `files` lacks is still looked for on the disk.
  /// Asked for each file that `files` lacks, before the disk. It gives the bytes, or nothing. May be empty.
  std::function<std::optional<std::string>(const std::string& name)> supply_file;
  HostFunction host;  ///< For `sk.host`. May be empty.
  std::function<void(const std::string&)> warn;
  std::stop_token interrupt;  ///< A request acts as `Simulation::interrupt`, and reaches loading too.
  /// Whether a checkpoint may be asked for after `finish`. It is then of the run as it stood before the last metrics.
  bool may_go_on_later = false;
  std::string pack;  ///< One whose kernels are used, though the model comes from elsewhere. May be empty.
  /// For making a pack: it is shown every kernel that the run needs, or would if it had more agents. May be empty.
  std::function<void(const ir::Kernel&, const kernels::Target&)> on_kernel;
};

/// The whole state of a run between two ticks, in memory. Immutable: any thread may hold it, and it may outlive its
/// simulation. Snapshots share whatever did not change between them.
struct Snapshot;

/// How a run is to differ from here on.
struct Branch {
  std::optional<uint64_t> seed;                               ///< Of later draws.
  std::vector<std::pair<std::string, std::string>> settings;  ///< As in Options.
};

/// One run of one model.
/// Threads: one at a time, though not always the same one; `interrupt` from any. Simulations share only the
///          process-wide cache of compiled kernels.
/// Failure: a mistake of the model's throws Fault. After one from `setup` or `step` the world can still be read, as the
///          half-done tick left it. Whatever would run, hash or keep it throws that Fault again, until a `restore`.
class Simulation {
 public:
  /// What will be called first.
  enum class Before : bool { setup, restore };

  /// Loads the model and checks its modules. That check is left to a `restore`, which may replace their functions.
  explicit Simulation(Options options, Before next = Before::setup);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  /// Makes tick 0. Call it once, first.
  void setup();
  /// Runs one tick. `first` is called as it begins, when `tick()` has risen: the place for outside commands.
  void step(const std::function<void()>& first = {});
  /// Says that this tick was the run's last, and so takes the metrics that were not due in it. `sk.stop` implies it.
  void finish();
  /// Before `setup`, says that only the metrics of the last tick are wanted, which is `last_tick` at the latest.
  void spare_metrics_until(int64_t last_tick);
  /// Whether that has changed the run, which must then be done again without it.
  [[nodiscard]] bool spared_too_much() const;

  /// Throws Fault, and changes nothing, if something cannot be saved. It costs what has changed since the last one.
  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot();
  /// Goes to a snapshot of this run or of another that was loaded alike; also in place of `setup`, and after a fault.
  /// Throws Fault, and changes nothing, for a snapshot of any other.
  void restore(const Snapshot& snapshot);
  /// In place of `setup`, goes to a stored frame that has every field, and to the bytes of its checkpoint. The
  /// simulation must have been loaded as that run was. Throws Fault if they are damaged or do not fit.
  void restore(const protocol::Frame& frame, std::string_view checkpoint);
  /// Throws Fault, and changes nothing, for a param that is unknown, out of range, or was read while loading and would
  /// get another value.
  void branch(const Branch& changes);
  /// In place of `setup`, takes on the world, the variables and the orders of a run of an earlier form of this model,
  /// which is left as it is. Throws Fault if they cannot be carried over.
  void take_over(Simulation& earlier);
  /// What loads this model again just as it was, with its files as stand-ins and with the seed that it was loaded with.
  [[nodiscard]] Options options_as_loaded() const;
  /// Of later draws.
  [[nodiscard]] uint64_t seed() const;
  /// Stands for all that a snapshot holds. It is the same however the run is run, but may change between releases.
  [[nodiscard]] uint64_t state_hash();

  /// Before `setup`, notes the state that `restart` goes back to.
  void keep_loaded_state();
  /// Becomes as if just loaded with this seed and these settings, which saves loading and analysing the model again.
  /// False, with nothing changed, if that would give another model: its loading has drawn on the seed, or read a param
  /// that would differ. Also if a setting is wrong for the model as it is loaded.
  [[nodiscard]] bool restart(uint64_t seed, const std::vector<std::pair<std::string, std::string>>& settings);
  /// Makes whatever is running fail soon with a Fault.
  void interrupt();

  [[nodiscard]] int64_t tick() const;
  /// Whether the model called `sk.stop`.
  [[nodiscard]] bool stopped() const;
  [[nodiscard]] uint64_t hash();
  [[nodiscard]] const std::shared_ptr<const protocol::Schema>& schema() const;
  [[nodiscard]] std::shared_ptr<const protocol::Frame> frame(const protocol::FrameRequest& request = {});
  /// Time spent so far on analysing and compiling the model's functions.
  [[nodiscard]] double compile_ms() const;
  /// Every file that the model has read, sources and data, by its path relative to the main file's folder.
  [[nodiscard]] const std::map<std::string, std::string>& files() const;

  /// Calls `name` of the library's `skein.private.host.outside` with one JSON argument, and returns its result as JSON.
  /// A Fault from here does not end the run. "get" takes a key, such as "\"bird/17/vel\"".
  std::string call(const std::string& name, const std::string& json);

  /// Each module's access, what it waits for and whether it is compiled, as text or for Graphviz.
  [[nodiscard]] std::string explain(bool graphviz);
  /// Takes each branch in turn, and shows `Options::on_kernel` what every rule and handler would then need, whether or
  /// not it has run. The run is left in the last.
  void show_kernels(std::span<const Branch> branches);

 private:
  friend class Bulk;
  friend class Columns;
  struct State;
  std::unique_ptr<State> state_;
};

/// One thing that differs between two checkpoints.
struct Difference {
  std::string where;  ///< Such as "unit/7/mind/queue/2/name", or "battle.lua: score".
  std::string first;  ///< Its value in each, as text.
  std::string second;
};

/// The first differences between the bytes of two checkpoints, each with its run's schema. It runs none of a model's
/// code. Throws Fault if either is damaged.
[[nodiscard]] std::vector<Difference> differences(const protocol::Schema& first_schema, std::string_view first,
                                                  const protocol::Schema& second_schema, std::string_view second,
                                                  size_t most);

}  // namespace skein::engine
