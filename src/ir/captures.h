#pragma once

#include <deque>
#include <map>
#include <memory>

#include "ir/host.h"

namespace skein::ir {

/// What a kernel took from the live Lua state, and the words through which it reads that at run time.
/// Numbers that were made inputs follow their sources; all else must stay as it was.
class Captures {
 public:
  enum class How : uint8_t {
    get,
    upvalue,
    metatable,
    length,
    key_count,
    number_range  ///< The least and greatest key that is a number; none if one is a fraction.
  };
  struct Reading {
    HostValue value;
    int id = -1;  ///< -1: taken for constant, and not watched.
  };

  explicit Captures(std::unique_ptr<Host> host) : host_(std::move(host)) {}

  [[nodiscard]] Host& host() const { return *host_; }
  Reading read(How how, int object, const HostValue& key, bool watch);
  /// Demands that a reading's numbers stay the same.
  void pin(const Reading& reading);

  /// The same for the number that an input follows, which it returns.
  double pin_input(int index);

  /// These return the index of an input.
  int word(int64_t bits);
  int follow(const Reading& reading, size_t part);
  /// The input is the address of a list of doubles: one part of each reading, or 0 where it has no such part.
  int follow_all(const std::vector<Reading>& readings, size_t part);

  /// Reads everything again. False if the kernel no longer fits.
  [[nodiscard]] bool refresh();
  [[nodiscard]] const int64_t* inputs() const { return inputs_.data(); }

 private:
  struct Follower {
    size_t part;
    int list;  ///< -1 for the inputs themselves.
    size_t index;
  };
  struct Watched {
    How how;
    int object;
    HostValue key, value;
    bool pinned = false;
    std::vector<Follower> followers;
  };

  HostValue fetch(How how, int object, const HostValue& key);

  std::unique_ptr<Host> host_;
  std::vector<Watched> watched_;
  std::map<std::tuple<How, int, HostValue>, int> ids_;
  std::map<int64_t, int> words_;
  std::vector<int64_t> inputs_;
  std::deque<std::vector<double>> lists_;
};

}  // namespace skein::ir
