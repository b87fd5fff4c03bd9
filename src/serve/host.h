#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/command.h"
#include "protocol/run_stats.h"

namespace skein::serve {

using Settings = std::vector<std::pair<std::string, std::string>>;  ///< Params, as `--set` takes them.

/// A button of the page.
struct Control {
  enum class Action : uint8_t {
    play,
    pause,
    step,
    rate,
    seek,
    restart,
    back,     ///< One tick, or one frame of a recording.
    choose,   ///< A future, at a tick.
    drop,     ///< A future.
    reload,   ///< Takes the model's files as they are now.
    dismiss,  ///< Goes on without a model that did not load, or without a restart that was offered.
    go_live,  ///< From a tick of a recording.
  };
  Action action = Action::play;
  double value = 0;  ///< The rate, or the tick.
  int future = 0;
  uint64_t seed = 0;  ///< Of a restart.
  Settings settings;  ///< Of a restart: those that are to differ from the present run's.

  [[nodiscard]] int64_t tick() const { return static_cast<int64_t>(value); }
};

enum class Question : uint8_t {
  // These are answered with JSON.
  value,
  mind,
  fate,    ///< An agent's last values and when it died, or null if that is not known.
  orders,  ///< Those from outside that have lately failed.
  // And these with a file's bytes.
  metrics,
  futures,  ///< The metrics of them all.
  table,    ///< The key names a kind or a log.
  save,
};

/// Each is its HTTP status.
enum class Verdict : uint16_t { ok = 200, bad = 400, unknown = 404, unavailable = 409, busy = 429 };

/// Takes what was asked for with `ok`, and otherwise the reason in words. Call it once, from any thread.
using Answer = std::function<void(Verdict, const std::string&)>;

/// What is being watched: a live run, or a recording. It tells of itself through a Feed.
/// Threads: every call comes from the server's one thread, and must not wait for a tick.
class Host {
 public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  /// Throws Fault if it makes no sense here.
  virtual void control(const Control& control) = 0;
  virtual void ask(Question question, const std::string& key, Answer answer) = 0;
  virtual void submit(protocol::Command command, Answer answer) = 0;
  /// Publishes the present tick again, soon, if `Feed::is_lacking()`.
  virtual void refresh() = 0;
  [[nodiscard]] virtual std::optional<protocol::RunStats> stats() = 0;
};

}  // namespace skein::serve
