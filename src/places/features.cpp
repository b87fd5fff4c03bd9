#include "places/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/fault.h"
#include "data/text_file.h"
#include "places/text_checks.h"

namespace skein::places {
namespace {

using Handle = Gdal::Handle;
using nlohmann::json;

// A GeoPackage's tables that have no shapes, such as the styles that QGIS saves there, are read only if they are named.
Handle choose_layer(Job& job, Handle dataset, const std::string& wanted) {
  const Gdal& gdal = job.gdal;
  const int count = gdal.layer_count(dataset);
  std::vector<std::string> names;
  std::vector<Handle> with_shapes;
  for (int index = 0; index < count; ++index) {
    Handle layer = gdal.layer(dataset, index);
    names.emplace_back(gdal.layer_name(layer));
    if (!wanted.empty() && names.back() == wanted) return layer;
    if (count == 1 || gdal.geometry_columns(gdal.layer_columns(layer)) > 0) with_shapes.push_back(layer);
  }
  if (names.empty()) job.fail("it has no features");
  if (!wanted.empty())
    job.fail(fmt::format("it has no layer '{}'\nIts layers are: {}.", wanted, fmt::join(names, ", ")));
  if (with_shapes.size() == 1) return with_shapes.front();
  job.fail(fmt::format("it has several layers: {}\nChoose one, as in {{ layer = \"{}\" }}.", fmt::join(names, ", "),
                       names.front()));
}

// GDAL writes "2024/02/01 03:04:05+0530", with no minutes in the zone if they are 0.
std::string as_iso_8601(std::string date) {
  const size_t time = date.find(' ');
  std::ranges::replace(date, '/', '-');
  if (time == std::string::npos) return date;
  date[time] = 'T';
  const size_t sign = date.find_first_of("+-", time);
  if (sign == std::string::npos) return date;
  const std::string hours = date.substr(sign, 3);
  const std::string minutes = date.substr(sign + hours.size());
  date.resize(sign);
  if (hours == "+00" && minutes.empty()) return date + "Z";
  return fmt::format("{}{}:{}", date, hours, minutes.empty() ? "00" : minutes);
}

// Takes a layer's features out of GDAL, as they are.
class LayerReader {
 public:
  LayerReader(Job& job, Handle layer) : job_(job), gdal_(job.gdal), layer_(layer) {}

  void read(Features& features, const world::StopFlag& stop) {
    Handle columns = gdal_.layer_columns(layer_);
    for (int index = 0; index < gdal_.column_count(columns); ++index) {
      Handle column = gdal_.column(columns, index);
      features.columns.emplace_back(gdal_.column_name(column));
      columns_.push_back({index, gdal_.column_type(column), gdal_.column_subtype(column)});
    }

    while (true) {
      stop.check();
      const Owned feature(gdal_.next_feature(layer_), gdal_.release_feature);
      job_.check(fmt::format("feature {}", features.all.size() + 1));
      if (!feature) return;
      features.all.push_back(read_feature(feature.get()));
    }
  }

 private:
  struct Column {
    int index;
    int type;
    int subtype;
  };

  Feature read_feature(Handle handle) {
    Feature feature{double(gdal_.feature_id(handle))};
    for (const Column& column : columns_) feature.properties.push_back(property(handle, column));

    Handle geometry = gdal_.geometry(handle);
    if (geometry == nullptr || gdal_.is_empty(geometry) != 0) {
      count_points(1);
    } else if (gdal_.has_curves(geometry, 0) != 0) {
      const Owned straight(gdal_.straightened(geometry, 0, nullptr), gdal_.release_geometry);
      if (!straight) job_.fail("GDAL cannot turn its curves into lines");
      add_parts(straight.get(), feature.shapes);
    } else {
      add_parts(geometry, feature.shapes);
    }
    return feature;
  }

  [[nodiscard]] Property property(Handle feature, const Column& column) const {
    if (gdal_.has_value(feature, column.index) == 0) return {};
    switch (column.type) {
      case Gdal::kInteger:
      case Gdal::kLong: return whole_number(feature, column);
      case Gdal::kReal: return gdal_.real(feature, column.index);
      case Gdal::kIntegers: return list(gdal_.integers, feature, column);
      case Gdal::kLongs: return list(gdal_.longs, feature, column);
      case Gdal::kReals: return list(gdal_.reals, feature, column);
      case Gdal::kStrings: return strings(feature, column);
      case Gdal::kDate:
      case Gdal::kDateAndTime: return as_iso_8601(gdal_.string(feature, column.index));
      default: break;
    }
    std::string text = gdal_.string(feature, column.index);
    // GDAL also calls a column JSON if it mixes types, and then leaves its strings bare.
    if (column.subtype == Gdal::kJson && json::accept(text)) return JsonText{std::move(text)};
    return text;
  }

  [[nodiscard]] Property whole_number(Handle feature, const Column& column) const {
    constexpr int64_t kMostExact = int64_t{1} << 53;
    const int64_t number = gdal_.integer(feature, column.index);
    if (column.subtype == Gdal::kBoolean) return number != 0;
    if (number > kMostExact || number < -kMostExact) return std::to_string(number);
    return double(number);
  }

  template <class Item>
  static JsonText list(const Item* (*get)(Handle, int, int*), Handle feature, const Column& column) {
    int count = 0;
    const Item* const items = get(feature, column.index, &count);
    json all = json::array();
    for (const Item item : std::span(items, count))
      all.push_back(column.subtype == Gdal::kBoolean ? json(item != 0) : json(item));
    return {all.dump()};
  }

  [[nodiscard]] JsonText strings(Handle feature, const Column& column) const {
    json all = json::array();
    for (Gdal::Texts item = gdal_.strings(feature, column.index); item != nullptr && *item != nullptr; ++item)
      all.push_back(*item);
    return {all.dump(-1, ' ', false, json::error_handler_t::replace)};
  }

  void count_points(size_t more) {
    points_ += more;
    if (points_ > kMostPoints) job_.fail(fmt::format("a file may have at most {} points", kMostPoints));
  }

  Line points_of(Handle geometry) {
    const auto count = size_t(gdal_.point_count(geometry));
    count_points(count);
    Line line(count);
    if (count > 0) gdal_.points(geometry, &line[0].x, sizeof(Point), &line[0].y, sizeof(Point), nullptr, 0);
    return line;
  }

  Polygon rings_of(Handle geometry) {
    Polygon polygon;
    for (int index = 0; index < gdal_.part_count(geometry); ++index) {
      Line ring = points_of(gdal_.part(geometry, index));
      if (ring.empty()) continue;
      const Point first = ring.front();
      if (ring.back().x != first.x || ring.back().y != first.y) ring.push_back(first);
      polygon.push_back(std::move(ring));
    }
    return polygon;
  }

  void add_parts(Handle geometry, Shapes& shapes) {
    if (gdal_.is_empty(geometry) != 0) return;
    switch (gdal_.flat_shape(gdal_.shape_with_axes(geometry))) {
      case Gdal::kPoint: shapes.points.push_back(points_of(geometry).front()); break;
      case Gdal::kLine: shapes.lines.push_back(points_of(geometry)); break;
      case Gdal::kPolygon:
      case Gdal::kTriangle: shapes.polygons.push_back(rings_of(geometry)); break;
      default:
        for (int index = 0; index < gdal_.part_count(geometry); ++index) add_parts(gdal_.part(geometry, index), shapes);
    }
  }

  Job& job_;
  const Gdal& gdal_;
  Handle layer_;
  std::vector<Column> columns_;
  size_t points_ = 0;
};

// Gives the number of the first feature that has a point which is not finite, or 0.
size_t find_bounds(Features& features) {
  features.bounds = {};
  for (size_t index = 0; index < features.all.size(); ++index) {
    Feature& feature = features.all[index];
    feature.bounds = {};
    bool is_finite = true;
    feature.shapes.for_lists([&](const Line& line) {
      for (const Point& point : line) {
        is_finite = is_finite && std::isfinite(point.x + point.y);
        feature.bounds.add(point);
        features.bounds.add(point);
      }
    });
    if (!is_finite) return index + 1;
  }
  return 0;
}

void check_nothing_is_lost(const Job& job, const GeoJsonOutline& outline, Features& features) {
  if (features.all.size() < outline.points.size())
    job.fail("not all of its \"features\" have the \"type\" \"Feature\"");
  for (size_t index = 0; index < outline.points.size(); ++index) {
    size_t points = 0;
    features.all[index].shapes.for_lists([&](const Line& line) { points += line.size(); });
    if (points >= outline.points[index]) continue;
    job.fail(fmt::format("the \"coordinates\" of feature {} do not suit its \"type\", or that is no type of GeoJSON",
                         index + 1));
  }
}

bool could_be_degrees(const Bounds& bounds) {
  return bounds.low.x >= -360 && bounds.high.x <= 360 && bounds.low.y >= -90 && bounds.high.y <= 90;
}

// GeoJSON that names no projection is in degrees by its standard. Many programs write metres into it all the same.
std::optional<Projection> projection_of_geojson(Job& job, const std::string& named, const Bounds& bounds) {
  if (!named.empty()) return Projection::named(job, named, "its \"crs\"");
  if (!could_be_degrees(bounds)) return std::nullopt;
  return Projection::named(job, "EPSG:4326", "its projection");
}

void convert(Job& job, const std::optional<Projection>& from, const std::optional<Projection>& to, Features& features,
             const world::StopFlag& stop) {
  if (!from) return;
  features.from = from->name();
  features.now = to ? to->name() : from->name();
  const Conversion conversion(job, from, to);
  if (!conversion.changes_points()) return;

  for (Feature& feature : features.all) {
    stop.check();
    feature.shapes.for_lists([&](Line& line) { conversion.apply(line); });
  }
  const size_t lost = find_bounds(features);
  if (lost == 0) return;
  job.fail(
      fmt::format("feature {} cannot be brought from {} into {}\n"
                  "If the file is not in the first of these, say what it is in, as in {{ crs = \"EPSG:32632\" }}.",
                  lost, features.from.title, features.now.title));
}

// What a shapefile says of its text, or "". Most programs mark it as Latin-1 in the table itself, whatever they write.
std::string encoding_of_shapefile(const Gdal& gdal, Handle layer) {
  const char* const beside = gdal.metadata(layer, "ENCODING_FROM_CPG", "SHAPEFILE");
  if (beside != nullptr) return beside;
  const char* const within = gdal.metadata(layer, "ENCODING_FROM_LDID", "SHAPEFILE");
  return within == nullptr || within == std::string_view("ISO-8859-1") ? "" : within;
}

// It is done after the job, since the C library opens files to convert an encoding.
void decode_texts(Features& features, const std::string& encoding, const std::string& shown) {
  const auto decode = [&](std::string& text, size_t number) {
    if (std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; })) return;
    try {
      text = decode_data(text, shown, encoding);
    } catch (const Fault& fault) {
      const std::string part = number == 0 ? "a property's name" : fmt::format("feature {}", number);
      throw Fault(fmt::format("in {}, {}", part, fault.cause), {shown});
    }
  };
  for (std::string& name : features.columns) decode(name, 0);
  for (size_t index = 0; index < features.all.size(); ++index) {
    for (Property& property : features.all[index].properties) {
      auto* const text = std::get_if<std::string>(&property);
      if (text != nullptr) decode(*text, index + 1);
    }
  }
}

std::vector<const char*> open_options(Format format) {
  if (format == Format::geojson) return {"DATE_AS_STRING=YES"};
  if (format == Format::shapefile) return {"ENCODING="};
  return {};
}

}  // namespace

Features read_features(Bundle bundle, const FeatureOptions& options, const world::StopFlag& stop) {
  const bool is_geojson = bundle.format == Format::geojson;
  const bool is_shapefile = bundle.format == Format::shapefile;
  if (!options.layer.empty() && bundle.format != Format::geopackage)
    throw Fault("'layer' is only for a GeoPackage", {bundle.shown});
  if (!options.encoding.empty() && !is_shapefile) throw Fault("'encoding' is only for a shapefile", {bundle.shown});
  GeoJsonOutline outline;
  if (is_geojson) outline = outline_geojson(bundle.members.at(bundle.ending), bundle.shown);
  if (outline.has_link && options.crs.empty())
    throw Fault("its \"crs\" is a link, and no link is followed\nGive it a name, such as EPSG:32632.", {bundle.shown});

  Features features;
  std::string encoding = options.encoding;
  Job::run(bundle.shown, [&](Job& job) {
    Handle layer = choose_layer(job, job.open(bundle, open_options(bundle.format)), options.layer);
    if (is_shapefile && encoding.empty()) encoding = encoding_of_shapefile(job.gdal, layer);
    const bool is_named_in_text = is_geojson && options.crs.empty();
    std::optional<Projection> from;
    if (!is_named_in_text) from = Projection::of_file(job, bundle, job.gdal.layer_crs(layer), options.crs);

    LayerReader(job, layer).read(features, stop);
    if (is_geojson) check_nothing_is_lost(job, outline, features);
    const size_t endless = find_bounds(features);
    if (endless != 0) job.fail(fmt::format("feature {} has a point that is NaN or infinite", endless));
    if (is_named_in_text) from = projection_of_geojson(job, outline.crs, features.bounds);
    convert(job, from, projection_of_space(job, options.space_crs), features, stop);
  });
  if (is_shapefile) decode_texts(features, encoding, bundle.shown);
  return features;
}

}  // namespace skein::places
