#pragma once

namespace skein::platform {

/// Whether LuaJIT holds small whole numbers as integers on this processor, and not as doubles. An integer has no -0.
#ifdef __x86_64__
inline constexpr bool kLuaJitHasIntegers = false;
#else
inline constexpr bool kLuaJitHasIntegers = true;
#endif

}  // namespace skein::platform
