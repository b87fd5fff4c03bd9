#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/fault.h"
#include "syntax/tree.h"

namespace skein::script {

/// The largest Lua file that a model may have.
constexpr size_t kMaxSourceBytes = size_t{16} << 20;

/// The files of one model, and the trees of those that are Lua. A file's name is its path from the model's folder,
/// so nothing that a model can see depends on where it is run from.
class Sources {
 public:
  /// `stand_ins`, if there are any, take the place of the disk, unless it is `also_on_disk`.
  Sources(const std::string& model, std::map<std::string, std::string> stand_ins, bool also_on_disk);

  [[nodiscard]] const std::string& main_name() const { return main_name_; }
  /// The path that errors show.
  [[nodiscard]] std::string shown(const std::string& name) const { return (folder_ / name).lexically_normal(); }
  /// The same for a line of a file that has been parsed. Nowhere stays nowhere.
  [[nodiscard]] Place shown(const Place& line) const;
  [[nodiscard]] bool exists(const std::string& name) const;
  /// A file's bytes, the same each time. Throws Fault.
  const std::string& read(const std::string& name, size_t limit);
  [[nodiscard]] const std::map<std::string, std::string>& files() const { return files_; }

  /// Reads and parses a model's file. Throws Fault.
  const syntax::Chunk& add_file(const std::string& name);
  /// Parses text that a model made. Throws Fault.
  const syntax::Chunk& add(const std::string& name, std::string_view source);
  /// The text of a file of the built-in library, such as "skein/steer.lua".
  [[nodiscard]] static std::optional<std::string_view> built_in(const std::string& name);
  /// The tree of a file that was added or is built in, or null.
  [[nodiscard]] const syntax::Chunk* chunk(const std::string& name) const;
  [[nodiscard]] syntax::Author author(const std::string& name) const;

  /// Takes a leading "name:line: " off a message from Lua, and gives its place unless that is inside the engine.
  [[nodiscard]] std::optional<Place> take_place(std::string& message) const;
  void add_source_line(Fault& fault) const;

 private:
  std::filesystem::path folder_;
  std::string main_name_;
  std::map<std::string, std::string> stand_ins_;
  std::map<std::string, std::string> files_;  ///< Those that have been read.
  bool on_disk_;
  std::map<std::string, std::unique_ptr<syntax::Chunk>> chunks_;
};

}  // namespace skein::script
