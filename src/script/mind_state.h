#pragma once

#include "graph/graph.h"
#include "lower/lower.h"
#include "runtime/runtime.h"

// The state of minds lies in three places: the engine's store, the tables that compiled code keeps, and Lua. A snapshot
// copies each as it is. A save must not show which minds were compiled, so for that they are made one graph, in two
// steps: `thaw` puts compiled minds in LuaJIT's form, and `flatten` adds the store.
namespace skein::script {

/// What a kernel of minds keeps in their frames and tables. It holds nothing of Lua's, and never changes.
struct MindProgram {
  struct Record {
    enum class Is : uint8_t { agent, vector, ticket, window };

    Is is = Is::agent;
    int kind = 0;       ///< Of an agent, or of the owner of a window on an array field.
    std::string field;  ///< This and the next are a window's.
    int level = 1;
  };

  minds::Point first_point = minds::kNoPoint;
  int point_count = 0;
  std::vector<lower::Pause> pauses;
  std::shared_ptr<const lower::Families> families;
  std::map<int, int> constants;   ///< Their numbers in minds/constants.lua, by the host's names for the objects.
  std::map<int, Record> records;  ///< By the host's name for the metatable.

  [[nodiscard]] bool has(minds::Point point) const { return point >= first_point && point < first_point + point_count; }
  /// Null for the start of a handler.
  [[nodiscard]] const lower::Pause* pause_at(minds::Point point) const {
    const int own = point - first_point;
    return lower::is_start(own) ? nullptr : &pauses[lower::number_of_point(own)];
  }
};

/// In the order of their points.
using MindPrograms = std::vector<std::shared_ptr<const MindProgram>>;

/// Null if none has that point.
[[nodiscard]] const MindProgram* program_at(const MindPrograms& programs, minds::Point point);

/// Gives each object that the program's minds may hold a number among the constants.
[[nodiscard]] MindProgram describe_program(const lower::Lowered& lowered, minds::Point first_point);

/// The strings that minds hold by number. They are those of the world that the minds ran in, which a copy's is not.
using Texts = world::StringPool::Texts;

/// The part of a snapshot that is not Lua's.
struct MindImage {
  minds::Store store;
  runtime::KeptTables::Image kept;
  MindPrograms programs;
  std::shared_ptr<const Texts> texts;
  uint64_t owner = 0;  ///< Names the script in which it can be restored as it is.
};

/// All of a run's state that its Lua code can see, other than the world.
struct LuaState {
  graph::Graph graph;
  std::shared_ptr<const MindImage> minds;  ///< Null if the graph has them whole, as a save does.
};

/// Makes the minds and the orders of these programs LuaJIT's. The graph's root lists them under "thawed".
/// Gives false, with nothing changed, if there are none.
bool thaw(graph::Graph& graph, minds::Store& store, const runtime::KeptTables::Image& kept,
          const MindPrograms& programs, const Texts& texts, world::World& world);
/// Whether that would find any.
[[nodiscard]] bool has_minds_of(const minds::Store& store, const MindPrograms& programs, const world::World& world);

/// The state as docs/recording-format.md describes it. The world must be the one that goes with it.
[[nodiscard]] graph::Graph flatten(const LuaState& state, world::World& world);

/// The reverse: fills an empty store from such a graph, and leaves in that what is Lua's. Every mind is then on LuaJIT,
/// until it next starts an order or idle. Throws Fault if the graph makes no sense.
void unflatten(graph::Graph& graph, minds::Minds& minds);

/// The keys of the parts of these things.
namespace parts {
inline const graph::Word kAgent{"agent"};
inline const graph::Word kAny{"any"};
inline const graph::Word kArgument{"argument"};
inline const graph::Word kBrains{"brains"};
inline const graph::Word kCommand{"command"};
inline const graph::Word kConstants{"constants"};
inline const graph::Word kDeadline{"deadline"};
inline const graph::Word kDeferred{"deferred"};
inline const graph::Word kField{"field"};
inline const graph::Word kHeld{"held"};
inline const graph::Word kMind{"mind"};
inline const graph::Word kMinds{"minds"};
inline const graph::Word kName{"name"};
inline const graph::Word kNumber{"number"};
inline const graph::Word kPending{"pending"};
inline const graph::Word kPriority{"priority"};
inline const graph::Word kQueue{"queue"};
inline const graph::Word kRunning{"running"};
inline const graph::Word kStatus{"status"};
inline const graph::Word kThawed{"thawed"};
inline const graph::Word kTicket{"ticket"};
inline const graph::Word kTickets{"tickets"};
inline const graph::Word kWait{"wait"};
}  // namespace parts

constexpr std::array<std::string_view, 5> kStatusNames{"queued", "running", "done", "failed", "cancelled"};

/// An argument that is neither a kept table nor Lua's own, as a value of a graph that is not flat.
[[nodiscard]] graph::Value argument_in(graph::Graph& graph, const minds::Argument& argument, const Texts& texts);
/// The name of one of a kind's orders, or "idle".
[[nodiscard]] std::string order_name(const world::Kind& kind, int32_t code);
/// The entry of a node under a string of any length, or nil.
[[nodiscard]] graph::Value entry_named(const graph::Graph& graph, const graph::Node& node, std::string_view name);
/// Puts a node in the place of another, as the same object.
void replace_node(graph::Graph& graph, const graph::Value& place, graph::Node node);

}  // namespace skein::script
