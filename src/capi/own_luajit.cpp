// A host may have a Lua of its own, with the same function names as LuaJIT. So libskein is not linked to LuaJIT: it
// defines those names itself, privately, and each jumps into a LuaJIT that was loaded out of the host's sight.
#include "capi/own_luajit.h"

#include <fmt/core.h>

#include "base/fault.h"
#include "luajit_functions.h"
#include "platform/private_library.h"

#ifdef SKEIN_PRIVATE_LIBRARIES

SKEIN_EACH_LUAJIT_FUNCTION(SKEIN_FORWARD)

namespace skein::capi {
namespace {

constexpr const char* kLuaJit = "libluajit-5.1.so.2";

// Returns why it failed, or "".
std::string connect() {
  const platform::PrivateLibrary luajit(kLuaJit);
#define SKEIN_CONNECT(name) forwarded_##name = luajit.find(#name);
  SKEIN_EACH_LUAJIT_FUNCTION(SKEIN_CONNECT)
#undef SKEIN_CONNECT
  return luajit.error();
}

}  // namespace

void load_own_luajit() {
  static const std::string error = connect();
  if (!error.empty())
    throw Fault(fmt::format("cannot load LuaJIT: {}\nInstall the package that has {}.", error, kLuaJit));
}

}  // namespace skein::capi

#else

void skein::capi::load_own_luajit() {}

#endif
