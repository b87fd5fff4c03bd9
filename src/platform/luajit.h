#pragma once

// How LuaJIT differs between processors.
namespace skein::platform {

#ifdef __x86_64__
inline constexpr bool kIsOnX86 = true;
#else
inline constexpr bool kIsOnX86 = false;
#endif

/// Whether it holds small whole numbers as integers, and not as doubles. An integer has no -0.
inline constexpr bool kLuaJitHasIntegers = !kIsOnX86;

/// Debian 12's makes wrong code for Arm: a load's address and the type that it checks can get the same register.
inline constexpr bool kLuaJitTracesRightly = kIsOnX86;

}  // namespace skein::platform
