#include "base/fault.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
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
  const auto slips = [&](const std::string& name) { return slips_between(wanted.substr(0, kLongest), name); };
  const auto best = std::ranges::min_element(names, {}, slips);
  return best == names.end() ? "" : *best;
}

}  // namespace skein
