#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <memory>

#include "base/embedded.h"
#include "base/fault.h"
#include "cli/subcommands.h"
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

// Where one of the starter's files goes.
fs::path place_of(std::string_view starter_file, const fs::path& model) {
  if (starter_file == "model.lua") return model;
  if (starter_file == "luarc.json") return model.parent_path() / ".luarc.json";
  return model.parent_path() / ".annotations" / starter_file;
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
  for (const EmbeddedFile& file : starter_files()) {
    const fs::path path = place_of(file.name, model);
    if (!fs::exists(path, ignored)) write_new_file(path, file.bytes);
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
