#pragma once

namespace skein {

/// Prints the condition and its place, and ends the process.
[[noreturn]] void assertion_failed(const char* condition, const char* file, int line) noexcept;

}  // namespace skein

/// States an invariant of Skein's own: no model and no input may make it false. Those get a Fault.
/// Test, sanitizer and fuzzing builds check it. Others compile the condition but never evaluate it.
#ifdef SKEIN_ASSERTS
#define SKEIN_ASSERT(...) ((__VA_ARGS__) ? void() : ::skein::assertion_failed(#__VA_ARGS__, __FILE_NAME__, __LINE__))
#else
#define SKEIN_ASSERT(...) (false ? void(__VA_ARGS__) : void())
#endif
