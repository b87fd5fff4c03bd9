#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

// The steps of a sum that comes out the same in any order, which reduce.cpp explains. They also run on a GPU.
namespace skein::world::binned {

constexpr int kBinBits = 40;
constexpr int kLowestPlace = -1074;  ///< Of the last bit of the smallest double.
constexpr int kHighestPlace = 1023;
constexpr int kFractionBits = 52;
constexpr int kKeptBins = 3;

using Parts = std::array<int64_t, kKeptBins>;  ///< The highest bin first.

/// Turns a double's bits into an integer that sorts as the double does, and back. NaNs come beyond the infinities.
inline int64_t sortable(int64_t bits) {
  const uint64_t ones_if_negative = bits >> 63;
  return bits ^ int64_t(ones_if_negative >> 1);
}

inline double from_sortable(int64_t key) { return std::bit_cast<double>(sortable(key)); }

inline int place_of(int bin) { return kLowestPlace + bin * kBinBits; }

/// The place is that of a normal double.
inline double two_to_the(int place) { return std::bit_cast<double>(uint64_t(place + kHighestPlace) << kFractionBits); }

/// The bin whose upper neighbour gets no part of `size`, even by rounding. It is finite and not negative.
inline int top_bin_for(double size) {
  constexpr int kHeadroomBits = 2;
  const int place = int(std::bit_cast<uint64_t>(size) >> kFractionBits) - kHighestPlace;
  return std::max(kKeptBins - 1, (place + kHeadroomBits - kLowestPlace) / kBinBits);
}

/// Splits values into their parts in a top bin and in the two below it.
/// A bin's rounder is a number whose last bit is at the bin's place. Adding it to a value rounds the value to a
/// multiple of that bit, and leaves the multiple in the sum's low bits. What the rounding left over goes on to the next
/// bin.
class Splitter {
 public:
  explicit Splitter(int top_bin) {
    // The highest bins' rounders would be infinite, so there everything is scaled down.
    constexpr int kHighPlace = 900;
    constexpr int kScaledDownBits = 200;
    const int shift = place_of(top_bin) > kHighPlace ? kScaledDownBits : 0;
    scale_ = two_to_the(-shift);
    // With 1.5, a part of either sign leaves the rounder's exponent alone.
    const auto rounder = [&](int below) { return 1.5 * two_to_the(place_of(top_bin - below) + kFractionBits - shift); };
    rounders_ = {rounder(0), rounder(1), rounder(2)};
  }

  /// Each part, with its rounder's bits added.
  [[nodiscard]] std::array<uint64_t, kKeptBins> split(double whole) const {
    const double value = whole * scale_;
    const double first = value + rounders_[0];
    const double after_first = value - (first - rounders_[0]);
    const double second = after_first + rounders_[1];
    const double after_second = after_first - (second - rounders_[1]);
    const double third = after_second + rounders_[2];
    return {std::bit_cast<uint64_t>(first), std::bit_cast<uint64_t>(second), std::bit_cast<uint64_t>(third)};
  }

  /// Takes the rounders out of the sums of what `split` gave for so many values.
  [[nodiscard]] Parts parts_of(const std::array<uint64_t, kKeptBins>& sums, size_t count) const {
    const auto part = [&](size_t i) { return int64_t(sums[i] - count * std::bit_cast<uint64_t>(rounders_[i])); };
    return {part(0), part(1), part(2)};
  }

 private:
  double scale_ = 1;
  std::array<double, kKeptBins> rounders_{};
};

/// What is known of some values, of which there are fewer than 2^22.
struct Tally {
  int64_t least = INT64_MAX;  ///< As `sortable` gives them.
  int64_t greatest = INT64_MIN;
  int top_bin = kKeptBins - 1;
  Parts parts{};  ///< They mean nothing unless all are finite.

  void raise_top_bin(int bin) {
    for (; top_bin < bin; ++top_bin) parts = {0, parts[0], parts[1]};
  }

  void add_parts(const Parts& more) { parts = {parts[0] + more[0], parts[1] + more[1], parts[2] + more[2]}; }

  void add(Tally other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
    raise_top_bin(other.top_bin);
    other.raise_top_bin(top_bin);
    add_parts(other.parts);
  }
};

}  // namespace skein::world::binned
