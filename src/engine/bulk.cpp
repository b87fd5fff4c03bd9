#include "engine/bulk.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/unknown_name.h"
#include "engine/columns.h"
#include "engine/commit.h"
#include "engine/minds.h"
#include "engine/simulation_state.h"
#include "protocol/field_parts.h"

namespace skein::engine {
namespace {

using Verb = BulkChange::Verb;

int field_named(const world::Kind& kind, const std::string& name) {
  std::vector<std::string> names;
  for (const world::Field& field : kind.fields) {
    if (field.info.name == name) return int(names.size());
    names.push_back(field.info.name);
  }
  const bool is_fixed = name == "id" || (name == "pos" && kind.info.role == protocol::Role::cells);
  if (is_fixed) throw Fault(fmt::format("the {} of a {} cannot be set", name, kind.info.name));
  throw unknown_name(kind.info.name, "field", name, names);
}

world::ColumnValues values_of(const BulkChange::Array& array) {
  world::ColumnValues values{.numbers = array.numbers};
  if (array.labels) values.labels = *array.labels;
  return values;
}

// By field, which puts a list's length before its items.
std::map<int, const BulkChange::Array*> fields_of_newborn(const world::Kind& kind, const BulkChange& change) {
  std::map<int, const BulkChange::Array*> given;
  for (const BulkChange::Array& array : change.arrays) {
    const bool is_new = given.emplace(field_named(kind, array.field), &array).second;
    if (!is_new) throw Fault(fmt::format("field '{}' is given twice", array.field));
  }
  if (kind.position() != nullptr && !given.contains(kind.info.position))
    throw Fault(fmt::format("a new {} needs its position, '{}'", kind.info.name, kind.position()->info.name));
  for (const auto& [field, array] : given) {
    const bool is_list = field > 0 && protocol::is_list_length(kind.fields[field - 1].info);
    if (is_list && !given.contains(field - 1))
      throw Fault(fmt::format("field '{0}' is a list, so '{0}.length' must be given with it", array->field));
  }
  return given;
}

void fill_with_default(world::Field& field, int32_t first_row) {
  for (const world::Column& column : field.columns) {
    const size_t stride = column.stride;
    column.visit([&]<class T>(T* data) {
      std::fill(data + first_row * stride, data + field.kind.count() * stride, T(column.initial));
    });
  }
}

void check_members_can_change(const world::Kind& kind, std::string_view verb) {
  if (kind.info.role == protocol::Role::agents) return;
  throw Fault(fmt::format("the members of '{}' are fixed, so none can {}", kind.info.name, verb));
}

}  // namespace

int kind_named(const protocol::Schema& schema, const std::string& name) {
  std::vector<std::string> names;
  for (int kind = 0; kind < std::ssize(schema.kinds); ++kind) {
    const protocol::KindInfo& info = schema.kinds[kind];
    const bool is_log = info.role == protocol::Role::log;
    if (info.name == name && is_log) throw Fault(fmt::format("'{}' is a log, which only the model adds to", name));
    if (info.name == name) return kind;
    if (!is_log) names.push_back(info.name);
  }
  throw unknown_name("the model", "kind", name, names);
}

int64_t Bulk::begin(const BulkChange& change) {
  if (state_.failure) throw Fault(*state_.failure);
  world::Kind& kind = *state_.context.world().kinds[kind_named(*state_.schema, change.kind)];
  if (change.verb != Verb::set_column) state_.context.bring_all_home();
  if (change.verb == Verb::spawn) return state_.threads.run([&] { return spawn(kind, change); });
  if (change.verb == Verb::kill) {
    kill(kind, change.ids.value_or(std::span<const int64_t>()));
    return 0;
  }

  if (change.arrays.size() != 1) throw Fault("one column is set at a time");
  world::ColumnValues values = values_of(change.arrays.front());
  values.ids = change.ids;
  Columns(simulation_).write(kind.index, field_named(kind, change.arrays.front().field), values);
  return 0;
}

// Values are checked against the rows that they are for, so the agents are made first. If any value is wrong they are
// taken out again, which leaves only free slots, and nothing that a model can see depends on those.
int64_t Bulk::spawn(world::Kind& kind, const BulkChange& change) {
  check_members_can_change(kind, "be born");
  const world::Kind::Growth growth = kind.make_room(double(change.births));
  if (growth == world::Kind::Growth::past_limit)
    throw Fault(fmt::format("kind '{}' can have at most {} agents", kind.info.name, world::kMaxAgents));
  if (growth == world::Kind::Growth::out_of_memory) throw std::bad_alloc();

  const double first_id = kind.next_id;
  kind.index_slots();
  const int32_t first_row = kind.append_unfilled(int32_t(change.births));
  try {
    fill_newborn(kind, first_row, change);
  } catch (const std::exception&) {
    for (int32_t row = first_row; row < kind.count(); ++row) kind.kill(row);
    state_.context.world().settle(kind);
    kind.next_id = first_id;
    kind.settled_next_id = first_id;
    throw;
  }
  touches_.push_back({kind.resource, runtime::kBirth});
  return int64_t(first_id);
}

void Bulk::fill_newborn(world::Kind& kind, int32_t first_row, const BulkChange& change) {
  const std::map<int, const BulkChange::Array*> given = fields_of_newborn(kind, change);
  std::vector<world::ColumnWrite> writes;
  for (const auto& [field, array] : given) {
    world::ColumnValues values = values_of(*array);
    values.skipped = first_row;
    try {
      writes.push_back(Columns(simulation_).prepare_write(kind.index, field, values));
    } catch (Fault& fault) {
      // It names an agent who will now never be born.
      if (fault.agent.empty()) throw;
      const int64_t id = std::stoll(fault.agent.substr(kind.info.name.size() + 1));
      throw Fault(fmt::format("in row {} of the newborn, from 0: {}", id - int64_t(kind.id(first_row)), fault.cause));
    }
  }

  for (int field = 0; field < std::ssize(kind.fields); ++field) {
    if (!given.contains(field)) fill_with_default(kind.fields[field], first_row);
  }
  for (const world::ColumnWrite& write : writes) write.apply();
}

void Bulk::kill(world::Kind& kind, std::span<const int64_t> ids) {
  check_members_can_change(kind, "die");
  kind.index_slots();
  std::vector<int32_t> rows;
  rows.reserve(ids.size());
  for (const int64_t id : ids) rows.push_back(world::row_of_living(kind, id));

  for (const int32_t row : rows) kind.kill(row);
  touches_.push_back({kind.resource, runtime::kDeath});
}

void Bulk::end() {
  if (touches_.empty()) return;
  Context& context = state_.context;
  state_.advance([&] {
    const Outcome outcome{.touches = touches_};
    if (concerns_minds(context, touches_)) context.minds->tell({&outcome, 1});
    publish(context, touches_);
  });
}

}  // namespace skein::engine
