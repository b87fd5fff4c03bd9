#include "protocol/csv_tables.h"

#include <fmt/core.h>

#include "protocol/cell_centre.h"
#include "protocol/field_parts.h"

namespace skein::protocol {
namespace {

constexpr std::string_view kAxes = "xyz";

// Cells have no field for their position, so their centres are written in its place.
int centre_axes(const Schema& schema, const KindInfo& kind) {
  return kind.role == Role::cells && kind.position < 0 ? schema.spaces.at(kind.space).dimensions : 0;
}

void write_ref(CsvWriter& csv, int64_t id) {
  constexpr int64_t kNobody = 0;
  if (id == kNobody) {
    csv.blank();
  } else {
    csv.integer(id);
  }
}

void write_value(CsvWriter& csv, const FieldInfo& field, const FieldValues& values, double number) {
  switch (field.element) {
    case Element::boolean: csv.boolean(number != 0); break;
    case Element::string: csv.string(values.strings.at(static_cast<size_t>(number))); break;
    case Element::enumeration: csv.string(field.names.at(static_cast<size_t>(number))); break;
    case Element::ref: write_ref(csv, static_cast<int64_t>(number)); break;
    default: csv.number(number);
  }
}

}  // namespace

void request_kind(FrameRequest& request, const Schema& schema, int kind) {
  const auto fields = static_cast<int>(schema.kinds.at(kind).fields.size());
  constexpr int kIds = -1;
  request.fields.push_back({kind, kIds});
  for (int field = 0; field < fields; ++field) request.fields.push_back({kind, field});
}

void write_column_names(CsvWriter& csv, const Schema& schema, int kind) {
  const KindInfo& info = schema.kinds.at(kind);
  if (info.role != Role::log) csv.text("id");
  for (int axis = 0; axis < centre_axes(schema, info); ++axis) csv.text(fmt::format("pos.{}", kAxes[axis]));
  for (const FieldInfo& field : info.fields) {
    for (const std::string& name : number_names(field)) csv.text(name);
  }
}

void write_cells(CsvWriter& csv, const Frame& frame, int kind, size_t row) {
  const KindInfo& info = frame.schema->kinds.at(kind);
  const KindFrame& table = frame.kinds.at(kind);
  if (info.role != Role::log) {
    csv.integer(static_cast<int64_t>(table.ids->at(row)));
    for (int axis = 0; axis < centre_axes(*frame.schema, info); ++axis)
      csv.number(cell_centre(*frame.schema, info, row)[axis]);
  }
  for (size_t index = 0; index < info.fields.size(); ++index) {
    const FieldInfo& field = info.fields[index];
    const FieldValues& values = *table.fields.at(index);
    const auto width = static_cast<size_t>(field.width());
    const size_t used = numbers_in_use(frame, kind, index, row);
    for (size_t at = 0; at < used; ++at) write_value(csv, field, values, values.numbers.at(row * width + at));
    for (size_t at = used; at < width; ++at) csv.blank();
  }
}

void write_metric_names(CsvWriter& csv, const Schema& schema) {
  csv.text("tick");
  for (const std::string& name : schema.metrics) csv.text(name);
  csv.end_row();
}

void write_metrics(CsvWriter& csv, const Frame& frame) {
  csv.integer(frame.tick);
  for (const std::optional<double>& value : frame.metrics) csv.number(value);
  csv.end_row();
}

}  // namespace skein::protocol
