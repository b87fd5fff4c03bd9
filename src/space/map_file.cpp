#include "space/map_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/fault.h"
#include "data/text_file.h"
#include "data/unicode.h"
#include "space/map_image.h"

namespace skein::space {
namespace {

constexpr std::string_view kBlanks = " \t\n";
constexpr std::string_view kOpenLetters = ".GS";
constexpr std::string_view kWallLetters = "@OTW";
constexpr std::string_view kHeaderHint =
    "A map is a PNG image, or text that begins with the lines 'type octile', 'height H', 'width W' and 'map'.";

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

std::string_view without_trailing_blanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// Short, and safe to print whatever the file holds.
std::string quoted(std::string_view text) {
  constexpr size_t kLongest = 30;
  std::string out = "'";
  for (const char letter : text.substr(0, kLongest)) {
    if (letter >= ' ' && letter <= '~') {
      out += letter;
    } else {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    }
  }
  if (text.size() > kLongest) out += "...";
  return out + "'";
}

class TextReader {
 public:
  TextReader(std::string name, std::string_view text) : place_{std::move(name)}, rest_(without_trailing_blanks(text)) {}

  MapFile read() && {
    read_header();
    for (int row = 0; row < map_.height; ++row) read_row(row);
    while (!rest_.empty()) {
      const std::string_view line = next_line();
      if (!line.empty()) refuse(fmt::format("the map has more rows than its height of {}", map_.height));
    }
    return std::move(map_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { throw Fault(cause, place_); }

  std::string_view next_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    ++place_.line;
    return without_trailing_blanks(line);
  }

  void read_header() {
    for (;;) {
      const bool ended = rest_.empty();
      const std::string_view line = without_leading_blanks(next_line());
      if (ended) refuse(fmt::format("the map is cut off before its first row\n{}", kHeaderHint));

      const size_t key_end = std::min(line.find_first_of(kBlanks), line.size());
      const std::string key = lower_case(line.substr(0, key_end));
      const std::string_view value = without_leading_blanks(line.substr(key_end));
      if (key == "map" && value.empty()) break;
      if (key == "height") {
        read_side(key, value, map_.height);
      } else if (key == "width") {
        read_side(key, value, map_.width);
      } else if (!line.empty() && (key != "type" || lower_case(value) != "octile")) {
        refuse(fmt::format("{} does not belong in a map's header\n{}", quoted(line), kHeaderHint));
      }
    }
    if (map_.width == 0 || map_.height == 0) {
      refuse(fmt::format("the header gives no {}\n{}", map_.height == 0 ? "height" : "width", kHeaderHint));
    }
  }

  void read_side(const std::string& key, std::string_view value, int& side) const {
    if (side != 0) refuse(fmt::format("the header gives the {} twice", key));
    const auto [end, error] = std::from_chars(value.begin(), value.end(), side);
    if (error != std::errc() || end != value.end() || side < 1 || side > kLongestMapSide) {
      refuse(fmt::format("the {} must be a whole number from 1 to {}, not {}", key, kLongestMapSide, quoted(value)));
    }
  }

  void read_row(int row) {
    const bool ended = rest_.empty();
    const std::string_view line = next_line();
    if (ended) refuse(fmt::format("the map is cut off after {} of its {} rows", row, map_.height));
    for (size_t column = 0; column < line.size(); ++column) {
      const bool open = kOpenLetters.find(line[column]) != std::string_view::npos;
      if (!open && kWallLetters.find(line[column]) == std::string_view::npos) {
        refuse(fmt::format("unknown letter {} in column {}\nOpen ground is one of '{}', and a wall is one of '{}'.",
                           quoted(line.substr(column, 1)), column + 1, kOpenLetters, kWallLetters));
      }
      map_.blocked.push_back(open ? 0 : 1);
    }
    if (std::cmp_not_equal(line.size(), map_.width)) {
      const bool cut_off = rest_.empty() && std::cmp_less(line.size(), map_.width);
      refuse(fmt::format("{}this row has {} letters, but the width is {}", cut_off ? "the map is cut off: " : "",
                         line.size(), map_.width));
    }
  }

  Place place_;
  std::string_view rest_;
  MapFile map_;
};

}  // namespace

MapFile read_map(const std::string& name, std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return read_map_image(name, bytes);
  if (lower_case(name).ends_with(".png")) throw Fault("this is not a PNG image\nExport it again as PNG.", {name});
  return TextReader(name, decode_text(bytes, name)).read();
}

}  // namespace skein::space
