#include "serve/columns.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace skein::serve {
namespace {

using protocol::Element;
using Rows = std::vector<size_t>;

constexpr size_t kMostStrings = 64;
constexpr size_t kLongestString = 80;

size_t squares_sent(int squares, int stride) { return (squares + stride - 1) / stride; }

Rows cell_rows(const protocol::KindInfo& kind, size_t stride) {
  const size_t width = kind.squares[0];
  const size_t height = kind.squares[1];
  const size_t depth = kind.squares[2];
  Rows rows;
  for (size_t z = 0; z < depth; z += stride) {
    for (size_t y = 0; y < height; y += stride) {
      for (size_t x = 0; x < width; x += stride) rows.push_back(x + (width * (y + (height * z))));
    }
  }
  return rows;
}

// Keeps the agents whose ids hash into the lowest 1/stride of the range. Taking every nth id instead would drop whole
// classes from a model that spawns them in turn.
Rows agent_rows(const std::vector<double>& ids, uint64_t stride) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const uint64_t bar = std::numeric_limits<uint64_t>::max() / stride;
  Rows rows;
  for (size_t row = 0; row < ids.size(); ++row) {
    if (static_cast<uint64_t>(ids[row]) * kGoldenRatio <= bar) rows.push_back(row);
  }
  return rows;
}

template <class T>
void pack(Column& column, std::string_view type, const std::vector<double>& numbers) {
  column.type = type;
  column.length = numbers.size();
  column.bytes.resize(padded_size(numbers.size() * sizeof(T)));
  char* out = column.bytes.data();
  for (const double number : numbers) {
    const T value = static_cast<T>(number);
    std::memcpy(out, &value, sizeof value);
    out += sizeof value;
  }
}

void pack_as(Element element, Column& column, const std::vector<double>& numbers) {
  if (element == Element::f64 || element == Element::f32 || element == Element::q16 || element == Element::i32) {
    pack<float>(column, "f32", numbers);
    return;
  }
  const double most = numbers.empty() ? 0 : std::ranges::max(numbers);
  if (most <= std::numeric_limits<uint8_t>::max()) {
    pack<uint8_t>(column, "u8", numbers);
  } else if (most <= std::numeric_limits<uint32_t>::max()) {
    pack<uint32_t>(column, "u32", numbers);
  } else {
    pack<double>(column, "f64", numbers);
  }
}

std::vector<double> gathered(const std::vector<double>& numbers, const Rows& rows, size_t width) {
  std::vector<double> out;
  out.reserve(rows.size() * width);
  for (const size_t row : rows) {
    for (size_t part = 0; part < width; ++part) out.push_back(numbers[(row * width) + part]);
  }
  return out;
}

// A float holds 5,200,000 only to the nearest half, so where a space lies far from 0, points are sent whole. Any vector
// may be drawn as one.
bool needs_doubles(const protocol::Schema& schema, const protocol::FieldInfo& field) {
  const auto has_origin = [](const protocol::SpaceInfo& space) { return space.origin != std::array<double, 3>{}; };
  return field.element == Element::f64 && field.components > 1 && std::ranges::any_of(schema.spaces, has_origin);
}

// Field -1 is the ids, which are packed as refs are.
Column packed(const protocol::Frame& frame, int kind, int field, int stride) {
  const protocol::KindInfo& info = frame.schema->kinds[kind];
  const protocol::KindFrame& table = frame.kinds[kind];
  const bool is_ids = field < 0;
  const std::vector<double>& numbers = is_ids ? *table.ids : table.fields[field]->numbers;
  const Element element = is_ids ? Element::ref : info.fields[field].element;

  Column column{.kind = kind, .field = field};
  const auto pack_rows = [&](const std::vector<double>& sent) {
    if (!is_ids && needs_doubles(*frame.schema, info.fields[field])) {
      pack<double>(column, "f64", sent);
    } else {
      pack_as(element, column, sent);
    }
  };
  if (stride == 1) {
    pack_rows(numbers);
  } else {
    const Rows rows = info.role == protocol::Role::cells ? cell_rows(info, stride) : agent_rows(*table.ids, stride);
    const size_t width = is_ids ? 1 : info.fields[field].width();
    pack_rows(gathered(numbers, rows, width));
  }
  if (element == Element::string) {
    for (const std::string& text : table.fields[field]->strings) {
      if (column.strings.size() < kMostStrings) column.strings.push_back(text.substr(0, kLongestString));
    }
  }
  return column;
}

}  // namespace

int stride_of(const protocol::KindInfo& kind, size_t count, bool whole) {
  int stride = 1;
  if (kind.role != protocol::Role::cells) {
    while (!whole && count > kMostAgentsSent * stride) stride *= 2;
    return stride;
  }
  // Solid cells are drawn one by one, as agents are.
  const size_t most = kind.squares[2] > 1 ? 2 * kMostAgentsSent : kMostCellsSent;
  const auto [width, height, depth] = kind.squares;
  while (squares_sent(width, stride) * squares_sent(height, stride) * squares_sent(depth, stride) > most ||
         squares_sent(std::max(width, height), stride) > kMostCellsAcross) {
    stride *= 2;
  }
  return stride;
}

std::shared_ptr<const Column> ColumnCache::get(const protocol::Frame& frame, int kind, int field, bool whole) {
  const protocol::KindInfo& info = frame.schema->kinds[kind];
  const protocol::KindFrame& table = frame.kinds[kind];
  const bool cells = info.role == protocol::Role::cells;
  const int stride = stride_of(info, table.count, whole);
  const std::shared_ptr<const void> source = field < 0 ? std::shared_ptr<const void>(table.ids) : table.fields[field];
  const std::shared_ptr<const void> chosen_by = stride > 1 && !cells ? table.ids : nullptr;
  Slot& slot = slots_[{kind, field, whole}];
  if (slot.source == source && slot.chosen_by == chosen_by) return slot.column;

  auto column = std::make_shared<Column>(packed(frame, kind, field, stride));
  ++serial_;
  column->serial = serial_;
  slot = {source, chosen_by, column};
  return column;
}

}  // namespace skein::serve
