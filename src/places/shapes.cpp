#include "places/shapes.h"

#include <algorithm>

namespace skein::places {
namespace {

double distance(const Point& a, const Point& b) {
  const double across = b.x - a.x;
  const double up = b.y - a.y;
  return std::sqrt(across * across + up * up);
}

double length_of(const Line& line) {
  double length = 0;
  for (size_t i = 1; i < line.size(); ++i) length += distance(line[i - 1], line[i]);
  return length;
}

// The shoelace formula, from the first corner so that large coordinates cancel before they are multiplied.
double outer_area(const Polygon& polygon) {
  const Line& ring = polygon.front();
  const Point& first = ring.front();
  double twice = 0;
  for (size_t i = 1; i < ring.size(); ++i)
    twice += (ring[i - 1].x - first.x) * (ring[i].y - first.y) - (ring[i].x - first.x) * (ring[i - 1].y - first.y);
  return std::abs(twice) / 2;
}

Point half_way_along(const Line& line) {
  double left = length_of(line) / 2;
  for (size_t i = 1; i < line.size(); ++i) {
    const Point& from = line[i - 1];
    const Point& to = line[i];
    const double step = distance(from, to);
    if (left < step) return {from.x + (to.x - from.x) * (left / step), from.y + (to.y - from.y) * (left / step)};
    left -= step;
  }
  return line.back();
}

// A level line across the middle goes in and out by turns, and this is the middle of its widest stretch inside. The
// line runs midway between the two heights of corners that are nearest the middle, so it runs along no edge.
Point point_inside(const Polygon& polygon) {
  Bounds bounds;
  for (const Point& corner : polygon.front()) bounds.add(corner);
  const double middle = (bounds.low.y + bounds.high.y) / 2;
  double below = bounds.low.y;
  double above = bounds.high.y;
  for (const Line& ring : polygon) {
    for (const Point& corner : ring) {
      if (corner.y <= middle) below = std::max(below, corner.y);
      if (corner.y > middle) above = std::min(above, corner.y);
    }
  }
  const double y = (below + above) / 2;

  std::vector<double> crossings;
  for (const Line& ring : polygon) {
    for (size_t i = 1; i < ring.size(); ++i) {
      const Point& a = ring[i - 1];
      const Point& b = ring[i];
      if ((a.y > y) != (b.y > y)) crossings.push_back(a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)));
    }
  }
  std::ranges::sort(crossings);

  Point best = polygon.front().front();
  double widest = 0;
  for (size_t out = 1; out < crossings.size(); out += 2) {
    const double width = crossings[out] - crossings[out - 1];
    if (width <= widest) continue;
    widest = width;
    best = {crossings[out - 1] + width / 2, y};
  }
  return best;
}

}  // namespace

void Bounds::add(const Point& point) {
  low = {std::min(low.x, point.x), std::min(low.y, point.y)};
  high = {std::max(high.x, point.x), std::max(high.y, point.y)};
}

std::optional<Point> Shapes::anchor() const {
  if (!polygons.empty()) return point_inside(*std::ranges::max_element(polygons, {}, outer_area));
  if (!lines.empty()) return half_way_along(*std::ranges::max_element(lines, {}, length_of));
  if (!points.empty()) return points.front();
  return std::nullopt;
}

}  // namespace skein::places
