#pragma once

#include <map>
#include <set>
#include <string>

// What can be told of a model from its text alone. Where the text leaves doubt, each gives the answer that loses
// nothing.
namespace skein::live {

/// A model's files, as `Simulation::files()` has them.
using Files = std::map<std::string, std::string>;

/// Whether two forms of a Lua file differ only in calls of `sk.view`, and in what is made for those alone. All else
/// must be on the lines that it was on.
[[nodiscard]] bool differ_only_in_view(const std::string& one, const std::string& other);

/// The text of the calls of `sk.setup` and the modules of setup, and of the functions that only those use.
[[nodiscard]] std::string setup_text(const Files& files);

/// Those of these params that setup reads and nothing else does, so that a new value does nothing until a restart.
[[nodiscard]] std::set<std::string> read_by_setup_alone(const Files& files, const std::set<std::string>& params);

}  // namespace skein::live
