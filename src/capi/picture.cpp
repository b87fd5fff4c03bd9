#include "capi/picture.h"

#include <fmt/format.h>

#include <stdexcept>

#include "protocol/cell_centre.h"
#include "protocol/field_parts.h"
#include "protocol/type_name.h"

namespace skein::capi {
namespace {

using protocol::Element;
using Source = Offer::Source;

skein_column plain_column(const char* type, const std::vector<double>& numbers, int components = 1, int width = 1) {
  static constexpr double kNothing = 0;  // So that `values` is never null.
  return {.type = type,
          .values = numbers.empty() ? &kNothing : numbers.data(),
          .rows = numbers.size() / width,
          .components = static_cast<size_t>(components),
          .width = static_cast<size_t>(width)};
}

protocol::FieldValues centres(const protocol::Schema& schema, const protocol::KindInfo& cells, size_t count,
                              int dimensions) {
  protocol::FieldValues values;
  values.numbers.reserve(count * dimensions);
  for (size_t row = 0; row < count; ++row) {
    const auto centre = protocol::cell_centre(schema, cells, row);
    values.numbers.insert(values.numbers.end(), centre.begin(), centre.begin() + dimensions);
  }
  return values;
}

std::vector<size_t> shape_of(const protocol::Schema& schema, const Offer& offer) {
  if (offer.source != Source::field && offer.source != Source::log_field) return {};
  const std::vector<int> sides = protocol::sides_of(schema.kinds[offer.kind].fields[offer.index]);
  return {sides.begin(), sides.end()};
}

}  // namespace

protocol::FrameRequest Picture::request_for(const std::vector<Offer>& offers) {
  protocol::FrameRequest request;
  for (const Offer& offer : offers) {
    if (offer.source == Source::ids || offer.source == Source::field)
      request.fields.push_back({offer.kind, offer.index});
  }
  return request;
}

Picture::Picture(std::vector<Offer> offers, std::shared_ptr<const protocol::Frame> frame, const run::History& history)
    : offers_(std::move(offers)), frame_(std::move(frame)) {
  for (const Offer& offer : offers_) {
    skein_column column = describe(offer, history);
    column.name = offer.name.c_str();
    columns_.push_back(column);
    shapes_.push_back(shape_of(*frame_->schema, offer));
  }
}

const skein_column& Picture::column(const std::string& name) const {
  std::vector<std::string_view> names;
  for (const skein_column& column : columns_) {
    if (column.name == name) return column;
    names.emplace_back(column.name);
  }
  throw Fault(fmt::format("'{}' is not among the columns taken: {}", name, fmt::join(names, ", ")));
}

std::span<const size_t> Picture::shape(const std::string& name) const {
  return shapes_[&column(name) - columns_.data()];
}

skein_column Picture::describe(const Offer& offer, const run::History& history) {
  const protocol::Schema& schema = *frame_->schema;
  const auto field = [&]() -> const protocol::FieldInfo& { return schema.kinds[offer.kind].fields[offer.index]; };
  switch (offer.source) {
    case Source::ids: return plain_column("id", *frame_->kinds[offer.kind].ids);
    case Source::field: return field_column(field(), *frame_->kinds[offer.kind].fields[offer.index]);
    case Source::centres: return centres_column(offer.kind);
    case Source::log_ticks: return plain_column("id", keep(history.ticks(offer.kind)).numbers);
    case Source::log_field: return field_column(field(), keep(history.column(offer.kind, offer.index)));
    case Source::metric_ticks: return plain_column("id", keep(history.ticks(run::History::kMetrics)).numbers);
    case Source::metric: return plain_column("f64", keep(history.column(run::History::kMetrics, offer.index)).numbers);
    case Source::param: return param_column(frame_->params[offer.index]);
  }
  throw std::logic_error("a column from nowhere");
}

skein_column Picture::centres_column(int kind) {
  const protocol::KindInfo& cells = frame_->schema->kinds[kind];
  const int axes = frame_->schema->spaces[cells.space].dimensions;
  const protocol::FieldValues& values = keep(centres(*frame_->schema, cells, frame_->kinds[kind].count, axes));
  return plain_column("f64", values.numbers, axes, axes);
}

skein_column Picture::field_column(const protocol::FieldInfo& field, const protocol::FieldValues& values) {
  skein_column column =
      plain_column(protocol::type_name(field.element), values.numbers, field.components, field.width());
  std::vector<const char*>& labels = labels_.emplace_back();
  for (const std::string& label : field.element == Element::enumeration ? field.names : values.strings) {
    labels.push_back(label.c_str());
  }
  column.labels = labels.data();
  column.label_count = labels.size();
  return column;
}

skein_column Picture::param_column(const protocol::ParamValue& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    return plain_column("f64", keep({.numbers = {*number}}).numbers);
  }
  if (const auto* flag = std::get_if<bool>(&value)) {
    const double number = *flag ? 1 : 0;
    return plain_column("bool", keep({.numbers = {number}}).numbers);
  }
  const protocol::FieldValues& text = keep({.numbers = {0.0}, .strings = {std::get<std::string>(value)}});
  return field_column({.element = Element::string}, text);
}

const protocol::FieldValues& Picture::keep(protocol::FieldValues values) {
  return kept_.emplace_back(std::move(values));
}

}  // namespace skein::capi
