#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct ZSTD_CCtx_s;

namespace skein::record {

/// Compresses a frame's columns, each as one zstd frame with a checksum. It keeps its buffers between calls.
/// Lifetime: a result dies at the next call of the same function.
class ColumnPacker {
 public:
  ColumnPacker();

  /// Every double's lowest byte, then every second byte, and so on: like bytes compress far better side by side.
  [[nodiscard]] std::string_view pack(std::span<const double> numbers);
  /// Each string and then its end: a zero byte. A zero or a one inside a string follows a one.
  [[nodiscard]] std::string_view pack(std::span<const std::string> strings);
  /// Any bytes, as they are.
  [[nodiscard]] std::string_view pack_bytes(std::string_view bytes) { return compress(bytes, packed_bytes_); }

 private:
  std::string_view compress(std::string_view plain, std::string& into);

  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
  std::string planes_;
  std::string packed_numbers_;
  std::string packed_strings_;
  std::string packed_bytes_;
};

/// These throw std::invalid_argument for anything that ColumnPacker did not make.
[[nodiscard]] std::vector<double> unpack_numbers(std::string_view packed, size_t count);
[[nodiscard]] std::vector<std::string> unpack_strings(std::string_view packed);
[[nodiscard]] std::string unpack_bytes(std::string_view packed);

}  // namespace skein::record
