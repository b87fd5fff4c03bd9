#include "places/projection.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <vector>

namespace skein::places {
namespace {

// Such as "EPSG:32632", or "".
std::string code_of(const Gdal& gdal, Gdal::Handle crs) {
  const char* const authority = gdal.authority(crs, nullptr);
  const char* const code = gdal.authority_code(crs, nullptr);
  return authority != nullptr && code != nullptr ? fmt::format("{}:{}", authority, code) : "";
}

std::string wkt_of(const Gdal& gdal, Gdal::Handle crs) {
  const std::array<const char*, 3> options{"FORMAT=WKT2_2018", "MULTILINE=NO", nullptr};
  char* text = nullptr;
  gdal.crs_text(crs, &text, options.data());
  const Owned owner(text, gdal.release);
  return text != nullptr ? text : "";
}

// A .prj file spells a projection out, and has no code. This is the equal that has one, or null.
Gdal::Handle find_in_database(const Gdal& gdal, Gdal::Handle crs) {
  constexpr int kEqualButForItsName = 70;  // Of 100.
  int count = 0;
  int* confidences = nullptr;
  Gdal::Handle* const matches = gdal.find_matches(crs, nullptr, &count, &confidences);
  const bool has_equal = count > 0 && confidences[0] >= kEqualButForItsName;
  Gdal::Handle found = has_equal ? gdal.copy_crs(matches[0]) : nullptr;
  gdal.release_matches(matches);
  gdal.release(confidences);
  return found;
}

std::string title_of(const Gdal& gdal, Gdal::Handle crs) {
  const char* const name = gdal.crs_name(crs);
  return name == nullptr || name == std::string_view("unknown") ? "a projection without a name" : name;
}

}  // namespace

Projection::Projection(Job& job, Owned crs) : crs_(std::move(crs)) {
  const Gdal& gdal = job.gdal;
  gdal.flatten_crs(crs_.get(), nullptr);
  if (code_of(gdal, crs_.get()).empty()) {
    Gdal::Handle equal = find_in_database(gdal, crs_.get());
    if (equal != nullptr) crs_.reset(equal);
  }
  gdal.order_axes(crs_.get(), Gdal::kEastFirst);
  is_in_degrees_ = gdal.is_geographic(crs_.get()) != 0;

  std::string code = code_of(gdal, crs_.get());
  if (code == "OGC:CRS84") code = "EPSG:4326";  // They differ only in the order of their axes.
  const std::string title = title_of(gdal, crs_.get());
  name_.crs = code.empty() ? wkt_of(gdal, crs_.get()) : code;
  name_.title = code.empty() ? title : fmt::format("{} ({})", title, code);
  job.check("its projection");
}

Projection Projection::named(Job& job, const std::string& crs, std::string_view whose) {
  // GDAL takes a name that it does not know for a path, and some paths, such as that of standard input, open no file.
  const size_t start = crs.find_first_not_of(" \t\r\n");
  const bool may_be_name = start != std::string::npos && crs[start] != '/';
  Owned parsed(job.gdal.new_crs(nullptr), job.gdal.release_crs);
  if (!may_be_name || job.gdal.parse_crs(parsed.get(), crs.c_str()) != 0) {
    job.fail(
        fmt::format("{} is \"{:.200}\", which is no projection that GDAL knows\n"
                    "Give a code such as \"EPSG:32632\", or WKT, or a PROJ string.",
                    whose, crs));
  }
  return {job, std::move(parsed)};
}

std::optional<Projection> Projection::of_file(Job& job, const Bundle& bundle, Gdal::Handle found,
                                              const std::string& stated) {
  const bool has_failed = !job.take_error().empty() || job.has_projection_failed();
  if (!stated.empty()) return named(job, stated, "its 'crs'");

  const auto prj = bundle.members.find(".prj");
  const bool has_prj = prj != bundle.members.end() && prj->second.find_first_not_of(" \n") != std::string::npos;
  if (found == nullptr && (has_prj || has_failed))
    job.fail("GDAL cannot read its projection\nSay what that is, as in { crs = \"EPSG:32632\" }.");
  // A GeoPackage has two stand-ins for no projection.
  if (found == nullptr || job.gdal.is_local(found) != 0 || title_of(job.gdal, found).starts_with("Undefined "))
    return std::nullopt;
  return Projection(job, {job.gdal.copy_crs(found), job.gdal.release_crs});
}

Conversion::Conversion(Job& job, const std::optional<Projection>& from, const std::optional<Projection>& to)
    : job_(job), conversion_(nullptr, job.gdal.release_conversion) {
  constexpr double kStepsAMetre = 1e3;
  constexpr double kStepsADegree = 1e8;
  const Gdal& gdal = job.gdal;
  if (!from || !to || from->name_.crs == to->name_.crs) return;
  if (gdal.is_same_crs(from->crs_.get(), to->crs_.get()) != 0) return;

  // A "ballpark" conversion takes two datums for the same, and may be out by hundreds of metres.
  const Owned options(gdal.new_conversion_options(), gdal.release_conversion_options);
  gdal.allow_ballpark(options.get(), 0);
  conversion_.reset(gdal.new_conversion(from->crs_.get(), to->crs_.get(), options.get()));
  job.take_error();
  if (!conversion_) {
    job.fail(fmt::format("GDAL has no sure way between {} and {}\nConvert the file first, as QGIS and ogr2ogr can.",
                         from->name_.title, to->name_.title));
  }
  steps_a_unit_ = to->is_in_degrees_ ? kStepsADegree : kStepsAMetre;
}

void Conversion::apply(std::span<Point> points) const {
  if (!conversion_ || points.empty()) return;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Point& point : points) {
    xs.push_back(point.x);
    ys.push_back(point.y);
  }
  std::vector<int> succeeded(points.size());
  job_.gdal.convert(conversion_.get(), int(points.size()), xs.data(), ys.data(), nullptr, succeeded.data());
  job_.take_error();

  const auto rounded = [&](double value) { return std::round(value * steps_a_unit_) / steps_a_unit_; };
  for (size_t i = 0; i < points.size(); ++i) {
    const bool has_place = succeeded[i] != 0 && std::isfinite(xs[i] + ys[i]);
    points[i] = has_place ? Point{rounded(xs[i]), rounded(ys[i])} : Point{NAN, NAN};
  }
}

std::optional<Projection> projection_of_space(Job& job, const std::string& crs) {
  if (crs.empty()) return std::nullopt;
  return Projection::named(job, crs, "the 'crs' of the space");
}

ProjectionName name_projection(const std::string& crs) {
  ProjectionName name;
  Job::run("", [&](Job& job) {
    const std::optional<Projection> projection = projection_of_space(job, crs);
    if (projection) name = projection->name();
  });
  return name;
}

}  // namespace skein::places
