#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/embedded.h"
#include "base/fault.h"
#include "cli/subcommands.h"
#include "engine/simulation.h"
#include "run/whole_file.h"

namespace skein {

std::span<const EmbeddedFile> starter_files();

namespace cli {
namespace {

namespace fs = std::filesystem;

void write_new_file(const fs::path& path, std::string_view bytes) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) throw Fault("cannot make this folder: " + error.message(), {path.parent_path()});

  run::WholeFile whole(path);
  whole.write([&](const std::string& draft) {
    std::ofstream file(draft, std::ios::binary);
    file << bytes;
    file.close();
    if (!file) throw Fault("cannot write this file: " + std::generic_category().message(errno), {path});
  });
  whole.commit();
}

std::string for_the_shell(const std::string& word) {
  if (word.find_first_of(" \t\"'$&*?;<>|()[]{}`\\!#") == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) {
    if (letter == '\'') {
      quoted += "'\\''";  // Ends the quotes, adds one that is escaped, and begins them again.
    } else {
      quoted += letter;
    }
  }
  return quoted + "'";
}

// The library makes them from its table of calls. It comes with any simulation, so an empty model will do.
std::map<std::string, std::string> annotations() {
  engine::Options options;
  options.model = "empty.lua";
  options.files = {{options.model, ""}};
  options.threads = 1;
  engine::Simulation simulation(options);
  return nlohmann::json::parse(simulation.call("annotations", "null"));
}

// The text of each file that goes with a new model, by its path.
std::map<fs::path, std::string> files_for(const fs::path& model) {
  const fs::path folder = model.parent_path();
  std::map<fs::path, std::string> files;
  for (const EmbeddedFile& file : starter_files()) {
    const fs::path path = file.name == "luarc.json" ? folder / ".luarc.json" : model;
    files[path] = file.bytes;
  }
  for (const auto& [name, text] : annotations()) files[folder / ".annotations" / name] = text;
  return files;
}

int start_model(fs::path folder) {
  if (!folder.has_filename()) folder = folder.parent_path();
  if (folder.extension() == ".lua") folder.replace_extension();
  const std::string name = folder.filename();
  if (name.empty() || name == "." || name == "..") throw UsageError("NAME must end in a name, such as 'ants'");

  const fs::path model = folder / (name + ".lua");
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(model, ignored)))
    throw Fault("this file exists already\nChoose another name.", {model});
  for (const auto& [path, text] : files_for(model)) {
    if (!fs::exists(path, ignored)) write_new_file(path, text);
  }
  fmt::print("Wrote {0}. Watch it, and save the file to reload it:\n  skein view {1}\n", model.string(),
             for_the_shell(model));
  return 0;
}

}  // namespace

Subcommand new_subcommand() {
  const auto name = std::make_shared<std::string>();
  return {"new",
          "Start a model that runs, with annotations for your editor",
          {{"NAME", "", "Makes NAME/NAME.lua", [name](const std::string& text) { *name = text; }}},
          [name] { return start_model(*name); }};
}

}  // namespace cli
}  // namespace skein
