#include "record/column_codec.h"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <new>
#include <stdexcept>

#include "base/maths.h"

namespace skein::record {
namespace {

static_assert(std::endian::native == std::endian::little, "recordings hold little-endian doubles");

constexpr char kEndOfString = '\0';
constexpr char kEscape = '\1';

// Puts byte b of number i at `planes[b * count + i]`. It works in stretches that stay in the cache while their eight
// planes are written.
SKEIN_VECTORISED void split_planes(const double* numbers, size_t count, char* __restrict planes) {
  constexpr size_t kStretch = 1024;
  for (size_t start = 0; start < count; start += kStretch) {
    const size_t end = std::min(start + kStretch, count);
    for (size_t byte = 0; byte < sizeof(double); ++byte) {
      char* const plane = planes + (byte * count);
      for (size_t i = start; i < end; ++i) {
        const auto bits = __builtin_bit_cast(uint64_t, numbers[i]);
        plane[i] = static_cast<char>(bits >> (CHAR_BIT * byte));
      }
    }
  }
}

// Grows as the data turns out to be there, so a false claim of size costs no memory.
std::string decompress(std::string_view packed, size_t most) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string plain;
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  ZSTD_outBuffer out{};
  while (out.pos == out.size && out.pos <= most) {
    // One byte more than `most` shows that there is too much.
    const size_t doubled = 2 * (plain.size() + packed.size());
    plain.resize(std::min(most, doubled) + 1);
    out = {plain.data(), plain.size(), out.pos};
    const size_t left = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(left) != 0) throw std::invalid_argument(ZSTD_getErrorName(left));
    if (left > 0) continue;
    plain.resize(out.pos);
    return plain;
  }
  throw std::invalid_argument("a column has the wrong size");
}

}  // namespace

ColumnPacker::ColumnPacker() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

std::string_view ColumnPacker::pack(std::span<const double> numbers) {
  const size_t size = numbers.size_bytes();
  if (planes_.size() < size) planes_.resize(size);
  split_planes(numbers.data(), numbers.size(), planes_.data());
  return compress({planes_.data(), size}, packed_numbers_);
}

std::string_view ColumnPacker::pack(std::span<const std::string> strings) {
  std::string plain;
  for (const std::string& text : strings) {
    for (const char letter : text) {
      if (letter == kEndOfString || letter == kEscape) plain += kEscape;
      plain += letter;
    }
    plain += kEndOfString;
  }
  return compress(plain, packed_strings_);
}

std::string_view ColumnPacker::compress(std::string_view plain, std::string& into) {
  into.resize(std::max(into.size(), ZSTD_compressBound(plain.size())));
  const size_t size = ZSTD_compress2(context_.get(), into.data(), into.size(), plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return {into.data(), size};
}

std::vector<double> unpack_numbers(std::string_view packed, size_t count) {
  const std::string planes = decompress(packed, count * sizeof(double));
  if (planes.size() != count * sizeof(double)) throw std::invalid_argument("a column has the wrong size");
  std::vector<double> numbers(count);
  for (size_t i = 0; i < count; ++i) {
    std::array<char, sizeof(double)> bytes{};
    for (size_t byte = 0; byte < bytes.size(); ++byte) bytes[byte] = planes[(byte * count) + i];
    numbers[i] = std::bit_cast<double>(bytes);
  }
  return numbers;
}

std::string unpack_bytes(std::string_view packed) {
  constexpr size_t kMostBytes = size_t{1} << 32;
  return decompress(packed, kMostBytes);
}

std::vector<std::string> unpack_strings(std::string_view packed) {
  const std::string plain = unpack_bytes(packed);
  std::vector<std::string> strings(1);
  bool escaped = false;
  for (const char letter : plain) {
    if (!escaped && letter == kEscape) {
      escaped = true;
    } else if (!escaped && letter == kEndOfString) {
      strings.emplace_back();
    } else {
      strings.back() += letter;
      escaped = false;
    }
  }
  strings.pop_back();  // It was begun by the end of the last.
  return strings;
}

}  // namespace skein::record
