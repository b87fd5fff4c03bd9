#include "live/edits.h"

#include <fmt/core.h>

#include <algorithm>

namespace skein::live {

bool is_only_of_view(const Production& running, const Production& edited, const Files& now) {
  const Files& before = running.simulation().files();
  const auto means_the_same = [](const Files::value_type& file, const Files& others) {
    const auto other = others.find(file.first);
    if (other == others.end()) return false;
    return other->second == file.second ||
           (file.first.ends_with(".lua") && differ_only_in_view(file.second, other->second));
  };
  return std::ranges::all_of(before, [&](const auto& file) { return means_the_same(file, now); }) &&
         std::ranges::all_of(edited.simulation().files(),
                             [&](const auto& file) { return means_the_same(file, before); });
}

void check_same_spaces(const Production& running, const Production& edited) {
  const protocol::Schema& before = *running.edition->schema;
  const protocol::Schema& after = *edited.edition->schema;
  for (const protocol::KindInfo& kind : after.kinds) {
    const auto was = std::ranges::find(before.kinds, kind.name, &protocol::KindInfo::name);
    if (was == before.kinds.end() || was->space < 0 || kind.space < 0) continue;
    const protocol::SpaceInfo& old_space = before.spaces[was->space];
    const protocol::SpaceInfo& space = after.spaces[kind.space];
    if (old_space.size != space.size || old_space.origin != space.origin)
      throw Fault(fmt::format("the world cannot be kept: the space of '{}' has another size or origin", kind.name));
  }
}

std::string what_needs_restart(const Production& running, const Production& edited, const Files& now) {
  const std::vector<protocol::ParamInfo>& old_params = running.edition->schema->params;
  for (const protocol::ParamInfo& param : edited.edition->schema->params) {
    const auto was = std::ranges::find(old_params, param.name, &protocol::ParamInfo::name);
    const bool is_read_early =
        param.read_while_loading || edited.edition->notes.read_by_setup_alone.contains(param.name);
    if (is_read_early && was != old_params.end() && was->initial != param.initial)
      return fmt::format("'{}' has changed, and is read as a run starts.", param.name);
  }

  const Files& before = running.simulation().files();
  for (const auto& [name, bytes] : now) {
    if (!name.ends_with(".lua") && before.at(name) != bytes)
      return fmt::format("{} has changed, and what was made from it has not.", name);
  }
  return setup_text(before) != setup_text(now) ? "Setup has changed, and has not been run again." : "";
}

}  // namespace skein::live
