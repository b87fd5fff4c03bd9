#pragma once

#include <string>
#include <vector>

#include "run/request.h"

namespace skein::packer {

struct Order {
  run::Request rehearsal;  ///< The model, and the run that shows what it needs.
  std::string folder;
  std::string family;      ///< Of processors.
  std::string c_compiler;  ///< It links the kernels. Empty: the usual one for that family.
  std::string depfile;     ///< Gets the model's files, as a rule for Make. May be empty.
};

struct Packed {
  size_t kernels = 0;
  size_t files = 0;
  size_t bytes = 0;
};

/// Makes a pack. One that is in the folder already is replaced in one step, and other files there are left alone.
/// Failure: throws Fault, and leaves an earlier pack as it was.
[[nodiscard]] Packed build(const Order& order);

}  // namespace skein::packer
