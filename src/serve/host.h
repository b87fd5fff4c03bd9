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

/// A button of the page.
struct Control {
  enum class Action : uint8_t { play, pause, step, rate, seek, restart };
  Action action = Action::play;
  double value = 0;                                           ///< The rate, or the tick to seek.
  uint64_t seed = 0;                                          ///< Of a restart.
  std::vector<std::pair<std::string, std::string>> settings;  ///< Of a restart: params, as `--set` takes them.
};

enum class Question : uint8_t { value, mind };

/// Each is its HTTP status.
enum class Verdict : uint16_t { ok = 200, bad = 400, unknown = 404, unavailable = 409, busy = 429 };

/// Takes JSON with `ok`, and otherwise the reason in words. Call it once, from any thread.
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
