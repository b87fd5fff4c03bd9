#pragma once

#include <cstdint>

// What the encoder and the decoder agree on. The numbers are stored.
namespace skein::graph {

constexpr uint8_t kEncodingVersion = 1;

/// Starts each value.
enum class Tag : uint8_t { nil = 0, false_ = 1, true_ = 2, whole = 3, number = 4, word = 5, agent = 6, ref = 7 };

/// In place of a node's form: an entry of a node that has been written already, whose key had not been met by then.
constexpr uint8_t kLateEntry = 255;

constexpr int kBitsInGroup = 7;
constexpr uint8_t kMoreGroups = 1U << kBitsInGroup;

}  // namespace skein::graph
