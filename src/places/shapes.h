#pragma once

#include <cmath>
#include <optional>
#include <vector>

namespace skein::places {

struct Point {
  double x;
  double y;
};

using Line = std::vector<Point>;
/// The outer ring, then the holes. Each ends where it starts.
using Polygon = std::vector<Line>;

/// The least rectangle that holds some points. With none, `low` is above `high`.
struct Bounds {
  Point low{HUGE_VAL, HUGE_VAL};
  Point high{-HUGE_VAL, -HUGE_VAL};

  void add(const Point& point);
  [[nodiscard]] bool is_empty() const { return low.x > high.x; }
};

/// All the parts of one feature. No line, polygon or ring is empty.
struct Shapes {
  std::vector<Point> points;
  std::vector<Line> lines;
  std::vector<Polygon> polygons;

  /// Calls `visit` with each list of points.
  template <class Visit>
  void for_lists(Visit visit) {
    visit(points);
    for (Line& line : lines) visit(line);
    for (Polygon& polygon : polygons) {
      for (Line& ring : polygon) visit(ring);
    }
  }

  /// A point inside the largest polygon, or else half way along the longest line, or else the first point.
  [[nodiscard]] std::optional<Point> anchor() const;
};

}  // namespace skein::places
