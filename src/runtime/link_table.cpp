#include "runtime/link_table.h"

#include <limits>

namespace skein::runtime {

double number_at(const world::Field& field, size_t row) {
  const double raw = field.columns[0].get(row);
  return field.info.element == protocol::Element::q16 ? raw / world::kFixedPointOne : raw;
}

bool is_cost(double number, double most) {
  return (number >= 0 && number <= most) || number == std::numeric_limits<double>::infinity();
}

LinkTable::LinkTable(world::World& world, LinkFields fields, double most_cost)
    : fields_(fields), nodes_(*world.kinds[fields.from.info.target]), most_cost_(most_cost) {
  links_.both_ways = fields.both_ways;
}

// Births and deaths raise a version only as their rule ends. Until then they show in the turnover, which only rises.
uint64_t LinkTable::refresh() {
  const world::Kind& kind = fields_.from.kind;
  const uint64_t versions = fields_.from.version + fields_.to.version +
                            (fields_.cost != nullptr ? fields_.cost->version : 0) + kind.layout_version +
                            kind.members_version + nodes_.members_version;
  const int64_t turnover = int64_t{kind.count()} + kind.state.dying + nodes_.state.dying;
  const auto is_fresh = [&] { return versions_ == versions && turnover_ == turnover; };
  if (is_fresh()) return generation_;

  const std::scoped_lock lock(reading_);
  if (!is_fresh()) {
    read();
    versions_ = versions;
    turnover_ = turnover;
  }
  return generation_;
}

void LinkTable::read() {
  world::Kind& kind = fields_.from.kind;
  kind.index_slots();
  const bool nodes_are_dying = nodes_.state.dying > 0;
  if (nodes_are_dying) nodes_.index_slots();
  const auto is_node = [&](int32_t slot) {
    return slot != world::kNoSlot && !(nodes_are_dying && nodes_.is_dead(nodes_.row_of(slot)));
  };

  std::vector<space::Link> list;
  list.reserve(kind.count());
  slots_.reserve(kind.count());  // Nothing after this can throw.
  slots_.clear();
  bad_slot_ = world::kNoSlot;
  for (int32_t rank = 0; rank < kind.count(); ++rank) {
    const int32_t row = kind.row_by_id(rank);
    const int32_t from = fields_.from.columns[0].as<int32_t>()[row];
    const int32_t to = fields_.to.columns[0].as<int32_t>()[row];
    if (kind.is_dead(row) || !is_node(from) || !is_node(to)) continue;
    const double cost = fields_.cost != nullptr ? number_at(*fields_.cost, row) : 1;
    if (is_cost(cost, most_cost_)) {
      list.push_back({from, to, cost});
      slots_.push_back(kind.slot_of(row));
    } else if (bad_slot_ == world::kNoSlot) {
      bad_slot_ = kind.slot_of(row);
    }
  }
  if (list == links_.list) return;
  links_.list = std::move(list);
  ++generation_;
}

}  // namespace skein::runtime
