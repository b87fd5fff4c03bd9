#include "engine/access_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/field_parts.h"

namespace skein::engine {
namespace {

using script::RuleInfo;

constexpr int kOnlyListed = 0;  // In place of a touch's bit, for a field that a list names.

// Setup comes first, then the tick's modules, then the metrics.
auto order_of(const RuleInfo& rule) {
  return std::tuple(rule.role == RuleInfo::Role::metric, !rule.in_setup, rule.index);
}

const RuleInfo::Entry* entry_in(const RuleInfo::List& list, int resource) {
  if (!list) return nullptr;
  const auto found = std::ranges::find(*list, resource, &RuleInfo::Entry::resource);
  return found == list->end() ? nullptr : &*found;
}

}  // namespace

AccessCheck::AccessCheck(const world::World& world, const RuleInfo& rule, std::span<const RuleInfo> rules)
    : world_(world), rule_(rule) {
  for (const RuleInfo& other : rules) {
    for (const int resource : other.creates)
      if (order_of(other) > order_of(rule)) created_later_[resource] = other.title();
  }
  for (const RuleInfo::List* list : {&rule.reads, &rule.writes, &rule.modifies}) {
    if (!*list) continue;
    for (const RuleInfo::Entry& entry : **list) check(entry.resource, kOnlyListed, rule.place);
  }
}

void AccessCheck::check(int resource, int bit, const Place& place) const {
  if (world_.field_of(resource) == nullptr) return;
  if (protocol::is_list_length(world_.field_of(resource)->info)) ++resource;  // It counts as its list.
  const auto refuse = [&](std::string_view verb, const std::string& objection) {
    throw Fault(fmt::format("{} {} {}{}", rule_.title(), verb, world_.name_of(resource), objection), place);
  };
  const auto creator = created_later_.find(resource);
  if (creator != created_later_.end())
    refuse("uses", fmt::format(" before {} creates it\nPut that module first.", creator->second));
  if (bit == kOnlyListed || std::ranges::count(rule_.creates, resource) > 0) return;

  const RuleInfo::Entry* read = entry_in(rule_.reads, resource);
  const RuleInfo::Entry* written = entry_in(rule_.writes, resource);
  const bool writing = (bit & runtime::kChangesField) != 0;
  const RuleInfo::Entry* entry = entry_in(rule_.modifies, resource);
  if (entry == nullptr) entry = writing ? written : read;

  if (entry != nullptr) {
    const bool own = (bit & (runtime::kReadOwn | runtime::kWriteOwn)) != 0;
    if (entry->per_element && !own)
      refuse(writing ? "writes" : "reads", " of other agents, but lists it as per_element");
  } else if (writing) {
    const bool writes_are_listed = rule_.writes || rule_.modifies || read != nullptr;
    if (writes_are_listed) refuse("writes", ", which is in neither its 'writes' nor its 'modifies'");
  } else if (rule_.reads) {
    refuse("reads", ", which is in neither its 'reads' nor its 'modifies'");
  }
}

void AccessCheck::check(const lower::Lowered& lowered) const {
  for (const auto& [resource, touch] : lowered.touched)
    for (const auto& [bit, place] : touch.places) check(resource, bit, place);
}

void AccessCheck::check(std::span<const Touch> touches) const {
  for (const Touch& touch : touches) {
    // An agent may have read only what it had just written.
    const int bits = (touch.bits & runtime::kWriteOwn) != 0 ? touch.bits & ~runtime::kReadOwn : touch.bits;
    for (int bit = 1; bit <= bits; bit *= 2)
      if ((bits & bit) != 0) check(touch.resource, bit, rule_.place);
  }
}

}  // namespace skein::engine
