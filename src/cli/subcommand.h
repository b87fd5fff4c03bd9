#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace skein::cli {

/// The command line is wrong: exit status 2. A Fault is status 1.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  /// "--ticks", "-o,--output", or "MODEL" for a positional argument.
  std::string names;
  /// What help calls its value, such as "N". Empty for a flag, and for a positional argument.
  std::string value;
  std::string help;
  /// Gets each value as typed ("" for a flag). A UsageError from here is prefixed with the option's name.
  std::function<void(const std::string&)> take;
  bool repeats = false;
  bool required = false;  ///< Positional arguments always are.
};

/// One word after `skein`. Parsing, help, completion and the man page all come from this table.
struct Subcommand {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  /// Returns the exit status. It keeps alive whatever the options write to.
  std::function<int()> run;
};

/// These read an option's value, and throw UsageError if it is anything else.
[[nodiscard]] uint64_t whole_number(const std::string& text, uint64_t least = 0, uint64_t most = uint64_t{1} << 53U);
[[nodiscard]] double non_negative_number(const std::string& text);
/// Splits at the first "=". `form` is what to ask for, such as "KEY=VALUE".
[[nodiscard]] std::pair<std::string, std::string> assignment(const std::string& text, const std::string& form);

/// Parses the command line, runs the subcommand that it names, reports any error and returns the exit status.
[[nodiscard]] int dispatch(const std::vector<Subcommand>& subcommands, int argc, char** argv);

}  // namespace skein::cli
