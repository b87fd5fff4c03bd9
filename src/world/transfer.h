#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "world/world.h"

// Whole columns, to and from a host's memory. The numbers mean what those of a frame do (protocol::FieldValues): rows
// go by id, a boolean is 0 or 1, an enumeration counts from 0, a ref is an id or 0, and a string indexes a list.
namespace skein::world {

enum class NumberType : uint8_t { f64, f32, i64, i32, u8 };

/// Calls `visit` with a zero of that type.
template <class Visit>
decltype(auto) with_number_type(NumberType type, const Visit& visit) {
  switch (type) {
    case NumberType::f64: return visit(double{});
    case NumberType::f32: return visit(float{});
    case NumberType::i64: return visit(int64_t{});
    case NumberType::i32: return visit(int32_t{});
    default: return visit(uint8_t{});
  }
}

[[nodiscard]] inline size_t bytes_of(NumberType type) {
  return with_number_type(type, [](auto zero) { return sizeof zero; });
}

/// A host's numbers, side by side.
template <class Void>
struct NumbersAt {
  NumberType type = NumberType::f64;
  Void* data = nullptr;
  size_t count = 0;
};
using Numbers = NumbersAt<const void>;
using Room = NumbersAt<void>;

/// In place of a field's index: the agents' ids.
inline constexpr int kIdColumn = -1;

/// Numbers the strings of columns that are read, in the order in which they first appear.
class Labels {
 public:
  [[nodiscard]] size_t number_of(const std::string& text);
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::unordered_map<std::string, size_t> numbers_;
  std::vector<std::string> texts_;
};

/// The smallest type that holds every value of a field exactly.
[[nodiscard]] NumberType native_type(const protocol::FieldInfo& field);

/// Copies a field, or the ids, into `room`. A field of strings needs `labels`.
/// Throws Fault unless the room is of exactly the right size, and of a type that can hold the field. Only f32 may
/// round, and it takes no ids.
void read_column(World& world, Kind& kind, int field, Room room, Labels* labels = nullptr);

/// Throws Fault unless that agent is alive. Call `index_slots` first.
[[nodiscard]] int32_t row_of_living(const Kind& kind, int64_t id);

/// New values for a field.
struct ColumnValues {
  Numbers numbers;
  std::optional<std::span<const int64_t>> ids;  ///< Whose they are, in any order. Otherwise everyone's, by id.
  /// What the numbers stand for in a field of strings. An enumeration may come so too.
  std::optional<std::span<const std::string>> labels;
  int32_t skipped = 0;  ///< Without ids: how many agents, the lowest by id, are left out.
};

/// A write of one field that has been checked as any store is, and so cannot fail.
/// A list keeps its length, and items past its end are left out. The length is a field of its own.
/// Lifetime: the world and the values must stay as they are until `apply`.
class ColumnWrite {
 public:
  /// Throws Fault, naming the first agent whose value does not fit. It changes nothing.
  ColumnWrite(World& world, Field& field, const ColumnValues& values);

  /// Between rules only.
  void apply() const;

 private:
  [[nodiscard]] size_t agents() const {
    return values_.ids ? rows_.size() : size_t(field_.kind.count() - values_.skipped);
  }
  [[nodiscard]] int32_t row_of(size_t agent) const {
    return values_.ids ? rows_[agent] : field_.kind.row_by_id(values_.skipped + int32_t(agent));
  }
  [[nodiscard]] bool goes_row_by_row() const { return !values_.ids && field_.kind.state.in_id_order != 0; }
  [[nodiscard]] bool is_plain_copy() const;
  void find_rows();
  void check_size() const;
  void check_values() const;
  [[noreturn]] void refuse(size_t number) const;
  template <class Type>
  void store(const Type& type, int component) const;
  void clear_past_ends() const;

  World& world_;
  Field& field_;
  ColumnValues values_;
  std::vector<int32_t> rows_;  ///< Of the ids, if there are any.
};

}  // namespace skein::world
