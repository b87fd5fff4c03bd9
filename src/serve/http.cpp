#include "serve/http.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <locale>

#include "serve/messages.h"

namespace skein::serve {

Response refusal(int status, std::string_view reason) { return {.status = status, .body = error_json(reason)}; }

std::string lower_case(const std::string& text) {
  return boost::algorithm::to_lower_copy(text, std::locale::classic());
}

std::string percent_decoded(std::string_view text) {
  constexpr int kDigits = 2;
  constexpr int kHexadecimal = 16;
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      out += text[at];
      continue;
    }
    const std::string_view digits = text.substr(at + 1, kDigits);
    unsigned char byte = 0;
    const char* const end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, kHexadecimal).ptr;
    if (end - digits.data() != kDigits || byte == 0) throw Fault("the address has a bad % escape");
    out += static_cast<char>(byte);
    at += kDigits;
  }
  return out;
}

}  // namespace skein::serve
