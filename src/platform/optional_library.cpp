#include "platform/optional_library.h"

#if __has_include(<dlfcn.h>)
#include <dlfcn.h>
#endif

namespace skein::platform {

#if __has_include(<dlfcn.h>)

OptionalLibrary::OptionalLibrary(const char* file) : handle_(dlopen(file, RTLD_NOW | RTLD_GLOBAL)) {
  if (handle_ == nullptr) load_error_ = dlerror();
}

void* OptionalLibrary::symbol(const char* name, std::string& error) const {
  if (handle_ == nullptr) {
    error = load_error_;
    return nullptr;
  }
  void* const found = dlsym(handle_, name);
  if (found == nullptr) error = std::string("it has no symbol ") + name;
  return found;
}

#else

OptionalLibrary::OptionalLibrary(const char* /*file*/) {}

void* OptionalLibrary::symbol(const char* /*name*/, std::string& error) const {
  error = load_error_;
  return nullptr;
}

#endif

}  // namespace skein::platform
