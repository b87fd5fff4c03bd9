#pragma once

#include <string>
#include <variant>
#include <vector>

#include "places/bundle.h"
#include "places/projection.h"
#include "places/shapes.h"
#include "world/stop_flag.h"

namespace skein::places {

/// The most points that one file's features may have in all. One without any counts as one.
inline constexpr size_t kMostPoints = 10'000'000;

/// A property that is a list or an object.
struct JsonText {
  std::string text;
};
using Property = std::variant<std::monostate, bool, double, std::string, JsonText>;

struct Feature {
  double id;
  std::vector<Property> properties;  ///< As in `Features::columns`.
  Shapes shapes;
  Bounds bounds;
};

struct Features {
  std::vector<std::string> columns;
  std::vector<Feature> all;  ///< In the file's order.
  Bounds bounds;
  ProjectionName from;  ///< The file's own projection.
  ProjectionName now;   ///< That of `all`.
};

/// Each is "" where the model has not said.
struct FeatureOptions {
  std::string layer;
  std::string encoding;   ///< Of a shapefile's text.
  std::string crs;        ///< Overrules the file's own.
  std::string space_crs;  ///< What to convert to.
};

/// Throws Fault, or world::Stopped.
[[nodiscard]] Features read_features(Bundle bundle, const FeatureOptions& options, const world::StopFlag& stop);

}  // namespace skein::places
