#include "sweep/result.h"

#include <xxhash.h>

#include <cstring>
#include <type_traits>

namespace skein::sweep {
namespace {

// One list of members serves both directions.
template <class Coder, class AResult>
void code_members(Coder& coder, AResult& result) {
  coder(result.key);
  coder(result.files);
  coder(result.metrics);
  coder(result.rows);
  coder(result.values);
  coder(result.error);
  coder(result.run_ms);
}

// A number is its bytes, a pair its two halves, an optional '0' or '1' and its value, and a list its size and items.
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
    } else {
      (*this)(value.size());
      for (const auto& item : value) (*this)(item);
    }
  }

  std::string bytes;
};

// What lies past the end reads as zeros, and marks the record as cut short.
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

}  // namespace

std::string encode(const Result& result) {
  Encoder encoder;
  code_members(encoder, result);
  encoder(checksum(encoder.bytes));
  return std::move(encoder.bytes);
}

std::optional<Result> decode(std::string_view bytes) {
  Decoder decoder{bytes};
  Result result;
  code_members(decoder, result);
  const std::string_view members = bytes.substr(0, bytes.size() - decoder.bytes.size());
  const auto stored_checksum = decoder.next<uint64_t>();
  const bool right_length = decoder.whole && decoder.bytes.empty();
  if (!right_length || stored_checksum != checksum(members)) return std::nullopt;
  if (result.values.size() != result.rows * result.metrics.size()) return std::nullopt;
  return result;
}

uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace skein::sweep
