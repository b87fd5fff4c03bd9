#include "sweep/result.h"

#include <xxhash.h>

#include "sweep/coding.h"

namespace skein::sweep {
namespace {

// One list of members serves both directions.
template <class Coder, class AResult>
void code_members(Coder& coder, AResult& result) {
  coder(result.key);
  coder(result.files);
  coder(result.metrics);
  coder(result.first_tick);
  coder(result.rows);
  coder(result.values);
  coder(result.tables);
  coder(result.error);
  coder(result.run_ms);
}

}  // namespace

std::string encode(const Result& result) {
  Encoder encoder;
  code_members(encoder, result);
  encoder(checksum(encoder.bytes));
  return std::move(encoder.bytes);
}

std::optional<Result> decode(std::string_view bytes) {
  Decoder decoder{bytes};
  Result result;
  code_members(decoder, result);
  const std::string_view members = bytes.substr(0, bytes.size() - decoder.bytes.size());
  const auto stored_checksum = decoder.next<uint64_t>();
  const bool right_length = decoder.whole && decoder.bytes.empty();
  if (!right_length || stored_checksum != checksum(members)) return std::nullopt;
  if (result.values.size() != result.rows * result.metrics.size()) return std::nullopt;
  return result;
}

uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace skein::sweep
