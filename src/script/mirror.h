#pragma once

#include "graph/graph.h"
#include "script/code.h"
#include "script/lua_table.h"

namespace skein::script {

/// A copy of Lua's state as a graph, and the object that each node stands for.
///
/// The library notes which objects change (core/changes.lua), so reading the state again reads only those and what is
/// new. Writing another graph to Lua changes only the objects whose nodes differ, and keeps each that both graphs have,
/// since kernels and LuaJIT's traces know them by their addresses.
/// Failure: `read` and `write` call Lua, so they must be protected. After an error the mirror is of no more use.
class Mirror {
 public:
  explicit Mirror(Script& script);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror();

  [[nodiscard]] const graph::Graph& graph() const { return graph_; }

  /// Brings the graph up to date.
  void read();
  /// Throws Fault if the graph, as it was last read, holds something that cannot be saved.
  void refuse_obstacles() const;
  /// True if a rule has got another function.
  [[nodiscard]] bool write(const graph::Graph& wanted);

 private:
  friend class Bench;
  friend class StateReader;
  friend class StateWriter;

  Script& script_;
  graph::Graph graph_;
  int objects_;  ///< In the registry: by place from 1, each node's object. That of a variable is a closure of it.
  std::vector<graph::Index> obstacles_;
  size_t kept_by_sweep_ = 0;
  /// The node of each file, for as long as that place has a node of that identity.
  std::map<const Code::File*, std::pair<graph::Index, uint64_t>> sources_;
  std::unordered_map<uint64_t, const Code::File*> files_;  ///< By the identity of a source's node.
};

/// What reading and writing share: the tables of state/hooks.lua on the stack, and the objects of the nodes.
class Bench {
 public:
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

 protected:
  explicit Bench(Mirror& mirror);
  ~Bench() = default;

  void push_hook(const char* name) const { lua_getfield(lua_, hooks_.index(), name); }
  /// Pushes `table[key]`, where the key is on the stack.
  [[nodiscard]] LuaTable look_up(const LuaTable& table, const LuaTable& key) const;
  /// Nil if the node has none.
  LuaTable push_object(graph::Index index) const;  // NOLINT(modernize-use-nodiscard)
  /// From now on the object is that of this place, and unchanged. For a variable it is a closure of it alone.
  void adopt(graph::Index index, const LuaTable& object, graph::Form form) const;
  /// Lets go of the object of a node that the graph still has.
  void release(graph::Index index) const;
  /// The places of the objects that may have changed, but for variables. They count as unchanged from now on.
  [[nodiscard]] std::vector<graph::Index> take_changes() const;

  Mirror& mirror_;
  graph::Graph& graph_;
  Code& code_;
  lua_State* const lua_;
  const StackGuard guard_;
  const LuaTable hooks_;
  const LuaTable changes_;
  const LuaTable places_;  ///< See core/changes.lua. A variable is there by its lua_upvalueid.
  const LuaTable objects_;
  const LuaTable globals_;

 private:
  void add_tables_stored_into(std::vector<graph::Index>& changed) const;
  void set_place(const LuaTable& object, graph::Form form, std::optional<graph::Index> index) const;
};

}  // namespace skein::script
