#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace skein::sweep {

/// The processes that a launcher such as `mpirun` or `srun` started together with this one.
/// Threads:  one at a time.
/// Lifetime: at most one in a process. Its destructor waits for the other ranks'.
class Ranks {
 public:
  struct Message {
    int from = 0;
    std::string bytes;
  };

  /// Null if this process was started alone; only otherwise is Open MPI loaded.
  /// Throws Fault if there are others but they cannot be reached, since each would then do the whole sweep.
  /// Where it is not plain which is the case, `warn` is told what was seen and what was made of it.
  [[nodiscard]] static std::unique_ptr<Ranks> join(const std::function<void(const std::string&)>& warn);

  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// How many of them are on this machine.
  [[nodiscard]] virtual int neighbours() const = 0;

  /// Messages from one rank to another arrive in order.
  virtual void send(int to, std::string_view bytes) = 0;
  /// Does not wait: a waiting rank of Open MPI spins on a core that a run could use.
  [[nodiscard]] virtual std::optional<Message> receive() = 0;
};

}  // namespace skein::sweep
