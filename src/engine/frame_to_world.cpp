// Nothing depends on rows or slots, so the ids, the next ids and the values are all that a world needs.
#include "engine/frame_to_world.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace skein::engine {
namespace {

using protocol::Element;
using protocol::FieldInfo;
using protocol::Frame;
using protocol::KindFrame;
using protocol::KindInfo;
using protocol::Role;

Fault misfit(const std::string& what) { return Fault(fmt::format("the saved run does not fit the model: {}", what)); }

Fault cannot_keep(const std::string& why) {
  return Fault(fmt::format("the world cannot be kept: {}\nStart the run again.", why));
}

template <class Info>
std::optional<size_t> index_of(const std::vector<Info>& infos, const std::string& name) {
  const auto found = std::ranges::find(infos, name, &Info::name);
  return found == infos.end() ? std::nullopt : std::optional<size_t>(found - infos.begin());
}

void check_shape(const protocol::Schema& ours, const protocol::Schema& theirs) {
  const auto same_field = [](const FieldInfo& a, const FieldInfo& b) {
    return std::tie(a.name, a.element, a.components, a.length, a.names, a.target) ==
           std::tie(b.name, b.element, b.components, b.length, b.names, b.target);
  };
  const auto same_kind = [&](const KindInfo& a, const KindInfo& b) {
    return a.name == b.name && a.role == b.role && std::ranges::equal(a.fields, b.fields, same_field);
  };
  if (!std::ranges::equal(ours.kinds, theirs.kinds, same_kind)) throw misfit("their kinds differ");
}

void fill_members(world::Kind& kind, const KindFrame& stored) {
  const std::vector<double>& ids = *stored.ids;
  const bool is_fixed = kind.info.role == Role::cells || kind.info.role == Role::globals;
  const bool ascends = std::ranges::adjacent_find(ids, std::not_fn(std::less<>())) == ids.end();
  const bool is_in_range = ids.empty() || (ids.front() >= 1 && ids.back() < double(stored.next_id));
  if (!ascends || !is_in_range || (is_fixed && std::ssize(ids) != kind.count()))
    throw misfit(fmt::format("the ids of '{}' are wrong", kind.info.name));
  if (is_fixed) return;

  if (kind.make_room(double(ids.size())) != world::Kind::Growth::fine) throw std::bad_alloc();
  for (const double id : ids) {
    kind.next_id = id;
    kind.append();
  }
  kind.next_id = double(stored.next_id);
  kind.settled_next_id = kind.next_id;
  ++kind.members_version;
  ++kind.layout_version;
}

bool is_whole_within(double number, double least, double most) {
  return number >= least && number <= most && number == std::floor(number);
}

// Turns the numbers of one field of a frame into what a column holds.
class Converter {
 public:
  Converter(world::World& world, const world::Field& field, const FieldInfo& stored,
            const protocol::FieldValues& values)
      : world_(world), field_(field), stored_(stored), values_(values) {}

  // Nothing if it does not fit.
  [[nodiscard]] std::optional<double> raw(double number, size_t component) const {
    const auto if_whole = [](double whole, double least, double most) {
      return is_whole_within(whole, least, most) ? std::optional(whole) : std::nullopt;
    };
    if (&field_ == field_.kind.position()) return coordinate(number, component);
    switch (field_.info.element) {
      case Element::f64:
      case Element::f32: return number;
      case Element::q16: return if_whole(std::floor(number * world::kFixedPointOne + 0.5), INT32_MIN, INT32_MAX);
      case Element::i32: return if_whole(number, INT32_MIN, INT32_MAX);
      case Element::u8: return if_whole(number, 0, UINT8_MAX);
      case Element::boolean: return if_whole(number, 0, 1);
      case Element::string:
      case Element::enumeration: return word(number);
      case Element::ref: return ref(number);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<double> coordinate(double number, size_t axis) const {
    const protocol::SpaceInfo& space = world_.spaces[field_.kind.info.space];
    const double least = space.origin.at(axis);
    const bool is_inside = number >= least && number < least + space.size.at(axis);
    return is_inside ? std::optional(number) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> word(double number) const {
    const std::vector<std::string>& words = stored_.element == Element::string ? values_.strings : stored_.names;
    if (!is_whole_within(number, 0, double(words.size()) - 1)) return std::nullopt;
    const std::string& text = words[size_t(number)];
    if (field_.info.element == Element::string) return world_.strings.intern(text);

    const std::vector<std::string>& names = field_.info.names;
    if (size_t(number) < names.size() && names[size_t(number)] == text) return number;
    const auto name = std::ranges::find(names, text);
    return name == names.end() ? std::nullopt : std::optional(double(name - names.begin()));
  }

  [[nodiscard]] std::optional<double> ref(double id) const {
    if (!field_.holds_slots()) return id;
    if (id == 0) return world::kNoSlot;
    world::Kind& target = *world_.kinds[field_.info.target];
    const int32_t slot = slot_by_id(target, id);
    return target.count() > 0 && target.id(target.row_of(slot)) == id ? std::optional<double>(slot) : std::nullopt;
  }

  world::World& world_;
  const world::Field& field_;
  const FieldInfo& stored_;
  const protocol::FieldValues& values_;
};

// Rows are still in the order of their ids. Gives the id of an agent whose value does not fit.
std::optional<double> fill_field(world::World& world, world::Field& field, const FieldInfo& stored,
                                 const protocol::FieldValues& values) {
  const Converter converter(world, field, stored, values);
  const auto items = size_t(std::max(stored.length, 1));
  auto number = values.numbers.begin();
  for (int32_t row = 0; row < field.kind.count(); ++row) {
    for (size_t item = 0; item < items; ++item) {
      for (size_t component = 0; component < field.columns.size(); ++component) {
        const std::optional<double> raw = converter.raw(*number, component);
        if (!raw) return field.kind.id(row);
        world::Column& column = field.columns[component];
        column.set(size_t(row) * column.stride + item, *raw);
        ++number;
      }
    }
  }
  ++field.version;
  return std::nullopt;
}

enum class Family : uint8_t { number, boolean, word, ref };

Family family_of(Element element) {
  if (element == Element::string || element == Element::enumeration) return Family::word;
  if (element == Element::boolean) return Family::boolean;
  return element == Element::ref ? Family::ref : Family::number;
}

// An array that is not nested may grow.
bool can_take(const FieldInfo& now, const protocol::Schema& schema, const FieldInfo& was, const protocol::Schema& old) {
  const bool has_room = now.length == was.length || (was.length > 0 && now.length > was.length);
  if (family_of(now.element) != family_of(was.element) || now.components != was.components) return false;
  if (!has_room || now.shape != was.shape) return false;
  return now.element != Element::ref || schema.kinds[now.target].name == old.kinds[was.target].name;
}

}  // namespace

int32_t slot_by_id(world::Kind& kind, double id) {
  kind.index_slots();
  const auto ranks = std::views::iota(0, kind.count());
  const auto id_of = [&](int32_t rank) { return kind.id(kind.row_by_id(rank)); };
  const auto rank = std::ranges::lower_bound(ranks, id, {}, id_of);
  return rank != ranks.end() && id_of(*rank) == id ? kind.slot_of(kind.row_by_id(*rank)) : 0;
}

// Refs need their targets to be there, so fields come after all members.
void fill_world(world::World& world, const protocol::Schema& schema, const Frame& frame) {
  check_shape(schema, *frame.schema);
  for (const auto& kind : world.kinds) fill_members(*kind, frame.kinds[kind->index]);
  for (const auto& kind : world.kinds) {
    for (size_t i = 0; i < kind->fields.size(); ++i) {
      world::Field& field = kind->fields[i];
      const bool fits = !fill_field(world, field, field.info, *frame.kinds[kind->index].fields[i]);
      if (!fits) throw misfit(fmt::format("a value of {} is out of range", world.name_of(field.resource)));
    }
  }
}

void carry_over_world(world::World& world, const protocol::Schema& schema, const Frame& frame,
                      const std::function<bool(const world::Field&)>& is_left_out) {
  const protocol::Schema& old = *frame.schema;
  std::vector<std::pair<world::Kind*, size_t>> kept;
  for (const auto& kind : world.kinds) {
    const KindInfo& info = schema.kinds[kind->index];
    const std::optional<size_t> index = index_of(old.kinds, info.name);
    if (!index) continue;
    const KindInfo& was = old.kinds[*index];
    if (was.role != info.role || was.squares != info.squares)
      throw cannot_keep(fmt::format("'{}' is now of another sort or size", info.name));
    const bool lacks_position = info.position >= 0 && !index_of(was.fields, info.fields[info.position].name);
    if (lacks_position && frame.kinds[*index].count > 0)
      throw cannot_keep(fmt::format("the agents of '{}' have no '{}' yet", info.name, info.fields[info.position].name));
    fill_members(*kind, frame.kinds[*index]);
    kept.emplace_back(kind.get(), *index);
  }

  for (const auto& [kind, index] : kept) {
    for (world::Field& field : kind->fields) {
      const std::optional<size_t> at = index_of(old.kinds[index].fields, field.info.name);
      if (!at || is_left_out(field) || kind->count() == 0) continue;
      const FieldInfo& was = old.kinds[index].fields[*at];
      const std::string name = world.name_of(field.resource);
      if (!can_take(field.info, schema, was, old)) throw cannot_keep(fmt::format("{} is now of another type", name));
      if (const std::optional<double> id = fill_field(world, field, was, *frame.kinds[index].fields[*at]))
        throw cannot_keep(fmt::format("{} can no longer hold the value of {}/{}", name, kind->info.name, *id));
    }
  }
}

}  // namespace skein::engine
