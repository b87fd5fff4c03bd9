#pragma once

#include <skein.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "world/transfer.h"

namespace skein::capi {

/// A table laid out as Arrow has it: a column for each number of each field, in the field's own type.
class ArrowTable {
 public:
  struct Dictionary {
    std::vector<int32_t> offsets{0};  ///< Where each string starts in the text, and where the last ends.
    std::string text;
  };
  struct Column {
    std::string name;
    const char* format;  ///< Of the values, which index the dictionary if there is one.
    std::shared_ptr<const void> values;
    std::shared_ptr<const Dictionary> dictionary;
  };
  /// Fills the room with a field's numbers, row by row. It gives their labels, if the field's description lacks them.
  using Filler = std::function<std::vector<std::string>(world::Room)>;

  /// `field` is the column's name without its table. The description's values are not used.
  void add(const std::string& field, const skein_column& description, std::span<const size_t> shape,
           const Filler& fill);

  [[nodiscard]] size_t rows() const { return rows_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }

 private:
  size_t rows_ = 0;
  std::vector<Column> columns_;
};

/// Makes `stream` one that gives the whole table as one batch.
void export_stream(std::shared_ptr<const ArrowTable> table, ArrowArrayStream* stream);
/// The table of such a stream, or null for any other.
[[nodiscard]] std::shared_ptr<const ArrowTable> table_of(const ArrowArrayStream& stream);

}  // namespace skein::capi
