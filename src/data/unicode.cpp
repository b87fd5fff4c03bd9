#include "data/unicode.h"

#include <utf8proc.h>

#include <array>
#include <cstdlib>
#include <memory>

namespace skein {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

}  // namespace

size_t utf8_length(std::string_view text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(bytes_of(text), std::ssize(text), &code);
  return length > 0 ? static_cast<size_t>(length) : 0;
}

std::string utf8_of(char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const utf8proc_ssize_t length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  return {bytes.begin(), bytes.begin() + length};
}

// Not Unicode's full case folding, which would make one word of "Maße" and "Masse".
std::string lower_case(std::string_view text) {
  const auto small = [](utf8proc_int32_t code, void* /*data*/) { return utf8proc_tolower(code); };
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map_custom(bytes_of(text), std::ssize(text), &mapped, UTF8PROC_STABLE, small, nullptr);
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  if (length < 0) return std::string(text);
  return {mapped, mapped + length};
}

}  // namespace skein
