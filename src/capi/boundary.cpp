#include "capi/boundary.h"

#include <string>

#include "run/session.h"
#include "run/usage_error.h"

namespace skein::capi {
namespace {

constexpr skein_error kOutOfMemory{"error: out of memory", "", 0};

thread_local std::string message;
thread_local std::string file;
thread_local skein_error last{"", "", 0};

void keep(const std::string& text, const Place& place) {
  message = text;
  file = place.file;
  last = {message.c_str(), file.c_str(), place.line};
}

}  // namespace

skein_status report(const std::exception& error) noexcept {
  last = kOutOfMemory;
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return SKEIN_BROKEN;
  try {
    if (dynamic_cast<const run::UsageError*>(&error) != nullptr) {
      keep(std::string("error: ") + error.what(), {});
      return SKEIN_REFUSED;
    }
    const auto* const fault = dynamic_cast<const Fault*>(&error);
    if (fault == nullptr) {
      keep(std::string("internal error: ") + error.what(), {});
      return SKEIN_BROKEN;
    }
    keep(fault->what(), fault->place);
    return dynamic_cast<const run::ModelFault*>(fault) != nullptr ? SKEIN_FAULT : SKEIN_REFUSED;
  } catch (const std::bad_alloc&) {
    return SKEIN_BROKEN;
  }
}

const skein_error& last_error() noexcept { return last; }

}  // namespace skein::capi
