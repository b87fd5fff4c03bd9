#include "record/checksums.h"

#include <fmt/core.h>

#include <bit>

#include "base/random.h"
#include "record/format.h"

namespace skein::record {
namespace {

// The hash of a list of values is the hash of their hashes' digits, one after another.
class ListHash {
 public:
  void add(std::string_view value) { digits_ += hash_text(skein::hash_text(value)); }
  [[nodiscard]] uint64_t value() const { return skein::hash_text(digits_); }

 private:
  std::string digits_;
};

std::string param_bytes(const protocol::ParamValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return hash_text(std::bit_cast<uint64_t>(*number));
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "1" : "0";
  return std::get<std::string>(value);
}

}  // namespace

uint64_t sum_of_rows(Statement& rows) {
  uint64_t sum = 0;
  while (rows.next()) {
    ListHash row;
    for (int column = 0; column < rows.columns(); ++column) row.add(rows.bytes(column));
    sum += row.value();
  }
  return sum;
}

uint64_t checksum_of_inputs(const Database& database) {
  const auto sum_of = [&](const std::string& query) {
    Statement rows = database.prepare(query);
    return sum_of_rows(rows);
  };
  return sum_of("SELECT 'run', key, value FROM run NOT INDEXED WHERE key IN ('model', 'seed', 'schema', 'start')") +
         sum_of("SELECT 'settings', rowid, name, value FROM settings") +
         sum_of(fmt::format("SELECT {} FROM files", kSummedOfFiles)) +
         sum_of(fmt::format("SELECT {} FROM script", kSummedOfScript));
}

uint64_t checksum_of_checkpoint(const protocol::Frame& frame, std::string_view bytes) {
  ListHash all;
  all.add(bytes);
  all.add(std::to_string(frame.tick));
  all.add(frame.stopped ? "1" : "0");
  for (const protocol::ParamValue& value : frame.params) all.add(param_bytes(value));
  return all.value();
}

}  // namespace skein::record
