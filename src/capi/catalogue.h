#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/schema.h"

namespace skein::capi {

/// A column that the library offers, and where its values come from.
struct Offer {
  enum class Source : uint8_t { ids, field, centres, log_ticks, log_field, metric_ticks, metric, param };

  std::string table;
  std::string name;  ///< With its table: "bird.pos".
  Source source = Source::field;
  int kind = -1;
  int index = -1;  ///< Of the field, metric or param.
};

/// Every column of a model, by table.
class Catalogue {
 public:
  explicit Catalogue(const protocol::Schema& schema);

  [[nodiscard]] const std::vector<Offer>& all() const { return offers_; }
  /// The columns that the names stand for, once each. Throws Fault for a name that is no table or column.
  [[nodiscard]] std::vector<Offer> select(const std::vector<std::string>& names) const;

 private:
  void offer_kind(const protocol::KindInfo& info, int kind);
  void offer(const std::string& table, const std::string& column, Offer::Source source, int kind = -1, int index = -1);

  std::vector<Offer> offers_;
  std::vector<std::string> names_;  // Of tables and columns.
};

}  // namespace skein::capi
