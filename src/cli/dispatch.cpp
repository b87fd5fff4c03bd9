// The only file that sees CLI11.
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <iostream>
#include <system_error>

#include "base/fault.h"
#include "cli/subcommand.h"

namespace skein::cli {
namespace {

constexpr int kFaultStatus = 1;
constexpr int kUsageStatus = 2;
constexpr size_t kHelpColumn = 32;
constexpr const char* kNoThread =
    "cannot start a thread\n  Raise the limit on memory or on processes: see ulimit -v and -u.";

void declare(CLI::App& app, const Option& option) {
  const bool positional = option.is_positional();
  if (!positional && option.value.empty()) {
    app.add_flag_callback(option.names, [&option] { option.take(""); }, option.help)->disable_flag_override();
    return;
  }
  const auto take_each = [&option](const CLI::results_t& values) {
    try {
      std::ranges::for_each(values, option.take);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", option.names, error.what()));
    }
    return true;
  };
  std::string value_text = option.value + (option.repeats ? "..." : "");
  if (option.value.empty()) value_text.assign(1, ' ');  // Given nothing, CLI11 would show a type's name.
  app.add_option(option.names, take_each, option.help)
      ->option_text(value_text)
      ->required((positional && !option.optional) || option.required)
      ->multi_option_policy(option.repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
}

std::vector<std::string> option_names(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  return names;
}

void refuse_extras(const CLI::App& app) {
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    if (!extra.starts_with('-')) throw UsageError(fmt::format("unexpected argument '{}'", extra));
    const std::string name = extra.substr(0, extra.find('='));
    const std::string guess = nearest_name(name, option_names(app));
    if (guess.empty()) throw UsageError(fmt::format("unknown option {}", name));
    throw UsageError(fmt::format("unknown option {}; did you mean {}?", name, guess));
  }
}

[[noreturn]] void refuse_command(const std::string& word, const std::vector<std::string>& names) {
  const std::string guess = word.ends_with(".lua") ? "run " + word : nearest_name(word, names);
  if (guess.empty()) throw UsageError(fmt::format("unknown command '{}'", word));
  throw UsageError(fmt::format("unknown command '{}'; did you mean 'skein {}'?", word, guess));
}

// `usage_of` gains the subcommand's name once that is known, so that an error can point to the right help.
int parse_and_run(const std::vector<Subcommand>& subcommands, int argc, char** argv, std::string& usage_of) {
  CLI::App app("Skein runs very many agents, scripted in plain Lua.", "skein");
  app.set_version_flag("--version", "skein " SKEIN_VERSION, "Print the version and exit");
  app.allow_extras();
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(kHelpColumn);
  std::vector<std::string> names;
  for (const Subcommand& subcommand : subcommands) {
    CLI::App* const parser = app.add_subcommand(subcommand.name, subcommand.summary);
    for (const Option& option : subcommand.options) declare(*parser, option);
    names.push_back(subcommand.name);
  }

  if (argc < 2) {
    std::cerr << app.help();
    return kUsageStatus;
  }
  const std::string word = argv[1];
  if (word == "help") {
    const bool names_one = argc > 2 && std::ranges::find(names, argv[2]) != names.end();
    std::cout << (names_one ? app.get_subcommand(argv[2])->help("skein") : app.help());
    return 0;
  }
  const auto chosen = std::ranges::find(subcommands, word, &Subcommand::name);
  if (chosen != subcommands.end()) {
    usage_of += " " + word;
  } else if (!word.starts_with('-')) {
    refuse_command(word, names);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  refuse_extras(app);
  if (chosen == subcommands.end()) throw UsageError("the command comes first");
  refuse_extras(*app.get_subcommand(word));
  return chosen->run();
}

}  // namespace

int dispatch(const std::vector<Subcommand>& subcommands, int argc, char** argv) {
  std::string usage_of = "skein";
  try {
    const int status = parse_and_run(subcommands, argc, argv, usage_of);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Fault("cannot write to standard output");
    return status;
  } catch (const UsageError& error) {
    std::cerr << "error: " << error.what() << "\nSee '" << usage_of << " --help'.\n";
    return kUsageStatus;
  } catch (const Fault& fault) {
    std::cerr << fault.what() << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of memory\n";
  } catch (const std::system_error& error) {
    // That is how std::thread fails, and its own message does not say what was tried.
    const bool no_thread = error.code() == std::errc::resource_unavailable_try_again;
    std::cerr << "error: " << (no_thread ? kNoThread : error.what()) << '\n';
  } catch (const std::logic_error& error) {
    std::cerr << "internal error: " << error.what() << "\nThis is a bug in Skein, not in the model.\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
  }
  return kFaultStatus;
}

}  // namespace skein::cli
