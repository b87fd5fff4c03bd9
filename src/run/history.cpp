#include "run/history.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace skein::run {
namespace {

using protocol::FieldInfo;
using protocol::KindInfo;

bool is_log(const KindInfo& kind) { return kind.role == protocol::Role::log; }

// Where a field's numbers start in a row.
size_t offset_of(const KindInfo& log, size_t field) {
  size_t offset = 1;  // After the tick.
  for (size_t before = 0; before < field; ++before) offset += log.fields[before].width();
  return offset;
}

bool is_same_log(const KindInfo& a, const KindInfo& b) {
  const auto is_same_field = [](const FieldInfo& x, const FieldInfo& y) {
    return x.name == y.name && x.element == y.element && x.width() == y.width() && x.names == y.names;
  };
  return a.name == b.name && a.role == b.role && std::ranges::equal(a.fields, b.fields, is_same_field);
}

}  // namespace

History::History(std::shared_ptr<const protocol::Schema> schema, Keeps keeps)
    : schema_(std::move(schema)), keeps_(keeps), metrics_{Rows(1 + schema_->metrics.size())} {
  for (const KindInfo& kind : schema_->kinds) logs_.push_back({Rows(offset_of(kind, kind.fields.size()))});
}

bool History::wants_frames() const { return keeps_ == Keeps::all || std::ranges::any_of(schema_->kinds, is_log); }

void History::add(const protocol::Frame& frame) {
  if (keeps_ == Keeps::all) add_metrics(frame);
  add_logs(frame);
}

void History::add_logs(const protocol::Frame& frame) {
  for (int kind = 0; kind < std::ssize(logs_); ++kind) {
    if (is_log(schema_->kinds[kind])) add_rows(frame, kind);
  }
}

void History::add_metrics(const protocol::Frame& frame) {
  metrics_.rows.add([&](Rows::Segment& segment) {
    segment.numbers.push_back(static_cast<double>(frame.tick));
    for (const std::optional<double>& metric : frame.metrics) segment.numbers.push_back(metric.value_or(NAN));
  });
}

void History::add_rows(const protocol::Frame& frame, int log) {
  const protocol::KindFrame& from = frame.kinds[log];
  if (from.count == 0) return;
  Table& to = logs_[log];
  const size_t row_width = to.rows.width();
  const bool may_drop = keeps_ == Keeps::undrained && !to.is_asked_for;
  if (may_drop && to.rows.count() * row_width > kMostUnaskedNumbers) {
    to.dropped += to.rows.count();
    to.rows = Rows(row_width);
  }

  const KindInfo& info = schema_->kinds[log];
  const size_t count = from.count;
  to.rows.add([&](Rows::Segment& segment) {
    const size_t start = segment.numbers.size();
    segment.numbers.resize(start + (count * row_width), static_cast<double>(frame.tick));
    for (size_t field = 0; field < info.fields.size(); ++field) {
      const protocol::FieldValues& values = *from.fields.at(field);
      const auto width = static_cast<size_t>(info.fields[field].width());
      const auto strings_before = static_cast<double>(segment.strings.size());
      segment.strings.insert(segment.strings.end(), values.strings.begin(), values.strings.end());
      double* const first = &segment.numbers[start + offset_of(info, field)];
      for (size_t at = 0; at < count * width; ++at) {
        const double number = values.numbers[at];
        first[(at / width * row_width) + (at % width)] = values.strings.empty() ? number : number + strings_before;
      }
    }
  });
}

protocol::FieldValues History::ticks(int table) const { return slice(table, 0, 1, false); }

protocol::FieldValues History::column(int table, int index) const {
  if (table == kMetrics) return slice(table, 1 + index, 1, false);
  const KindInfo& log = schema_->kinds.at(table);
  const FieldInfo& field = log.fields.at(index);
  return slice(table, offset_of(log, index), field.width(), field.element == protocol::Element::string);
}

protocol::FieldValues History::slice(int index, size_t first, size_t width, bool are_strings) const {
  const Table& from = table(index);
  protocol::FieldValues values;
  values.numbers.reserve((from.rows.count() - from.hidden) * width);
  std::unordered_map<std::string, double> string_numbers;
  const auto renumber = [&](const std::string& text) {
    const auto [entry, is_new] = string_numbers.try_emplace(text, static_cast<double>(values.strings.size()));
    if (is_new) values.strings.push_back(text);
    return entry->second;
  };
  from.rows.for_each(from.hidden, [&](std::span<const double> row, const std::vector<std::string>& strings) {
    for (const double number : row.subspan(first, width)) {
      values.numbers.push_back(are_strings ? renumber(strings.at(static_cast<size_t>(number))) : number);
    }
  });
  return values;
}

History::Drained History::drain(int log) {
  Table& from = logs_.at(log);
  Drained drained{.rows = History(schema_, Keeps::all), .dropped = std::exchange(from.dropped, 0)};
  drained.rows.logs_[log] = {.rows = from.rows, .hidden = from.drained};

  if (keeps_ == Keeps::undrained) from.rows = Rows(from.rows.width());
  from.drained = from.rows.count();
  from.is_asked_for = true;
  return drained;
}

History History::carried_over_to(std::shared_ptr<const protocol::Schema> schema) const {
  History next(std::move(schema), keeps_);
  for (size_t kind = 0; kind < next.logs_.size(); ++kind) {
    const auto is_same = [&](const KindInfo& old) { return is_same_log(old, next.schema_->kinds[kind]); };
    const auto old = std::ranges::find_if(schema_->kinds, is_same);
    if (old != schema_->kinds.end()) next.logs_[kind] = logs_[old - schema_->kinds.begin()];
  }

  std::vector<size_t> places{0};  // Of each new column in an old row, or past its end.
  for (const std::string& name : next.schema_->metrics) {
    places.push_back(1 + (std::ranges::find(schema_->metrics, name) - schema_->metrics.begin()));
  }
  metrics_.rows.for_each(0, [&](std::span<const double> row, const std::vector<std::string>& /*none*/) {
    next.metrics_.rows.add([&](Rows::Segment& segment) {
      for (const size_t place : places) segment.numbers.push_back(place < row.size() ? row[place] : NAN);
    });
  });
  return next;
}

std::shared_ptr<const protocol::Frame> late_rows(const protocol::Frame& before, const protocol::Frame& after) {
  protocol::Frame late{.tick = after.tick + 1, .schema = after.schema};
  bool has_any = false;
  for (size_t kind = 0; kind < after.kinds.size(); ++kind) {
    protocol::KindFrame& rows = late.kinds.emplace_back();
    const KindInfo& info = after.schema->kinds[kind];
    const auto earlier = static_cast<ptrdiff_t>(before.kinds[kind].count);
    if (is_log(info)) rows.count = after.kinds[kind].count - earlier;
    if (rows.count == 0) continue;

    has_any = true;
    for (size_t field = 0; field < info.fields.size(); ++field) {
      protocol::FieldValues values = *after.kinds[kind].fields[field];
      values.numbers.erase(values.numbers.begin(), values.numbers.begin() + (earlier * info.fields[field].width()));
      rows.fields.push_back(std::make_shared<const protocol::FieldValues>(std::move(values)));
    }
  }
  return has_any ? std::make_shared<const protocol::Frame>(std::move(late)) : nullptr;
}

}  // namespace skein::run
