// Nearly any change to an index fails its checksum. So the input is read as it is, and then as the body of a sound one.
#include "kernels/pack.h"

#include <fmt/core.h>

#include "base/random.h"
#include "kernels/release.h"
#include "target.h"

namespace skein::fuzz {
namespace {

void read_index(std::string_view bytes) {
  const std::string written = kernels::index_bytes(kernels::parse_index(bytes, kernels::kPackIndex));
  require(kernels::index_bytes(kernels::parse_index(written, kernels::kPackIndex)) == written, "an index has changed");
}

}  // namespace

void read(std::string_view input) {
  if (input.starts_with("skein")) return read_index(input);
  read_index(fmt::format("skein pack {}\n{:016x}\n{}", kernels::release(), hash_text(input), input));
}

}  // namespace skein::fuzz
