#include "engine/warnings.h"

#include <fmt/core.h>

namespace skein::engine {
namespace {

// As in a fault's report, the lines after the first are indented.
std::string text_of(const Place& place, std::string_view cause) {
  std::string text = place.line > 0 ? fmt::format("{}:{}: warning: ", place.file, place.line) : "warning: ";
  for (const char letter : cause) {
    text += letter;
    if (letter == '\n') text += "  ";
  }
  return text;
}

}  // namespace

void Warnings::add(const Place& place, std::string_view cause) {
  if (!sink_) return;
  const std::string text = text_of(place, cause);
  const std::scoped_lock lock(mutex_);
  const bool is_new = given_.insert(text).second;
  if (is_new) sink_(text);
}

}  // namespace skein::engine
