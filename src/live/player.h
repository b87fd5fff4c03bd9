#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "live/tally.h"
#include "live/traveller.h"
#include "live/vigil.h"
#include "live/writer.h"
#include "run/remote.h"
#include "run/summary.h"

namespace skein::live {

/// An answer that is not `ok`.
struct Refusal : Fault {
  Refusal(serve::Verdict verdict, std::string cause) : Fault(std::move(cause)), verdict(verdict) {}
  serve::Verdict verdict;
};

struct Callbacks {
  /// There is something to look at: the first model, or its fault.
  std::function<void()> on_ready;
  /// A run has ended well, and not because it was restarted.
  std::function<void(const run::Summary&)> on_summary;
};

/// Does what the user asks of a live run, and tells the feed what comes of it. Whatever changes the past begins another
/// future. The command line's files are written for each unbroken stretch of new ticks.
/// Threads: the tick's, but for `stats`.
/// Failure: a fault of the model's or of an output waits in the page, and also goes to the request's `warn`.
class Player {
 public:
  /// All of these outlive it.
  struct Surroundings {
    const run::Request& request;
    serve::Feed& feed;
    FileWatch& files;
    Brake& brake;
    run::Remote& remote;
    const std::atomic<bool>& paused;
  };

  Player(const Surroundings& around, size_t timeline_bytes, std::function<void(const run::Summary&)> on_summary);

  /// Starts the run that the command line asks for. Throws what no edit of the model can mend, and with `is_strict`
  /// whatever keeps it from loading.
  void open(const std::function<void()>& on_loaded, bool is_strict);
  /// Closes the files. False if the run stands at a fault.
  [[nodiscard]] bool close();

  [[nodiscard]] bool can_tick() const;
  void tick(Tally::Duration period);
  [[nodiscard]] protocol::RunStats stats() const { return tally_.stats(); }

  // These are in player_moves.cpp. `overtaken` says whether a later wish makes a long replay needless.

  void seek(int64_t tick, const std::function<bool()>& overtaken);
  void back(const std::function<bool()>& overtaken);
  void choose(int future, int64_t tick, const std::function<bool()>& overtaken);
  void drop(int future);
  /// Leaves the feed to a recording, until a future is chosen or begun.
  void stand_aside();

  // These are in player_starts.cpp.

  void restart(uint64_t seed, const serve::Settings& changes);
  void go_live(const std::string& recording, int64_t tick);
  /// Takes the files as they are now, and keeps the world if it can.
  void reload(bool were_saved);
  void dismiss();

  // These throw Refusal, or a Fault of the caller's.

  [[nodiscard]] std::string answer(serve::Question question, const std::string& key);
  /// Returns the tick of its turn.
  int64_t submit(protocol::Command command);
  void refresh();
  /// Tells the feed of the commands that wait, if there are new ones.
  void show_pending();

 private:
  /// What a run is started with.
  struct Opening {
    run::StartingPoint from;
    uint64_t seed = 1;
    serve::Settings settings;
    std::string cause;
  };

  /// Does some work, keeps the fault if it throws one, and shows the outcome.
  void attempt(const std::function<void()>& work);
  void fail(const Fault& fault);
  /// For a model that did not load, or cannot take over.
  void set_aside(const Fault& fault);
  void travel(int64_t tick, const std::function<bool()>& overtaken);
  /// Makes the present a future whose head is the tick on show.
  void fork_if_past(const std::string& cause);
  void drop_surplus_futures();
  void forget(int future);

  /// False if the model did not load.
  bool start(const Opening& opening);
  void begin_run(Loader::Started started, const Opening& opening, const std::function<void()>& on_loaded);
  [[nodiscard]] serve::Settings settings_on_show(bool with_defaults) const;
  [[nodiscard]] Opening present_opening();
  void take_over(Production edited, const Files& now);

  void open_writer(bool is_at_start);
  void close_writer();
  void drop_writer();
  void keep_tick();
  void report_failures(const std::vector<protocol::Outcome>& commands);
  void end_run();

  void show_frame();
  void show_state();
  void show_loading();
  [[nodiscard]] std::vector<protocol::Command> pending() const;
  void warn(const std::string& text) const;

  const Surroundings around_;
  const std::function<void(const run::Summary&)> on_summary_;
  Timeline timeline_;
  Loader loader_;
  Traveller traveller_;
  Tally tally_;
  Vigil vigil_;

  std::unique_ptr<Writer> writer_;  // Of the present, whose head is the last tick that it has had.
  int files_number_ = 0;            // Of the writer's files.
  int last_written_ = 0;            // The latest number whose files were made.

  run::StartingPoint save_;         // What a restart goes back to, if not setup.
  std::optional<Fault> fault_;      // Of the setup or the tick that is on show.
  std::optional<Fault> set_aside_;  // Of a model that was not taken on.
  std::optional<Opening> tried_;    // A start that has yet to load.
  bool is_set_up_ = false;          // Whether the present has had a whole tick.
  bool is_aside_ = false;           // Whether a recording has the feed.
  bool has_new_pending_ = false;
  std::string offer_;
  std::shared_ptr<const protocol::Schema> shown_;
};

}  // namespace skein::live
