#pragma once

#include <skein.h>

#include <exception>

#include "platform/standard_arithmetic.h"

namespace skein::capi {

/// Makes `error` this thread's last, and returns its status.
[[nodiscard]] skein_status report(const std::exception& error) noexcept;
[[nodiscard]] const skein_error& last_error() noexcept;

/// Runs the body of a call from C.
template <class Body>
skein_status guarded(const Body& body) {
  const StandardArithmetic arithmetic;
  try {
    body();
    return SKEIN_OK;
  } catch (const std::exception& error) {
    return report(error);
  }
}

}  // namespace skein::capi
