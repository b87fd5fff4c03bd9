#include "engine/access_check.h"

#include <fmt/core.h>

#include <algorithm>

namespace skein::engine {
namespace {

using script::RuleInfo;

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
  for (const RuleInfo::List* list : {&rule.reads, &rule.writes, &rule.modifies})
    for (const RuleInfo::Entry& entry : list->value_or(std::vector<RuleInfo::Entry>{}))
      check(entry.resource, 0, rule.place);
}

void AccessCheck::check(int resource, int bit, const Place& place) const {
  if (world_.field_of(resource) == nullptr) return;
  const auto refuse = [&](std::string_view verb, const std::string& objection) {
    throw Fault(fmt::format("{} {} {}{}", rule_.title(), verb, world_.name_of(resource), objection), place);
  };
  if (const auto creator = created_later_.find(resource); creator != created_later_.end())
    refuse("uses", fmt::format(" before {} creates it\nPut that module first.", creator->second));
  if (bit == 0 || std::ranges::count(rule_.creates, resource) > 0) return;

  const RuleInfo::Entry *read = entry_in(rule_.reads, resource), *written = entry_in(rule_.writes, resource),
                        *modified = entry_in(rule_.modifies, resource);
  const bool writing = (bit & runtime::kChangesField) != 0;
  const RuleInfo::Entry* entry = modified != nullptr ? modified : writing ? written : read;
  if (entry == nullptr && writing && (rule_.writes || rule_.modifies || read != nullptr))
    refuse("writes", ", which is in neither its 'writes' nor its 'modifies'");
  if (entry == nullptr && !writing && rule_.reads)
    refuse("reads", ", which is in neither its 'reads' nor its 'modifies'");
  if (entry != nullptr && entry->per_element && (bit & (runtime::kReadOwn | runtime::kWriteOwn)) == 0)
    refuse(writing ? "writes" : "reads", " of other agents, but lists it as per_element");
}

void AccessCheck::check(const ir::Lowered& lowered) const {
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
