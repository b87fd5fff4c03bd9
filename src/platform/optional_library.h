#pragma once

#include <string>

namespace skein::platform {

/// A shared library that is loaded only when it is needed, and then stays for the life of the process. Its symbols are
/// visible to whatever it loads in turn. Where the system cannot load libraries, it has no symbols.
/// Threads: any.
class OptionalLibrary {
 public:
  explicit OptionalLibrary(const char* file);

  /// Why it could not be loaded, or "".
  [[nodiscard]] std::string error() const { return handle_ == nullptr ? load_error_ : ""; }
  /// Null, with the reason in `error`, if the library or the symbol is missing.
  [[nodiscard]] void* symbol(const char* name, std::string& error) const;

 private:
  void* handle_ = nullptr;
  std::string load_error_ = "this system cannot load libraries";
};

}  // namespace skein::platform
