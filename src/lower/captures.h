#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "ir/symbol.h"
#include "lower/host.h"

namespace skein::lower {

class Copies;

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

  explicit Captures(std::shared_ptr<Host> host) : host_(std::move(host)) {}

  [[nodiscard]] Host& host() const { return *host_; }
  [[nodiscard]] const std::shared_ptr<Host>& shared_host() const { return host_; }
  Reading read(How how, int object, const HostValue& key, bool watch);
  /// Demands that a reading's numbers stay the same.
  void pin(const Reading& reading);
  /// The same for the number that an input follows, which it returns.
  double pin_input(int index);

  /// The index of an input that follows one of a reading's numbers.
  int follow(const Reading& reading, size_t part);
  /// A list that follows one part of each reading, and holds 0 where a reading has no such part.
  ir::CapturedList follow_all(const std::vector<Reading>& readings, size_t part);

  /// Says that these were read for one lookup. If they are many, their tables are read again only after a change.
  void read_in_bulk(const std::vector<Reading>& readings);

  /// The index of the input that holds the address of the directory of copies.
  int copies_input();
  /// Writes the copies, once lowering has ended, and from then on keeps them fresh.
  void adopt(std::shared_ptr<Copies> copies);

  /// Reads again all that may have changed. False if the kernel no longer fits.
  [[nodiscard]] bool refresh();
  /// How many values that has read, the last time.
  [[nodiscard]] size_t values_read() const { return values_read_; }
  [[nodiscard]] const double* inputs() const { return inputs_.data(); }
  [[nodiscard]] const double* list(ir::CapturedList name) const { return lists_[name.number].data(); }
  [[nodiscard]] size_t input_count() const { return inputs_.size(); }
  [[nodiscard]] size_t length_of(ir::CapturedList name) const { return lists_[name.number].size(); }
  /// Whether the kernel reads copies of tables, which are full of this process's addresses.
  [[nodiscard]] bool has_copies() const { return copies_ != nullptr; }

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
  [[nodiscard]] bool refresh_each(const std::vector<int>& ids);
  [[nodiscard]] bool is_fresh();
  [[nodiscard]] static bool fits(const Watched& was, const HostValue& now);
  double& place_of(const Follower& follower);
  void seal_tables();

  std::shared_ptr<Host> host_;
  std::vector<Watched> watched_;
  std::map<std::tuple<How, int, HostValue>, int> ids_;
  std::map<int, std::vector<int>> by_sealed_table_;  ///< The ids of each one's readings.
  std::vector<int> unsealed_;                        ///< The ids of the rest.
  bool has_sealed_ = false;
  size_t values_read_ = 0;
  std::shared_ptr<Copies> copies_;
  std::optional<int> copies_input_;
  std::vector<double> inputs_;
  std::deque<std::vector<double>> lists_;
};

}  // namespace skein::lower
