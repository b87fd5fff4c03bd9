#pragma once

#include <map>
#include <unordered_map>

#include "script/script.h"
#include "syntax/frame_plan.h"

struct lua_Debug;

namespace skein::script {

/// The code of a model and of its libraries, as LuaJIT has been given it: whole files, and single functions of them for
/// a restore. It says which function of which file a closure is.
/// Failure: whatever loads code throws Fault.
class Code {
 public:
  struct File {
    File(std::string name, const syntax::Chunk& chunk, const std::set<std::string>& may_fail);

    const std::string name;
    const syntax::CallSites sites;
    std::unordered_multimap<int, const syntax::Function*> functions_by_line;
    /// By the end of their parameters, which is how a save names them. The chunk's own is at 0.
    std::unordered_map<size_t, const syntax::Function*> functions_by_place;
  };

  struct Definition {
    const File* file = nullptr;                  ///< Null for a function of the engine's.
    const syntax::Function* function = nullptr;  ///< Null if it cannot be told from another on its line.
    int line = 0;                                ///< At which it is running; or else, at which it is defined.
  };

  explicit Code(Script& script) : script_(script) {}

  /// Pushes the function of a model's file, or of a public file of the library.
  void push_chunk(lua_State* lua, const std::string& name, const syntax::Chunk& chunk);
  /// The tree of the function at `index`, for the compiler. Null for a whole file, or if there is none.
  [[nodiscard]] const syntax::Function* definition(lua_State* lua, int index) const;
  /// Of the function at `index`, for which lua_getinfo has filled in "S", and "l" if it `is_running`.
  [[nodiscard]] Definition locate(lua_State* lua, int index, const lua_Debug& info, bool is_running) const;

  /// Of a chunk that has been pushed.
  [[nodiscard]] const syntax::CallSites& sites_of(const syntax::Chunk& chunk) const { return files_.at(&chunk).sites; }
  [[nodiscard]] const File& stored_file(const std::string& name, std::string_view source, syntax::Author author);
  [[nodiscard]] const syntax::FramePlan& plan_of(const File& file, const syntax::CallSite& site);
  /// Each pushes a new closure whose upvalues are nil, and whose globals are the model's. See syntax/excerpt.h.
  void push_closure(lua_State* lua, const File& file, const syntax::Function& function);
  void push_resumer(lua_State* lua, const File& file, const syntax::CallSite& site);
  /// Whether that could be done.
  [[nodiscard]] bool can_resume(lua_State* lua, const syntax::CallSite& site);

 private:
  /// What LuaJIT knows by one name.
  struct Loaded {
    const File* file;
    const syntax::Function* excerpted = nullptr;  ///< Null for a whole file.
  };

  const File& file_of(const std::string& name, const syntax::Chunk& chunk);
  void load(lua_State* lua, const std::string& name, const std::string& text, const File& file);
  int resumer_of(lua_State* lua, const File& file, const syntax::CallSite& site);
  template <class Excerpt>
  int maker_of(lua_State* lua, const void* node, const File& file, const syntax::Function& function, Excerpt excerpt);

  Script& script_;
  std::map<const syntax::Chunk*, File> files_;
  std::map<std::string, Loaded, std::less<>> loaded_;
  std::unordered_map<const syntax::CallSite*, syntax::FramePlan> plans_;
  std::unordered_map<const void*, int> makers_;  ///< In the registry, by function or by site.
};

}  // namespace skein::script
