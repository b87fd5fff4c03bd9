#include "base/fault.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <locale>
#include <numeric>
#include <vector>

namespace skein {
namespace {

std::string indented(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    out += fmt::format("\n  {}", text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return out;
}

// The fewest letters to add, drop, change or swap with a neighbour, to turn `a` into `b`.
// `row[j]` is the answer for the first i letters of `a` and the first j of `b`. It follows from the two rows before it.
size_t slips_between(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::vector<size_t> one_back(row.size());
  std::vector<size_t> two_back(row.size());
  std::iota(row.begin(), row.end(), 0);

  for (size_t i = 1; i <= a.size(); ++i) {
    two_back.swap(one_back);
    one_back.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t by_dropping = one_back[j] + 1;
      const size_t by_adding = row[j - 1] + 1;
      const size_t by_changing = one_back[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({by_dropping, by_adding, by_changing});

      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_back[j - 2] + 1);
    }
  }
  return row.back();
}

// A name as it is compared: in small letters, and without the dashes of a flag.
std::string comparable(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('-'), name.size()));
  std::string small(name);
  std::use_facet<std::ctype<char>>(std::locale::classic()).tolower(small.data(), small.data() + small.size());
  return small;
}

constexpr size_t kMostSlips = 2;
constexpr size_t kLettersPerSlip = 3;
constexpr size_t kFar = SIZE_MAX;

// "vel" for "velocity".
bool abbreviates(std::string_view part, std::string_view whole) {
  if (part.size() < kLettersPerSlip || !whole.starts_with(part)) return false;
  return std::isalpha(whole[part.size()], std::locale::classic());
}

// The number of slips, if they leave most of the name as it was. An abbreviation comes after those, and all else is
// far.
size_t distance_between(std::string_view a, std::string_view b) {
  const std::string_view shorter = a.size() < b.size() ? a : b;
  const std::string_view longer = a.size() < b.size() ? b : a;
  const size_t allowed = std::min(longer.size() / kLettersPerSlip, kMostSlips);
  if (longer.size() - shorter.size() <= allowed) {
    const size_t slips = slips_between(a, b);
    if (slips <= allowed) return slips;
  }
  return abbreviates(shorter, longer) ? kMostSlips + 1 : kFar;
}

// "in module 'fly', tick 2, agent bird/7", or as much of that as is known.
std::string what_was_running(const Fault& fault) {
  std::string text;
  if (!fault.rule.empty()) text = "in " + fault.rule;
  if (fault.tick >= 0) {
    text += text.empty() ? "at " : ", ";
    text += fmt::format("tick {}", fault.tick);
  }
  if (!fault.agent.empty()) {
    if (!text.empty()) text += ", ";
    text += "agent " + fault.agent;
  }
  return text;
}

}  // namespace

const char* Fault::what() const noexcept {
  const size_t headline_end = std::min(cause.find('\n'), cause.size());
  const std::string headline = cause.substr(0, headline_end);
  const std::string way_out = cause.substr(std::min(headline_end + 1, cause.size()));

  report_ = place.file;
  if (place.line > 0) report_ += fmt::format(":{}", place.line);
  if (!report_.empty()) report_ += ": ";
  report_ += "error: " + headline;

  if (!source_line.empty()) report_ += fmt::format("\n  {} | {}", place.line, source_line);
  report_ += indented(what_was_running(*this));
  report_ += indented(way_out);
  report_ += indented(traceback);
  return report_.c_str();
}

std::string number_text(double value) { return std::isnan(value) ? "nan" : fmt::format("{}", value); }

std::string nearest_name(std::string_view wanted, std::span<const std::string> names) {
  constexpr size_t kLongest = 200;
  const bool spelled_rightly = std::ranges::find(names, wanted) != names.end();
  if (spelled_rightly || wanted.size() > kLongest) return "";

  const std::string sought = comparable(wanted);
  std::string nearest;
  size_t least = kFar;
  for (const std::string& name : names) {
    const size_t distance = distance_between(sought, comparable(name));
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

}  // namespace skein
