// Property tests by rapidcheck. They try the same cases each time, unless RC_PARAMS says otherwise.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdlib>
#include <initializer_list>
#include <random>

namespace skein::properties {

inline const int kSeeded = setenv("RC_PARAMS", "seed=1 max_success=150", 0);

/// A whole number from `least` to `greatest`. In a case that fails, it is shrunk towards `least`.
inline int pick(int least, int greatest) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, greatest + 1));
}

template <class T>
T pick_from(std::initializer_list<T> choices) {
  return choices.begin()[pick(0, int(choices.size()) - 1)];
}

/// For the bulk of a case, where picking every number would be slow.
class Dice {
 public:
  [[nodiscard]] uint64_t bits() { return engine_(); }
  [[nodiscard]] int below(int limit) { return int(bits() % limit); }
  [[nodiscard]] double fraction() { return double(bits() >> 11) * 0x1p-53; }
  template <class T>
  [[nodiscard]] T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(int(choices.size()))];
  }

 private:
  std::mt19937_64 engine_{uint64_t(pick(0, 1 << 30))};
};

}  // namespace skein::properties
