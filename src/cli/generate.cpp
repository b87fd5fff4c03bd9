// The man page and the shells' completions, written from the same table as --help so that they cannot drift from it.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>

#include "cli/subcommands.h"

namespace skein::cli {
namespace {

using Subcommands = std::vector<Subcommand>;

bool takes_file(const Option& option) { return option.value.starts_with("FILE"); }

std::vector<std::string> spellings(const Option& option) {
  std::vector<std::string> names;
  if (option.is_positional()) return names;
  std::istringstream list(option.names);
  for (std::string name; std::getline(list, name, ',');) names.push_back(name);
  return names;
}

std::string escaped(std::string_view text, const std::map<char, std::string_view>& replacements) {
  std::string out;
  for (const char letter : text) {
    const auto replacement = replacements.find(letter);
    if (replacement == replacements.end()) {
      out += letter;
    } else {
      out += replacement->second;
    }
  }
  return out;
}

std::string man_page(const Subcommands& subcommands) {
  const auto roff = [](std::string_view text) { return escaped(text, {{'\\', "\\e"}, {'-', "\\-"}}); };
  std::string page = R"(.TH SKEIN 1 "" "skein )" SKEIN_VERSION R"(" "User Commands"
.SH NAME
skein \- run very many agents, scripted in plain Lua
.SH SYNOPSIS
.B skein
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
A model is a Lua file that declares kinds of agent and the rules that they follow.
Skein compiles the rules to vector machine code and runs them on every core.
The same model, params, seed and commands give the same bits on every tick, on any number of threads.
.SH COMMANDS
)";
  for (const Subcommand& subcommand : subcommands) {
    page += ".SS skein " + subcommand.name;
    for (const Option& option : subcommand.options) {
      if (option.is_positional()) page += fmt::format(fmt::runtime(option.optional ? " [{}]" : " {}"), option.names);
    }
    page += fmt::format("\n{}.\n", roff(subcommand.summary));
    std::vector<Option> options = subcommand.options;
    std::ranges::stable_partition(options, &Option::is_positional);
    for (const Option& option : options) {
      const std::string names = escaped(option.names, {{',', ", "}});
      const std::string_view repeats = option.repeats ? " May be repeated." : "";
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n\\&{}.{}\n", roff(names), roff(option.value), roff(option.help),
                          repeats);
    }
  }
  return page + R"(.SH EXIT STATUS
0 on success, 1 for a fault in the model or its input, and 2 for wrong usage.
.SH ENVIRONMENT
.TP
.B SKEIN_CACHE
The folder that keeps compiled rules between runs: \fI~/.cache/skein\fR unless given, and none if empty.
.TP
.B SKEIN_JOURNAL
wal or rollback: how a recording is kept safe while it is written. Unless given, it depends on the disk.
.TP
.B SKEIN_LANES
1, 2, 4 or 8 forces a vector width. Results do not depend on it.
.SH FILES
The manual is in \fIshare/doc/skein\fR and the examples are in \fIshare/skein/examples\fR,
under the prefix that Skein was installed to.
)";
}

std::string bash_completion(const Subcommands& subcommands) {
  std::string names;
  std::string cases;
  for (const Subcommand& subcommand : subcommands) {
    std::string all;
    std::string typed_values;  // The options after which a file's name makes no sense.
    for (const Option& option : subcommand.options) {
      for (const std::string& name : spellings(option)) {
        all += name + " ";
        if (!option.value.empty() && option.value.find("FILE") == std::string::npos) typed_values += name + " ";
      }
    }
    names += subcommand.name + " ";
    cases += fmt::format("    {}) options='{}--help' typed=' {}' ;;\n", subcommand.name, all, typed_values);
  }
  return fmt::format(R"sh(_skein() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} options typed
  COMPREPLY=()
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W '{}--help --version' -- "$word")
  elif [[ $typed == *" ${{COMP_WORDS[COMP_CWORD - 1]}} "* ]]; then
    compopt +o default 2>/dev/null
  elif [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
  fi
}}
complete -o default -F _skein skein
)sh",
                     cases, names);
}

std::string zsh_completion(const Subcommands& subcommands) {
  const auto quoted = [](std::string_view text) {
    return escaped(text, {{'\'', "'\\''"}, {'[', "\\["}, {']', "\\]"}, {':', "\\:"}});
  };
  std::string names;
  std::string cases;
  for (const Subcommand& subcommand : subcommands) {
    names += fmt::format("    '{}:{}'\n", subcommand.name, quoted(subcommand.summary));
    cases += fmt::format("  {}) _arguments", subcommand.name);
    for (const Option& option : subcommand.options) {
      if (option.is_positional()) cases += fmt::format(" \\\n    ':{}:_files'", option.names);
      const std::string_view completer = takes_file(option) ? "_files" : " ";
      const std::string value = option.value.empty() ? "" : fmt::format(":{}:{}", quoted(option.value), completer);
      for (const std::string& name : spellings(option)) {
        cases += fmt::format(" \\\n    '{}{}[{}]{}'", option.repeats ? "*" : "", name, quoted(option.help), value);
      }
    }
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef skein
if ((CURRENT == 2)); then
  local -a subcommands=(
{}  )
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

// Tells fish that an option needs a value, and whether to offer files for it.
std::string_view fish_value_flag(const Option& option) {
  if (option.value.empty()) return "";
  return takes_file(option) ? " -r" : " -x";
}

std::string fish_completion(const Subcommands& subcommands) {
  const auto quoted = [](std::string_view text) { return escaped(text, {{'\'', "\\'"}, {'\\', "\\\\"}}); };
  std::string script;
  for (const Subcommand& subcommand : subcommands) {
    script += fmt::format("complete -c skein -f -n __fish_use_subcommand -a {} -d '{}'\n", subcommand.name,
                          quoted(subcommand.summary));
    for (const Option& option : subcommand.options) {
      const std::string_view value = fish_value_flag(option);
      for (const std::string& name : spellings(option)) {
        const bool is_long = name.starts_with("--");
        script +=
            fmt::format("complete -c skein -n '__fish_seen_subcommand_from {}' -{} {}{} -d '{}'\n", subcommand.name,
                        is_long ? 'l' : 's', name.substr(is_long ? 2 : 1), value, quoted(option.help));
      }
    }
  }
  return script;
}

}  // namespace

Subcommand generate_subcommand(const std::vector<Subcommand>& all) {
  using Writer = std::string (*)(const Subcommands&);
  const auto chosen = std::make_shared<Writer>();
  const auto choose = [chosen](const std::string& what) {
    const std::map<std::string, Writer> writers{
        {"man", man_page}, {"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}};
    if (!writers.contains(what)) throw UsageError(fmt::format("'{}' is not man, bash, zsh or fish", what));
    *chosen = writers.at(what);
  };
  const auto run = [chosen, &all] {
    fmt::print("{}", (*chosen)(all));
    return 0;
  };
  return {"generate",
          "Print the man page, or a shell's completions",
          {{"WHAT", "", "man, bash, zsh or fish", choose}},
          run};
}

}  // namespace skein::cli
