#pragma once

/// Builds a function once for each width of vector, and picks one as the program loads.
/// The portable form is the one plain build. The thread sanitizer gets it too, as it is not running yet at that time.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define SKEIN_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), optimize("O3")))
#else
#define SKEIN_VECTORISED
#endif
