#include "device/tickets.h"

namespace skein::device {

void CountIntoCells::run(int64_t row) const {
  const space::Point at{axes[0][row], axes[1][row], shape.space.dimensions == 3 ? axes[2][row] : 0};
  tickets.take(row, int32_t(shape.cell_of(at, level)));
}
SKEIN_STEP(CountIntoCells)

void SampleCells::run(int64_t number) const {
  samples[number] =
      shape.sample(number, axes, sorted, tickets.counts, reinterpret_cast<const uint32_t*>(tickets.groups));
}
SKEIN_STEP(SampleCells)

void CountByRef::run(int64_t row) const {
  static_assert(world::kNoSlot == kNoGroup);
  tickets.take(row, refs[row]);
}
SKEIN_STEP(CountByRef)

// As runtime::MemberLists::find_groups.
void CountBySquare::run(int64_t row) const {
  int32_t cell = 0;
#pragma unroll
  for (int axis = 2; axis >= 0; --axis) {
    if (axes[axis] == nullptr) continue;
    const double place = axes[axis][row] - origin[axis];
    const bool is_nowhere = cell == kNoGroup || std::isnan(place);
    cell = is_nowhere ? kNoGroup : cell * squares[axis] + std::min(int32_t(place / side), squares[axis] - 1);
  }
  tickets.take(row, cell);
}
SKEIN_STEP(CountBySquare)

void WriteMemberLists::run(int64_t thread) const {
  const int32_t* start = tickets.counts;
  if (thread <= groups) lists[start[thread] + thread] = thread < groups ? start[thread + 1] - start[thread] : 0;
  if (thread >= members) return;
  const int32_t row = sorted[thread];
  lists[thread + tickets.groups[row] + 1] = row;
}
SKEIN_STEP(WriteMemberLists)

void Invert::run(int64_t place) const { inverse[list[place]] = int32_t(place); }
SKEIN_STEP(Invert)

void Translate::run(int64_t place) const { list[place] = table[list[place]]; }
SKEIN_STEP(Translate)

}  // namespace skein::device
