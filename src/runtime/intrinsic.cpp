#include "runtime/intrinsic.h"

#include <algorithm>
#include <vector>

#include "platform/assert.h"
#include "runtime/calls.h"

namespace skein::runtime {
namespace {

const char* in_c(CType type) {
  switch (type) {
    case CType::nothing: return "void";
    case CType::int32: return "int32_t";
    case CType::number: return "double";
    case CType::doubles: return "const double*";
    case CType::lane_mask: return "uint32_t";
  }
  return "";
}

std::vector<Intrinsic> of_every_topic() {
  std::vector<Intrinsic> all;
  for (const auto& topic :
       {world_intrinsics(), rule_intrinsics(), query_intrinsics(), rank_intrinsics(), table_intrinsics(),
        map_intrinsics(), network_intrinsics(), mind_intrinsics(), gpu_intrinsics()})
    all.insert(all.end(), topic.begin(), topic.end());
  return all;
}

}  // namespace

std::string Intrinsic::c_type() const {
  std::string text = std::string(in_c(result)) + " (*)(void*";
  for (const CType parameter : parameters) {
    text += ", ";
    text += in_c(parameter);
  }
  return text + ")";
}

std::span<const Intrinsic> intrinsics() {
  // Never destroyed: another thread may be running a kernel as the process ends.
  static const std::vector<Intrinsic>& all = *new std::vector(of_every_topic());
  return all;
}

const Intrinsic& intrinsic_named(std::string_view name) {
  const auto found = std::ranges::find(intrinsics(), name, &Intrinsic::name);
  SKEIN_ASSERT(found != intrinsics().end());
  return *found;
}

}  // namespace skein::runtime
