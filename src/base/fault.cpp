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

// Swapping two letters counts as one slip.
size_t slips_between(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1), last(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

const char* Fault::what() const noexcept {
  const size_t headline = std::min(cause.find('\n'), cause.size());
  report_ = place.file;
  if (place.line > 0) report_ += fmt::format(":{}", place.line);
  report_ += fmt::format("{}error: {}", report_.empty() ? "" : ": ", cause.substr(0, headline));
  if (!source_line.empty()) report_ += fmt::format("\n  {} | {}", place.line, source_line);
  std::string running = rule.empty() ? "" : "in " + rule;
  if (tick >= 0) running += fmt::format("{}tick {}", running.empty() ? "at " : ", ", tick);
  if (!agent.empty()) running += fmt::format("{}agent {}", running.empty() ? "" : ", ", agent);
  report_ += indented(running) + indented(cause.substr(std::min(headline + 1, cause.size()))) + indented(traceback);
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
