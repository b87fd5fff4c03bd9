#pragma once

#include <deque>
#include <map>
#include <memory>

#include "ir/symbol.h"
#include "lower/host.h"

namespace skein::lower {

/// What a kernel took from the live Lua state, and the numbers through which it reads that at run time.
/// Numbers that were made inputs follow their sources; all else must stay as it was.
/// Lifetime: once lowering has ended, `inputs` and each `list` stay where they are.
class Captures {
 public:
  enum class How : uint8_t {
    get,
    upvalue,
    metatable,
    length,
    key_count,
    number_range  ///< The least and greatest key that is a number; nil if one is a fraction.
  };
  struct Reading {
    static constexpr int kUnwatched = -1;

    HostValue value;
    int id = kUnwatched;

    /// One that is not watched is taken for constant.
    [[nodiscard]] bool is_watched() const { return id != kUnwatched; }
  };

  explicit Captures(std::unique_ptr<Host> host) : host_(std::move(host)) {}

  [[nodiscard]] Host& host() const { return *host_; }
  Reading read(How how, int object, const HostValue& key, bool watch);
  /// Demands that a reading's numbers stay the same.
  void pin(const Reading& reading);
  /// The same for the number that an input follows, which it returns.
  double pin_input(int index);

  /// The index of an input that follows one of a reading's numbers.
  int follow(const Reading& reading, size_t part);
  /// A list that follows one part of each reading, and holds 0 where a reading has no such part.
  ir::CapturedList follow_all(const std::vector<Reading>& readings, size_t part);

  /// Reads everything again. False if the kernel no longer fits.
  [[nodiscard]] bool refresh();
  [[nodiscard]] const double* inputs() const { return inputs_.data(); }
  [[nodiscard]] const double* list(ir::CapturedList name) const { return lists_[name.number].data(); }

 private:
  /// A place that is kept equal to one part of a reading.
  struct Follower {
    static constexpr int kInputs = -1;

    size_t part;
    int list;  ///< Or kInputs.
    size_t index;
  };
  struct Watched {
    How how;
    int object;
    HostValue key;
    HostValue value;
    bool pinned = false;
    std::vector<Follower> followers;
  };

  HostValue fetch(How how, int object, const HostValue& key);
  HostValue number_range(int table);

  std::unique_ptr<Host> host_;
  std::vector<Watched> watched_;
  std::map<std::tuple<How, int, HostValue>, int> ids_;
  std::vector<double> inputs_;
  std::deque<std::vector<double>> lists_;
};

}  // namespace skein::lower
