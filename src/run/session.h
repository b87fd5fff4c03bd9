#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "engine/bulk.h"
#include "engine/inbox.h"
#include "engine/simulation.h"
#include "run/diff.h"
#include "run/history.h"
#include "run/load.h"
#include "run/tape.h"

namespace skein::run {

/// A Fault of the model's, as against one about the caller's arguments.
class ModelFault : public Fault {
 public:
  explicit ModelFault(const Fault& fault) : Fault(fault) {}
};

/// A simulation that its host steps by hand, with what waits for it and what it has had to say.
/// Threads: any; calls take turns. One from within a host's function that this run is waiting for is refused.
/// Failure: wrong arguments throw Fault and change nothing. Once a tick has failed the world can still be read, but
///          whatever would run, change, hash or keep it throws what that tick threw, until a `restore`.
class Session {
 public:
  using Chooser = std::function<protocol::FrameRequest(const std::shared_ptr<const protocol::Schema>&)>;
  using Viewer = std::function<void(const std::shared_ptr<const protocol::Frame>&, const History&)>;
  using Reader = std::function<void(engine::Simulation&)>;

  /// The whole state of a session. Immutable, and it may outlive the session.
  struct Snapshot {
    std::shared_ptr<const engine::Snapshot> run;
    std::vector<protocol::Command> waiting;
    History history;
    std::optional<Tape::Mark> mark;  ///< If the session was being recorded.
  };

  /// Loads the model and sets it up. Throws ModelFault.
  Session(engine::Options options, bool keeps_history);
  /// Goes on from a tick of a save or a recording, as `load` does. Its history begins there.
  Session(const record::Recording& recording, std::optional<int64_t> tick, engine::Options how, bool keeps_history,
          const engine::Branch& changes);
  /// An independent copy, which is not recorded.
  Session(Session& original, const engine::Branch& changes);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Ends the recording, whether or not that fails.
  ~Session();

  /// It is another after `reload`.
  [[nodiscard]] std::shared_ptr<const protocol::Schema> schema();
  /// Throws what a tick threw, if one has failed.
  void check_sound();

  void step(int64_t ticks);
  [[nodiscard]] int64_t tick();
  [[nodiscard]] bool stopped();
  [[nodiscard]] uint64_t hash();
  [[nodiscard]] std::optional<std::string> next_warning();

  /// Checks a command, and keeps it for its tick, which it returns.
  int64_t submit(const protocol::Command& command);
  /// Applies a command at once.
  void apply(const protocol::Command& command);
  /// Changes many agents at once. It returns the first id that a spawn gives.
  int64_t apply(const engine::BulkChange& change);
  /// Applies a command that gives many orders, and returns the number of its first ticket.
  int64_t give_orders(const protocol::Command& orders);

  /// The value of a key, as JSON.
  [[nodiscard]] std::string get(const std::string& key);
  /// Shows `viewer` the present tick, with the metrics and log rows that are kept. No tick runs meanwhile.
  void look(const Chooser& choose, const Viewer& viewer);
  /// As `look`, with the rows that a log has gained since it was last drained.
  void drain(const std::string& log, const Viewer& viewer);
  /// Lends the simulation to a reader, which changes nothing. No tick runs meanwhile.
  void read(const Reader& reader);
  /// Has a reader called now, after each tick and after each other change. An empty one ends that.
  void watch(Reader watcher);

  /// Starts again from setup, as a fresh session with the present seed and params would, but for `changes`.
  /// Throws Fault, and changes nothing, if the model does not load with those.
  void reset(const engine::Branch& changes);
  /// Takes the model's files as they are now, or those of another `model`, and keeps the world.
  void reload(const std::optional<std::string>& model);

  // These are in session_saving.cpp.

  [[nodiscard]] Snapshot snapshot();
  void restore(const Snapshot& snapshot);
  /// Covers all that a snapshot holds, but for the past.
  [[nodiscard]] uint64_t state_hash();
  [[nodiscard]] Moment moment();
  [[nodiscard]] std::string save_bytes();
  void save(const std::string& file);
  /// Records from the present tick on.
  void record(const RecordingPlan& plan);
  /// Does nothing unless it is being recorded.
  void end_recording();

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Takes the lock. The second also throws what a tick threw.
  [[nodiscard]] Lock enter_to_read();
  [[nodiscard]] Lock enter();
  /// Has the warnings and the calls of a simulation with these options come here.
  [[nodiscard]] engine::Options tied_here(engine::Options options);
  [[nodiscard]] std::string ask_host(const std::string& name, const std::string& json);
  void begin_history(bool keeps_all);
  void prepare_for_resets();
  void run_tick();
  /// Runs code of the model's, and keeps what it throws as the failure.
  void run_model(const std::function<void()>& job);
  void apply_and_record(const protocol::Command& command);
  void tell_watcher();
  void warn(const std::string& text);
  void guard_output(const std::string& file) const;

  std::mutex warnings_mutex_;
  std::deque<std::string> warnings_;
  std::atomic<std::thread::id> in_host_;  // The thread that is running a function of the host's.

  std::mutex mutex_;  // Guards the rest.
  engine::HostFunction host_;
  std::string source_;  // The absolute path of the model's main file. Empty if it came from a save.
  std::unique_ptr<engine::Simulation> simulation_;
  engine::Inbox inbox_;
  std::optional<History> history_;  // Always there, once the session has been made.
  std::exception_ptr failure_;
  bool is_as_set_up_ = true;  // Whether setup alone, with no host, would make the present state.
  std::unique_ptr<Tape> tape_;
  Reader watcher_;
};

}  // namespace skein::run
