// Two whole-column loops written by hand in plain C++, one thread.
//
//   loops centroids|diffusion SIDE TICKS
//
// Prints the median time of a step, and a figure of the result that bench/models/NAME.lua reports too.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

template <class Step>
double median_ms(int ticks, Step step) {
  std::vector<double> times;
  for (int tick = 0; tick < ticks; ++tick) {
    const auto begun = std::chrono::steady_clock::now();
    step();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - begun).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// A sheet of side x side squares, each cut into two triangles.
void centroids(int side, int ticks) {
  constexpr double kOne = 65536;
  const int across = side + 1;
  std::vector<std::array<double, 3>> vertices;
  std::vector<std::array<int32_t, 3>> faces;
  for (int y = 0; y < across; ++y) {
    for (int x = 0; x < across; ++x) {
      const int at = y * across + x;
      vertices.push_back({double(x), double(y), double(x * y % 7)});
      if (x == side || y == side) continue;
      faces.push_back({at, at + 1, at + across});
      faces.push_back({at + 1, at + across + 1, at + across});
    }
  }
  std::vector<std::array<int32_t, 3>> centres(faces.size());
  const double ms = median_ms(ticks, [&] {
    for (size_t face = 0; face < faces.size(); ++face) {
      const auto &a = vertices[faces[face][0]], &b = vertices[faces[face][1]], &c = vertices[faces[face][2]];
      for (int axis = 0; axis < 3; ++axis)
        centres[face][axis] = int32_t(std::floor((a[axis] + b[axis] + c[axis]) / 3 * kOne + 0.5));
    }
  });
  double height = 0;
  for (const auto& centre : centres) height += centre[2] / kOne;
  std::printf("tick_ms=%.4f check=%.17g\n", ms, height / double(centres.size()));
}

// Each square of a torus keeps half its heat, and shares the rest among the eight around it.
void diffusion(int side, int ticks) {
  std::vector<double> heat(size_t(side) * side), next(heat.size());
  for (size_t at = 0; at < heat.size(); ++at) heat[at] = (at + 1) % 1009 == 0 ? 1000 : 0;
  const double ms = median_ms(ticks, [&] {
    for (int y = 0; y < side; ++y) {
      const auto line = [&](int offset) { return &heat[size_t((y + offset + side) % side) * side]; };
      const double *below = line(-1), *here = line(0), *above = line(1);
      const auto blend = [&](int left, int x, int right) {
        const double around =
            below[left] + below[x] + below[right] + here[left] + here[right] + above[left] + above[x] + above[right];
        next[size_t(y) * side + x] = here[x] * 0.5 + around / 8 * 0.5;
      };
      blend(side - 1, 0, 1);
      for (int x = 1; x < side - 1; ++x) blend(x - 1, x, x + 1);
      blend(side - 2, side - 1, 0);
    }
    heat.swap(next);
  });
  std::printf("tick_ms=%.4f check=%.17g\n", ms, *std::ranges::max_element(heat));
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const int side = argc == 4 ? int(std::strtol(argv[2], nullptr, 10)) : 0;
  const int ticks = argc == 4 ? int(std::strtol(argv[3], nullptr, 10)) : 0;
  if (side < 3 || ticks < 1 || (words[1] != "centroids" && words[1] != "diffusion")) {
    std::fputs("usage: loops centroids|diffusion SIDE(3 or more) TICKS\n", stderr);
    return 2;
  }
  (words[1] == "centroids" ? centroids : diffusion)(side, ticks);
}
