#include "engine/obstacles.h"

#include <fmt/core.h>

#include <array>
#include <set>

namespace skein::engine {
namespace {

struct Advice {
  std::string_view words;  // Of a reason.
  std::string_view form;
};

constexpr std::string_view kKeepInWorld = "What lasts from turn to turn can be a field, one of sk.globals, or a log.";
constexpr std::array kAdvice{
    Advice{"which lives outside the world", kKeepInWorld},
    Advice{"on a table that it did not make", kKeepInWorld},
    Advice{"it prints", "A metric or sk.log reports from compiled code."},
    Advice{"it calls itself", "A tail call compiles, and so does a loop over a list of what is left to do."},
    Advice{"it uses goto", "To go on to a loop's next turn, put the rest of its body in an if."},
    Advice{"it calls next", "A loop with pairs compiles."},
    Advice{"it builds a string", "For a key, a number compiles: x + y * width."},
    Advice{"on one line", "Give each a line of its own."},
    Advice{"cannot be told apart", "Give each a line of its own."},
    Advice{"it picks among too many", "What belongs to one agent can be a field of its kind."},
};

}  // namespace

std::string direct_form(const lower::NotCompiled& obstacle) {
  for (const Advice& advice : kAdvice)
    if (obstacle.reason.find(advice.words) != std::string::npos) return std::string(advice.form);
  return "";
}

std::string with_place(const lower::NotCompiled& obstacle) {
  return fmt::format("{} ({}:{})", obstacle.reason, obstacle.place.file, obstacle.place.line);
}

std::vector<std::string> further_lines(const lower::NotCompiled& first, std::span<const lower::NotCompiled> all) {
  std::vector<std::string> lines;
  std::set<std::string> forms_given{""};
  const auto advise = [&](const lower::NotCompiled& obstacle) {
    const auto [form, is_new] = forms_given.insert(direct_form(obstacle));
    if (is_new) lines.push_back(*form);
  };

  advise(first);
  for (const lower::NotCompiled& obstacle : all) {
    const bool is_first = obstacle.place.line == first.place.line && obstacle.place.file == first.place.file;
    if (is_first || obstacle.place.file.empty()) continue;
    lines.push_back("also, " + with_place(obstacle));
    advise(obstacle);
  }
  return lines;
}

}  // namespace skein::engine
