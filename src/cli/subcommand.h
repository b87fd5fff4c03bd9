#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "run/usage_error.h"

namespace skein::cli {

using run::UsageError;

struct Option {
  /// "--ticks", "-o,--output", or "MODEL" for a positional argument.
  std::string names;
  /// What help calls its value, such as "N". Empty for a flag, and for a positional argument.
  std::string value;
  std::string help;
  /// Gets each value as typed ("" for a flag). A UsageError from here is prefixed with the option's name.
  std::function<void(const std::string&)> take;
  bool repeats = false;
  bool required = false;  ///< Positional arguments are, unless they say that they are `optional`.
  bool optional = false;

  [[nodiscard]] bool is_positional() const { return !names.starts_with('-'); }
};

/// One word after `skein`. Parsing, help, completion and the man page all come from this table.
struct Subcommand {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  /// Returns the exit status. It keeps alive whatever the options write to.
  std::function<int()> run;

  void add(const std::vector<Option>& more) { options.insert(options.end(), more.begin(), more.end()); }
};

/// These read an option's value, and throw UsageError if it is anything else.
[[nodiscard]] uint64_t whole_number(const std::string& text, uint64_t least = 0, uint64_t most = uint64_t{1} << 53U);
[[nodiscard]] double non_negative_number(const std::string& text);
/// Splits at the first "=". `form` is what to ask for, such as "KEY=VALUE".
[[nodiscard]] std::pair<std::string, std::string> assignment(const std::string& text, const std::string& form);

/// Parses the command line, runs the subcommand that it names, reports any error and returns the exit status.
[[nodiscard]] int dispatch(const std::vector<Subcommand>& subcommands, int argc, char** argv);

}  // namespace skein::cli
