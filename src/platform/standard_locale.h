#pragma once

namespace skein {

/// The "C" locale, on this thread and while it lives. A host program may have chosen a decimal comma or other rules for
/// letters, and the C library would then read and write text differently.
/// Where a thread cannot have a locale of its own, it does nothing.
class StandardLocale {
 public:
  StandardLocale();
  StandardLocale(const StandardLocale&) = delete;
  StandardLocale& operator=(const StandardLocale&) = delete;
  ~StandardLocale();

 private:
  void* hosts_ = nullptr;
};

}  // namespace skein
