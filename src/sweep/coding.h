#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

// Values as bytes, for the journal and for messages between ranks. Only the same release reads them back.
// A number is its bytes, a pair its two halves, an optional '0' or '1' and its value, and a list its size and items.
namespace skein::sweep {

struct Encoder {
  template <class Value>
  void operator()(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { value.first; }) {
      (*this)(value.first);
      (*this)(value.second);
    } else if constexpr (requires { value.has_value(); }) {
      bytes += value ? '1' : '0';
      if (value) (*this)(*value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
      (*this)(value.size());
      bytes += value;
    } else {
      (*this)(value.size());
      for (const auto& item : value) (*this)(item);
    }
  }

  std::string bytes;
};

/// What lies past the end reads as zeros, and marks the record as cut short.
struct Decoder {
  template <class Value>
  void operator()(Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      whole = whole && bytes.size() >= sizeof value;
      if (!whole) return;
      std::memcpy(&value, bytes.data(), sizeof value);
      bytes.remove_prefix(sizeof value);
    } else if constexpr (requires { value.first; }) {
      (*this)(value.first);
      (*this)(value.second);
    } else if constexpr (requires { value.has_value(); }) {
      const char present = next<char>();
      if (present == '1') value = next<double>();
    } else if constexpr (std::is_same_v<Value, std::string>) {
      const auto size = next<size_t>();
      whole = whole && bytes.size() >= size;
      if (!whole) return;
      value = bytes.substr(0, size);
      bytes.remove_prefix(size);
    } else {
      for (auto left = next<size_t>(); left > 0 && whole; --left) value.push_back(next<typename Value::value_type>());
    }
  }

  template <class Value>
  Value next() {
    Value value{};
    (*this)(value);
    return value;
  }

  std::string_view bytes;
  bool whole = true;
};

}  // namespace skein::sweep
