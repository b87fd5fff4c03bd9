#pragma once

#define MPFR_USE_NO_MACRO
#include <mpfr.h>

namespace skein {

/// A number of MPFR's, which is passed straight to its functions.
class BigNumber {
 public:
  explicit BigNumber(mpfr_prec_t bits, double value = 0) {
    mpfr_init2(&number_, bits);
    mpfr_set_d(&number_, value, MPFR_RNDN);
  }
  BigNumber(const BigNumber&) = delete;
  ~BigNumber() { mpfr_clear(&number_); }

  operator mpfr_ptr() { return &number_; }  // NOLINT(google-explicit-constructor)
  [[nodiscard]] double nearest() const { return mpfr_get_d(&number_, MPFR_RNDN); }

 private:
  __mpfr_struct number_{};
};

}  // namespace skein
