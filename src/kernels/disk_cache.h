#pragma once

#include <functional>
#include <string>

namespace skein::kernels {

/// The name of a kernel, given all that its code depends on.
[[nodiscard]] std::string name_for(const std::string& text);

/// The object that a generator of this identity makes of the kernel of this name. Only if the disk lacks it is it made.
/// Objects are kept between runs, in SKEIN_CACHE (empty: nowhere) or else the user's cache folder. Any number of
/// processes may share it. A file that is damaged, or cannot be read or written, counts as absent.
[[nodiscard]] std::string through_disk(const std::string& identity, const std::string& name,
                                       const std::function<std::string()>& make);

}  // namespace skein::kernels
