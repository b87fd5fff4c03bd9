#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "live/edition.h"
#include "live/records.h"
#include "protocol/command.h"

namespace skein::live {

/// The whole state of a run at one tick. Futures that have that tick in common share it.
struct Mark {
  int64_t tick = 0;
  std::shared_ptr<const engine::Snapshot> snapshot;
  std::shared_ptr<Edition> edition;
  bool is_seam = false;  ///< Whether another edition took over here, so that no replay leads to it.
  size_t bytes = 0;      ///< Beyond those of the mark before it.
};

/// How a run began. Its branches have the same.
struct Beginning {
  int64_t tick = 0;
  bool is_from_save = false;
  std::shared_ptr<const std::vector<protocol::Command>> script;  ///< By tick. Each has one.
};

/// One way that a run has gone. Any of its ticks is had by restoring a mark, and replaying its commands from there.
struct Future {
  /// A command from the page or the routes.
  struct Given {
    protocol::Command command;
    int64_t at = 0;  ///< The tick at which the run stood.
  };

  int number = 0;
  std::string cause;
  std::string subject;  ///< Of the command that began it, if one did.
  Beginning beginning;
  int64_t fork = 0;  ///< The last tick that it has in common with the future that it left.
  int64_t head = 0;  ///< The last tick that it has run.
  std::map<int64_t, std::shared_ptr<Mark>> marks;
  std::multimap<int64_t, Given> given;  ///< By the tick of their turn, past or not.
  size_t given_bytes = 0;
  Records records;

  /// The last at or before a tick, or null.
  [[nodiscard]] const Mark* mark_before(int64_t tick) const;
  /// In the order of their turns.
  [[nodiscard]] std::vector<protocol::Command> commands_of(int64_t tick) const;
  /// Those that were waiting when the run stood at this tick.
  [[nodiscard]] std::vector<protocol::Command> waiting_at(int64_t tick) const;
  /// Keeps a command, which has a tick after the head. False if too many are waiting.
  [[nodiscard]] bool admit(protocol::Command command);
};

/// The futures of a run, in bounded memory. To stay within it, marks thin out with their distance from the present.
class Timeline {
 public:
  static constexpr size_t kMostFutures = 8;
  static constexpr size_t kMostMarks = 128;

  /// `budget` is for the marks and the commands that are kept, in bytes.
  explicit Timeline(size_t budget) : budget_(budget) {}

  [[nodiscard]] size_t budget() const { return budget_; }
  /// The one that was longest ago the present comes first, and the present last.
  [[nodiscard]] const std::list<Future>& futures() const { return futures_; }
  [[nodiscard]] Future& present() { return futures_.back(); }
  [[nodiscard]] const Future& present() const { return futures_.back(); }
  [[nodiscard]] const Future* find(int number) const;

  // Each of these three makes another future the present.
  void begin(Beginning beginning, std::string cause);
  /// The new one has the present's past as far as a tick, and the commands that had been given before then.
  void fork(int64_t tick, std::string cause);
  void choose(int number);

  void drop(int number);
  /// Adds a mark to the present, in place of any of its tick. Call `thin` afterwards.
  void add(Mark mark);
  /// Lets go of what is over the bounds, sparing what is near this tick of the present. Returns whether any future has
  /// lost its earliest ticks by that.
  bool thin(int64_t focus);
  [[nodiscard]] size_t bytes() const;

 private:
  [[nodiscard]] size_t count_marks() const;
  /// Whether first marks and seams, which thinning spares, have left room for hardly any others.
  [[nodiscard]] bool is_starved() const;
  /// Null if each is the first of a future, or a seam.
  [[nodiscard]] const Mark* least_useful(int64_t focus) const;
  void remove(const Mark& mark);
  /// False if there is nothing more to let go of.
  bool forget_oldest();

  size_t budget_;
  std::list<Future> futures_;
  int futures_made_ = 0;
};

}  // namespace skein::live
