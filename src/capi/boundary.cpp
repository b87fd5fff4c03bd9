#include "capi/boundary.h"

#include <string>

#include "capi/session.h"

namespace skein::capi {
namespace {

constexpr skein_error kOutOfMemory{"error: out of memory", "", 0};

thread_local std::string message;
thread_local std::string file;
thread_local skein_error last{"", "", 0};

}  // namespace

skein_status report(const std::exception& error) noexcept {
  last = kOutOfMemory;
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return SKEIN_BROKEN;
  const auto* const fault = dynamic_cast<const Fault*>(&error);
  try {
    message = (fault != nullptr ? "" : "internal error: ") + std::string(error.what());
    file = fault != nullptr ? fault->place.file : "";
  } catch (const std::bad_alloc&) {
    return SKEIN_BROKEN;
  }
  last = {message.c_str(), file.c_str(), fault != nullptr ? fault->place.line : 0};
  if (fault == nullptr) return SKEIN_BROKEN;
  return dynamic_cast<const ModelFault*>(fault) != nullptr ? SKEIN_FAULT : SKEIN_REFUSED;
}

const skein_error& last_error() noexcept { return last; }

}  // namespace skein::capi
