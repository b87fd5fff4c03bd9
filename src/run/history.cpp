#include "run/history.h"

#include <cmath>

namespace skein::run {
namespace {

History::Table empty_table(size_t columns) {
  History::Table table;
  table.columns.resize(columns);
  table.string_numbers.resize(columns);
  return table;
}

void add_rows(History::Table& table, const protocol::KindInfo& log, const protocol::KindFrame& rows) {
  for (size_t field = 0; field < log.fields.size(); ++field) {
    const protocol::FieldValues& from = *rows.fields.at(field);
    protocol::FieldValues& to = table.columns[field];
    if (log.fields[field].element != protocol::Element::string) {
      to.numbers.insert(to.numbers.end(), from.numbers.begin(), from.numbers.end());
      continue;
    }
    for (const double number : from.numbers) {
      const std::string& text = from.strings.at(static_cast<size_t>(number));
      const auto [entry, is_new] = table.string_numbers[field].try_emplace(text, to.strings.size());
      if (is_new) to.strings.push_back(text);
      to.numbers.push_back(static_cast<double>(entry->second));
    }
  }
}

}  // namespace

History::History(const protocol::Schema& schema) : metrics_(empty_table(schema.metrics.size())) {
  for (const protocol::KindInfo& kind : schema.kinds) logs_.push_back(empty_table(kind.fields.size()));
}

void History::add(const protocol::Frame& frame) {
  const auto tick = static_cast<double>(frame.tick);
  metrics_.ticks.numbers.push_back(tick);
  for (size_t metric = 0; metric < frame.metrics.size(); ++metric) {
    metrics_.columns[metric].numbers.push_back(frame.metrics[metric].value_or(NAN));
  }
  for (size_t kind = 0; kind < logs_.size(); ++kind) {
    const protocol::KindInfo& info = frame.schema->kinds[kind];
    if (info.role != protocol::Role::log || frame.kinds[kind].count == 0) continue;
    std::vector<double>& ticks = logs_[kind].ticks.numbers;
    ticks.insert(ticks.end(), frame.kinds[kind].count, tick);
    add_rows(logs_[kind], info, frame.kinds[kind]);
  }
}

}  // namespace skein::run
