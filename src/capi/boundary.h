#pragma once

#include <skein.h>

#include <exception>

#include "platform/standard_arithmetic.h"
#include "platform/standard_locale.h"

namespace skein::capi {

/// Makes `error` this thread's last, and returns its status.
[[nodiscard]] skein_status report(const std::exception& error) noexcept;
[[nodiscard]] const skein_error& last_error() noexcept;

/// Sets aside what the host has chosen for this thread, while it lives. Numbers pass through text on their way to and
/// from the model, and that is exact only with standard rounding and a decimal point.
struct StandardSurroundings {
  StandardArithmetic arithmetic;
  StandardLocale locale;
};

/// Runs the body of a call from C.
template <class Body>
skein_status guarded(const Body& body) {
  const StandardSurroundings surroundings;
  try {
    body();
    return SKEIN_OK;
  } catch (const std::exception& error) {
    return report(error);
  }
}

}  // namespace skein::capi
