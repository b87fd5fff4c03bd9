#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace skein::minds {

using std::size_t;

/// An agent by its kind and slot, which hold for life; or nobody.
struct Who {
  int32_t kind = -1;
  int32_t slot = -1;

  explicit operator bool() const { return kind >= 0; }
  friend auto operator<=>(const Who&, const Who&) = default;
};

/// A value for each agent, made when first asked for. Asking may move the values of that kind.
template <class Value>
class ByAgent {
 public:
  [[gnu::always_inline]] Value& operator[](Who who) {
    if (!holds(who)) [[unlikely]]
      grow(who);
    return kinds_[who.kind][who.slot];
  }
  /// It must hold one, here and in the next.
  [[nodiscard]] const Value& operator[](Who who) const { return kinds_[who.kind][who.slot]; }
  [[nodiscard]] Value& held(Who who) { return kinds_[who.kind][who.slot]; }
  /// Makes one for each slot below `slots`.
  void cover(int kind, int32_t slots) {
    if (slots > 0 && !holds({kind, slots - 1})) grow({kind, slots - 1});
  }
  /// By slot, as far as it has any.
  [[nodiscard]] std::span<const Value> of_kind(int kind) const {
    return size_t(kind) < kinds_.size() ? kinds_[kind] : std::span<const Value>();
  }
  [[nodiscard]] std::span<Value> of_kind(int kind) {
    return size_t(kind) < kinds_.size() ? kinds_[kind] : std::span<Value>();
  }
  [[nodiscard]] bool holds(Who who) const {
    return size_t(who.kind) < kinds_.size() && size_t(who.slot) < kinds_[who.kind].size();
  }
  void clear() {
    for (std::vector<Value>& values : kinds_) values.clear();
  }

 private:
  [[gnu::noinline]] void grow(Who who) {
    if (size_t(who.kind) >= kinds_.size()) kinds_.resize(who.kind + 1);
    kinds_[who.kind].resize(who.slot + 1);
  }

  std::vector<std::vector<Value>> kinds_;
};

}  // namespace skein::minds
