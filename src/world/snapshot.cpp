#include "world/snapshot.h"

#include <array>
#include <bit>
#include <cmath>

#include "base/random.h"
#include "platform/memory.h"
#include "platform/vectorised.h"
#include "world/parallel.h"

namespace skein::world {
namespace {

using protocol::Element;

constexpr size_t kRowsCopiedAPiece = 8192;

double canonical(double value) { return std::isnan(value) ? NAN : value; }

double id_of_slot(const Kind& kind, double slot) { return slot < 0 ? 0 : kind.id(kind.row_of(int32_t(slot))); }

// Each value is mixed with its agent's id, and the results are added up, so the order of rows cannot show.
SKEIN_VECTORISED uint64_t hash_rows(const double* ids, const double* values, size_t count, uint64_t salt) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const bool is_number = values[i] == values[i];
    const uint64_t bits = is_number ? std::bit_cast<uint64_t>(values[i]) : ~uint64_t{0};
    sum += mix(mix(std::bit_cast<uint64_t>(ids[i]) + salt) ^ bits);
  }
  return sum;
}

// A string counts by its text: as much of the text's hash as a double holds.
double number_for(const std::string& text) { return double(hash_text(text) >> (64 - 53)); }

uint64_t hash_column(World& world, const Field& field, const Column& column, uint64_t salt) {
  std::atomic<uint64_t> sum{0};
  const double* ids = field.kind.ids.as<double>();
  for_pieces(field.kind.count(), kRowsCopiedAPiece, [&](size_t begin, size_t end) {
    if (column.storage == Storage::f64 && column.stride == 1) {
      sum += hash_rows(ids + begin, column.as<double>() + begin, end - begin, salt);
      return;
    }
    std::vector<double> values(end - begin);
    for (int element = 0; element < column.stride; ++element) {
      column.visit([&](auto* data) {
        for (size_t row = begin; row < end; ++row) values[row - begin] = data[row * column.stride + element];
      });
      if (field.holds_slots())
        for (double& value : values) value = id_of_slot(*world.kinds[field.info.target], value);
      if (field.info.element == Element::string)
        for (double& value : values) value = number_for(world.strings.text(int32_t(value)));
      sum += hash_rows(ids + begin, values.data(), end - begin, salt + element * kGoldenGamma);
    }
  });
  return sum;
}

template <class T>
void gather(const T* from, size_t stride, std::span<const int32_t> rows, double* __restrict to, size_t width) {
  for (size_t i = 0; i < rows.size(); ++i) to[i * width] = canonical(from[rows[i] * stride]);
}

std::vector<double> zeros(size_t count) {
  std::vector<double> values;
  values.reserve(count);
  platform::prefer_huge_pages(values.data(), count * sizeof(double));
  values.resize(count);
  return values;
}

// Numbers the strings afresh, in the order in which they first appear.
void copy_strings(const StringPool& pool, protocol::FieldValues& out) {
  std::unordered_map<double, double> places;
  for (double& value : out.numbers) {
    const auto [found, added] = places.try_emplace(value, double(out.strings.size()));
    if (added) out.strings.push_back(pool.text(int32_t(value)));
    value = found->second;
  }
}

protocol::FieldValues copy_field(World& world, const Field& field) {
  const Kind& kind = field.kind;
  const size_t components = field.columns.size();
  const size_t width = field.info.width();
  protocol::FieldValues out{zeros(kind.count() * width)};
  for_pieces(kind.count(), kRowsCopiedAPiece, [&](size_t begin, size_t end) {
    std::array<int32_t, kRowsCopiedAPiece> rows;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
    for (size_t rank = begin; rank < end; ++rank) rows[rank - begin] = kind.row_by_id(int32_t(rank));
    for (size_t number = 0; number < width; ++number) {
      const Column& column = field.columns[number % components];
      column.visit([&](const auto* data) {
        gather(data + number / components, column.stride, {rows.data(), end - begin},
               &out.numbers[begin * width + number], width);
      });
    }
  });

  if (field.info.element == Element::q16)
    for (double& value : out.numbers) value /= kFixedPointOne;
  if (field.holds_slots())
    for (double& value : out.numbers) value = id_of_slot(*world.kinds[field.info.target], value);
  if (field.info.element == Element::string) copy_strings(world.strings, out);
  return out;
}

void index_targets(World& world, const Field& field) {
  if (field.holds_slots()) world.kinds[field.info.target]->index_slots();
}

}  // namespace

uint64_t hash(World& world) {
  uint64_t state = 0;
  const auto absorb = [&](uint64_t bits) { state = mix(state + kGoldenGamma) ^ bits; };
  for (const auto& kind : world.kinds) {
    absorb(uint64_t(kind->next_id));
    absorb(hash_rows(kind->ids.as<double>(), kind->ids.as<double>(), kind->count(), 0));
    for (const Field& field : kind->fields) {
      index_targets(world, field);
      for (const Column& column : field.columns) absorb(hash_column(world, field, column, state));
    }
  }
  return mix(state);
}

void FrameMaker::add(World& world, Kind& kind, int field_index, protocol::KindFrame& frame) {
  kind.index_slots();
  auto& ids = ids_[kind.resource];
  if (!ids.values || ids.stamp != kind.members_version) {
    std::vector<double> values = zeros(kind.count());
    for (int32_t rank = 0; rank < kind.count(); ++rank) values[rank] = kind.id(kind.row_by_id(rank));
    ids = {kind.members_version, std::make_shared<const std::vector<double>>(std::move(values))};
  }
  frame.ids = ids.values;
  if (field_index < 0) return;

  const Field& field = kind.fields.at(field_index);
  const uint64_t stamp = kind.members_version + field.version;
  auto& kept = fields_[field.resource];
  if (!kept.values || kept.stamp != stamp) {
    index_targets(world, field);
    kept = {stamp, std::make_shared<const protocol::FieldValues>(copy_field(world, field))};
  }
  frame.fields[field_index] = kept.values;
}

std::vector<protocol::KindFrame> FrameMaker::copy(World& world, const protocol::FrameRequest& request) {
  constexpr int kOnlyIds = -1;
  std::vector<protocol::KindFrame> frames;
  for (const auto& kind : world.kinds) {
    frames.push_back({size_t(kind->count()), nullptr, {kind->fields.size(), nullptr}, int64_t(kind->next_id)});
    if (!request.all_fields && kind->info.role != protocol::Role::log) continue;
    add(world, *kind, kOnlyIds, frames.back());
    for (int field = 0; field < std::ssize(kind->fields); ++field) add(world, *kind, field, frames.back());
  }
  for (const protocol::FrameRequest::Field& wanted : request.fields)
    add(world, *world.kinds.at(wanted.kind), wanted.field, frames.at(wanted.kind));
  return frames;
}

}  // namespace skein::world
