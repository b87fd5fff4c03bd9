#pragma once

namespace skein::capi {

/// Loads LuaJIT apart from any Lua that the host has. Call it before anything runs Lua; only the first call does work.
/// Threads: any.
/// Failure: throws Fault if LuaJIT is not installed.
void load_own_luajit();

}  // namespace skein::capi
