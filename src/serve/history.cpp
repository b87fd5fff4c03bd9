#include "serve/history.h"

#include <algorithm>
#include <utility>

#include "platform/assert.h"

namespace skein::serve {

void History::expect(const std::vector<std::string>& names) {
  columns_.clear();
  for (const std::string& name : names) {
    const size_t column = std::ranges::find(names_, name) - names_.begin();
    if (column == names_.size()) names_.push_back(name);
    columns_.push_back(column);
  }
}

bool History::make_room(int64_t tick) {
  const auto is_due = [&](const std::vector<Row>& rows, int64_t next) {
    return rows.empty() || next >= rows.back().tick + spacing_;
  };
  while (is_due(rows_, tick) && rows_.size() >= most_rows_) {
    spacing_ *= 2;
    std::vector<Row> kept;
    for (Row& row : rows_) {
      if (is_due(kept, row.tick)) kept.push_back(std::move(row));
    }
    rows_ = std::move(kept);
  }
  return is_due(rows_, tick);
}

void History::add(int64_t tick, const std::vector<std::optional<double>>& metrics) {
  SKEIN_ASSERT(metrics.size() == columns_.size());
  if (!make_room(tick)) return;
  Row& row = rows_.emplace_back(tick, std::vector<std::optional<double>>(names_.size()));
  for (size_t metric = 0; metric < metrics.size(); ++metric) row.metrics[columns_[metric]] = metrics[metric];
}

History History::until(int64_t tick, size_t most_rows) const {
  History copy(most_rows);
  copy.names_ = names_;
  copy.columns_ = columns_;
  for (const Row& row : rows_) {
    if (row.tick <= tick && copy.make_room(row.tick)) copy.rows_.push_back(row);
  }
  return copy;
}

void History::cut_from(int64_t tick) {
  while (!rows_.empty() && rows_.back().tick >= tick) rows_.pop_back();
}

History::News History::read(Cursor& cursor) const {
  // Once the spacing or the columns have changed, the rows that the reader has are the wrong ones.
  const bool goes_on = cursor.spacing == spacing_ && cursor.names == names_.size();
  const size_t from = goes_on ? cursor.rows : 0;
  cursor = {spacing_, rows_.size(), names_.size()};
  News news{from, {rows_.begin() + static_cast<std::ptrdiff_t>(from), rows_.end()}};
  if (from == 0) news.names = names_;
  return news;
}

}  // namespace skein::serve
