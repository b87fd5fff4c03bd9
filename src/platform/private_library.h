#pragma once

#include <string>

// On ELF systems a function's name is looked up across the whole process, and the first match wins. Two libraries that
// define the same names, as Lua and LuaJIT do, then get each other's calls. What is here keeps one of them apart.
// Where SKEIN_PRIVATE_LIBRARIES is not defined, link the library in the usual way.
#ifdef __linux__
#define SKEIN_PRIVATE_LIBRARIES

#ifdef __x86_64__
#define SKEIN_JUMP_THROUGH(variable) "jmp *" variable "(%rip)\n"
#else  // Arm sets x16 aside for such jumps.
#define SKEIN_JUMP_THROUGH(variable) "adrp x16, " variable "\nldr x16, [x16, :lo12:" variable "]\nbr x16\n"
#endif

/// Defines the C function `name`, unseen outside this binary, as a jump to the address in `forwarded_##name`.
/// A jump leaves the arguments and the stack alone, so it suits any signature and exceptions pass through it.
/// Use it outside any namespace.
// clang-format off
#define SKEIN_FORWARD(name)                                          \
  extern "C" {                                                       \
  [[gnu::visibility("hidden"), gnu::used]] void* forwarded_##name{}; \
  }                                                                  \
  asm(".pushsection .text\n"                                         \
      ".globl " #name "\n"                                           \
      ".hidden " #name "\n"                                          \
      ".type " #name ", @function\n"                                 \
      ".balign 4\n"                                                  \
      #name ": " SKEIN_JUMP_THROUGH("forwarded_" #name)              \
      ".popsection");
// clang-format on

namespace skein::platform {

/// A shared library whose names the rest of the process cannot see, and whose calls to its own functions stay inside.
/// Threads:  any, once it is made.
/// Lifetime: the library stays loaded until the process ends.
class PrivateLibrary {
 public:
  explicit PrivateLibrary(const char* file);

  /// Why it could not be loaded, or "".
  [[nodiscard]] const std::string& error() const { return error_; }
  /// Null if it has no such function.
  [[nodiscard]] void* find(const char* name) const;

 private:
  void* handle_;
  std::string error_;
};

}  // namespace skein::platform

#endif
