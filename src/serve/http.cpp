#include "serve/http.h"

#include <algorithm>
#include <charconv>

#include "serve/messages.h"

namespace skein::serve {

Response refusal(int status, std::string_view reason) { return {.status = status, .body = error_json(reason)}; }

std::string percent_decoded(std::string_view text) {
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      out += text[at];
      continue;
    }
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    const char* const end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
    if (end - digits.data() != 2 || byte == 0) throw Fault("the address has a bad % escape");
    out += static_cast<char>(byte);
    at += 2;
  }
  return out;
}

}  // namespace skein::serve
