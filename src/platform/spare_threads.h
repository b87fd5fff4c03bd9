#pragma once

#include <cstddef>

namespace skein::platform {

/// How many more threads, up to `wanted`, this process can start and still have room for its other work. It finds out
/// by starting them, so it knows every kind of limit. They are gone again when it returns.
[[nodiscard]] int spare_threads(int wanted, size_t stack_bytes);

namespace portable {

/// The form for any system. It cannot choose the size of a stack, or see a cap on memory until it is reached.
[[nodiscard]] int spare_threads(int wanted);

}  // namespace portable
}  // namespace skein::platform
