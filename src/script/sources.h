#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/fault.h"
#include "syntax/tree.h"

namespace skein::script {

/// The largest Lua file that a model may have.
constexpr size_t kMaxSourceBytes = size_t{16} << 20;

/// The files that `require` looks for by this name, in order.
[[nodiscard]] std::vector<std::string> files_of_module(const std::string& name);

/// The files of one model, and the trees of those that are Lua. A file's name is its path from the model's folder,
/// so nothing that a model can see depends on where it is run from.
class Sources {
 public:
  /// `stand_ins`, if there are any, take the place of the disk, unless it is `also_on_disk`.
  Sources(const std::string& model, std::map<std::string, std::string> stand_ins, bool also_on_disk);

  /// Asked for a file that has no stand-in, before the disk. May be empty.
  std::function<std::optional<std::string>(const std::string& name)> supplier;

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
  /// The tree of a file as a save has it, which may not be as it is now. Throws Fault.
  const syntax::Chunk& add_stored(const std::string& name, std::string_view source, syntax::Author author);
  /// Reads the files that the model's sources may yet require by a name that is written out.
  void read_required_files();

  /// Gives a name to some source that was made out of a file's. `lines` has the file's line for each of its own.
  [[nodiscard]] std::string add_excerpt(const std::string& file, std::vector<int> lines);
  /// A line of such source as one of its file. Any other place is left as it is.
  [[nodiscard]] Place unmasked(Place place) const;
  /// The same for each "name:line:" in a message from Lua.
  [[nodiscard]] std::string unmasked(std::string_view message) const;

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
  std::multimap<std::string, std::unique_ptr<syntax::Chunk>> stored_;  ///< Those that differ from any of that name.
  std::vector<std::pair<std::string, std::vector<int>>> excerpts_;     ///< By the number in their names.
  size_t chunks_searched_ = 0;                                         ///< For what they require.
};

}  // namespace skein::script
