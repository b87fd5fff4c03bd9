#pragma once

#include "script/mirror.h"

namespace skein::script {

/// One reading of Lua's state into a mirror's graph. state_reader.cpp reads objects, and stack_reader.cpp the frames of
/// coroutines.
class StateReader : Bench {
 public:
  explicit StateReader(Mirror& mirror);
  void run();

 private:
  /// A variable that is shared, and still lives in a slot of a paused function.
  struct OpenVariable {
    lua_State* thread;
    int level;
    int slot;
    graph::Index frame;
    size_t entry;  ///< Of that frame, which so far holds its value.
  };
  struct Level;

  [[nodiscard]] graph::Value value_of(const LuaTable& value);
  /// The same for the top of the stack, which it pops.
  [[nodiscard]] graph::Value take_value();
  [[nodiscard]] graph::Value place_of(const LuaTable& object);
  [[nodiscard]] graph::Value variable_of(const LuaTable& closure, int upvalue);
  [[nodiscard]] graph::Value source_of(const Code::File& file);
  [[nodiscard]] graph::Node obstacle(std::string what, const Code::File* file = nullptr, int line = 0);
  void read_entries(const LuaTable& table, graph::Node& node, bool may_have_stack);
  [[nodiscard]] graph::Value parts_of(const LuaTable& table);
  void add_code(const Code::File& file, size_t place, const LuaTable& closure, graph::Node& node);
  [[nodiscard]] graph::Node read_table(const LuaTable& table);
  [[nodiscard]] graph::Node read_function(const LuaTable& function);
  [[nodiscard]] graph::Node read_engines_own(const LuaTable& object);
  [[nodiscard]] graph::Node read_object(const LuaTable& object);
  void add_orphans(const graph::Node& node);
  void keep(graph::Index index, graph::Node node);
  void read_waiting();
  void sweep();

  [[nodiscard]] graph::Value frame_that_is_an_obstacle(const char* what, const Code::Definition& running);
  [[nodiscard]] graph::Value stack_of(lua_State* thread);
  [[nodiscard]] std::optional<graph::Node> read_engine_frame(const Level& level, const LuaTable& sort);
  [[nodiscard]] graph::Value read_frame(const Level& level, const LuaTable& function, const Code::Definition& running);
  void read_slots(const Level& level, const LuaTable& function, const syntax::FramePlan& plan, graph::Index index,
                  graph::Node& frame);
  void find_open_variables();

  const LuaTable sorts_;
  const LuaTable names_;
  const LuaTable frames_;
  const LuaTable walks_;
  std::vector<graph::Index> waiting_;  ///< To be read.
  std::vector<OpenVariable> open_;
  std::vector<graph::Value> orphans_;  ///< What nodes held before they were read again, where it may be parts.
};

}  // namespace skein::script
