#include "run/tables.h"

#include <fmt/format.h>

namespace skein::run {
namespace {

struct Sort {
  bool is_log;
  std::string_view noun;
  std::string_view option;
  std::string_view others_option;
};

int find_table(const protocol::Schema& schema, const std::string& name, const Sort& sort) {
  std::vector<std::string> known;
  for (int kind = 0; kind < std::ssize(schema.kinds); ++kind) {
    const protocol::KindInfo& info = schema.kinds[kind];
    const bool suits = (info.role == protocol::Role::log) == sort.is_log;
    if (suits && info.name == name) return kind;
    if (info.name == name) throw Fault(fmt::format("'{}' is written by {}", name, sort.others_option));
    if (suits && info.role != protocol::Role::globals) known.push_back(info.name);
  }
  const std::string list =
      known.empty() ? "It has none." : fmt::format("Its {}s: {}.", sort.noun, fmt::join(known, ", "));
  throw Fault(fmt::format("{}: the model has no {} '{}'\n{}", sort.option, sort.noun, name, list));
}

}  // namespace

int find_kind(const protocol::Schema& schema, const std::string& name) {
  return find_table(schema, name, {.is_log = false, .noun = "kind", .option = "--dump", .others_option = "--log"});
}

int find_log(const protocol::Schema& schema, const std::string& name) {
  return find_table(schema, name, {.is_log = true, .noun = "log", .option = "--log", .others_option = "--dump"});
}

}  // namespace skein::run
