#pragma once

#include <optional>
#include <span>
#include <string>

#include "places/job.h"
#include "places/shapes.h"

namespace skein::places {

/// What a projection is called. Both are empty for a file that has none.
struct ProjectionName {
  std::string crs;    ///< Such as "EPSG:32632", however the file spells it. It is WKT where there is no such code.
  std::string title;  ///< For messages: "WGS 84 / UTM zone 32N (EPSG:32632)".
};

/// A flat coordinate system, with east first.
/// Lifetime: within its job.
class Projection {
 public:
  /// From a code, WKT or a PROJ string. `whose` begins the Fault for one that GDAL does not know.
  [[nodiscard]] static Projection named(Job& job, const std::string& crs, std::string_view whose);
  /// That of an open file: `stated` if the model has said what it is, or else what GDAL `found`, which may be null.
  [[nodiscard]] static std::optional<Projection> of_file(Job& job, const Bundle& bundle, Gdal::Handle found,
                                                         const std::string& stated);

  [[nodiscard]] const ProjectionName& name() const { return name_; }
  [[nodiscard]] bool is_in_degrees() const { return is_in_degrees_; }

 private:
  friend class Conversion;
  Projection(Job& job, Owned crs);

  Owned crs_;
  ProjectionName name_;
  bool is_in_degrees_ = false;
};

/// Takes points from one projection to another. It leaves them alone if the two are the same, or either is missing.
/// Lifetime: within its job.
class Conversion {
 public:
  /// Fails unless PROJ knows how their datums differ.
  Conversion(Job& job, const std::optional<Projection>& from, const std::optional<Projection>& to);

  [[nodiscard]] bool changes_points() const { return conversion_ != nullptr; }
  /// Results are rounded to about a millimetre, which hides the last bits: those depend on the maths library.
  /// A point that has no place in the other projection becomes NaN.
  void apply(std::span<Point> points) const;

 private:
  Job& job_;
  Owned conversion_;
  double steps_a_unit_ = 1;
};

/// The projection that a space's `crs` names, or none for "".
[[nodiscard]] std::optional<Projection> projection_of_space(Job& job, const std::string& crs);
/// The same, as a job of its own.
[[nodiscard]] ProjectionName name_projection(const std::string& crs);

}  // namespace skein::places
