#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "protocol/frame.h"

namespace skein::engine {

inline constexpr int kMaxThreads = 256;

struct Options {
  std::string model;                                          ///< The path of its main file.
  std::vector<std::pair<std::string, std::string>> settings;  ///< A param's name, and its value as typed.
  uint64_t seed = 1;
  int threads = 0;  ///< 0: one for each CPU that the process may use.
  bool compile = true;
  bool trace_lua = true;  ///< False keeps LuaJIT to its interpreter, the oracle of the tests.
  int lanes = 0;          ///< 0: SKEIN_LANES, or else the best for this processor.
  double timeout_seconds = 60;
  /// If not empty, stands in for the disk: what `Simulation::files()` gave in an earlier run.
  std::map<std::string, std::string> files;
  bool other_files_on_disk = false;  ///< Whether what `files` lacks is still looked for on the disk.
  std::function<void(const std::string&)> warn;
  std::stop_token interrupt;  ///< A request acts as `Simulation::interrupt`, and reaches loading too.
};

/// One run of one model.
/// Threads: one at a time, though not always the same one; `interrupt` from any. Simulations share only the
///          process-wide cache of compiled kernels.
/// Failure: a mistake of the model's throws Fault. After one from `setup` or `step`, both throw it again.
class Simulation {
 public:
  /// Loads the model and checks its modules.
  explicit Simulation(Options options);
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
  /// Straight after `setup`, goes to a frame with every field from another run of this model, if all state is provably
  /// in the world. Otherwise it changes nothing and says why. `past_params` are all the values that run gave its
  /// params.
  [[nodiscard]] std::string restore(const protocol::Frame& checkpoint,
                                    std::span<const std::vector<protocol::ParamValue>> past_params);
  /// Before `setup`, notes the state that `restart` goes back to.
  void keep_loaded_state();
  /// Becomes as if just loaded with this seed, which saves loading and analysing the model again. False, with nothing
  /// changed, unless the run left Lua exactly as it found it.
  [[nodiscard]] bool restart(uint64_t seed);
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

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skein::engine
