#pragma once

#include <functional>
#include <set>

#include "graph/graph.h"
#include "lower/captured_writes.h"
#include "lower/lower.h"
#include "runtime/lists.h"
#include "runtime/runtime.h"
#include "script/declarations.h"
#include "script/mind_state.h"
#include "script/sources.h"

struct lua_State;

namespace skein::script {

/// The most kinds and fields, together, that a model may have.
constexpr int kMaxResources = 16384;

class Code;
class Mirror;

/// A param's name, and its value as typed.
using Settings = std::vector<std::pair<std::string, std::string>>;

struct ScriptOptions {
  Settings settings;
  uint64_t seed = 1;
  bool trace = true;        ///< False keeps LuaJIT to its interpreter.
  bool is_packing = false;  ///< Whether the run is for the sake of its kernels.
  /// Runs a function as a kernel for no agent, and gives what it gave; nothing if it cannot be compiled.
  std::function<std::optional<std::vector<double>>(const lower::Request&, int64_t key)> run_compiled;
  /// A metric's last value, by its name.
  std::function<std::optional<double>(const std::string&)> metric;
  std::function<std::string()> halt_cause;
  std::function<void(const Place&, std::string_view cause)> warn;
  /// From a function's name and its arguments to its answer, as JSON.
  std::function<std::string(const std::string&, const std::string&)> ask_host;
};

/// One LuaJIT state with the language and a model in it.
/// Threads: one at a time, and while it runs nothing else may touch the world.
/// Failure: whatever runs Lua throws Fault.
class Script {
 public:
  static constexpr int kFirstSite = runtime::kNoSite - 1;

  Script(Sources& sources, runtime::Runtime& runtime, ScriptOptions options);
  Script(const Script&) = delete;
  ~Script();

  /// Runs the model's main file, which adds its spaces and kinds to the world.
  Declarations load();
  /// Runs a rule on LuaJIT, for each of `rows` if it has a kind.
  void interpret(const RuleInfo& rule, int64_t key, std::span<const int32_t> rows);
  /// Takes the next steps of the runtime's round, for as long as they are for LuaJIT.
  void take_steps(bool is_apart);
  /// Gives the orders that a module has written down.
  void deliver_orders();
  /// Warns of a mistake in a mind, and tidies up after it.
  void survive(const minds::Culprit& culprit, const std::string& cause, const Place& place);
  /// Calls a function of skein.private.host.outside.
  std::string call(const std::string& name, const std::string& json);
  [[nodiscard]] std::vector<protocol::ParamValue> param_values(const std::vector<protocol::ParamInfo>& params);
  void set_param_values(const std::vector<protocol::ParamInfo>& params, std::span<const protocol::ParamValue> values);

  /// The values that the params would have with these settings, and otherwise as they are or else their defaults.
  [[nodiscard]] std::vector<protocol::ParamValue> parse_settings(const std::vector<protocol::ParamInfo>& params,
                                                                 const Settings& settings, bool with_defaults);

  /// All of Lua's state but the params, with the minds, between ticks. Lua's part costs what has changed since it was
  /// last read or written.
  /// A Fault from here says what cannot be saved, and leaves the run as it was.
  [[nodiscard]] LuaState read_state();
  /// Makes Lua's state that of one whose agents have their slots in this world. True if a rule now has another
  /// function, and so must be analysed again.
  [[nodiscard]] bool write_state(const LuaState& state);
  /// Hands the minds and the orders of these programs over to LuaJIT, between two steps.
  void thaw(const MindPrograms& programs);
  /// Whether a save could name an object of the engine's so.
  [[nodiscard]] bool has_object_named(const std::string& name) const;
  /// Forgets whatever a fault has left half done.
  void drop_turn();

  /// Whether what the model declared may depend on the seed.
  [[nodiscard]] bool loaded_by_chance();
  /// Stays the same for as long as nothing changes in the model's own variables and tables that its modules or minds
  /// can reach. It takes time in proportion to their size.
  [[nodiscard]] uint64_t fingerprint_of_shared_state();
  /// For noise.
  void reseed(uint64_t seed);

  [[nodiscard]] lower::Request request(const RuleInfo& rule);
  /// An argument of Lua's own stands for any plain one.
  [[nodiscard]] lower::Request request(int kind, minds::Variant variant);
  /// See lower::find_captured_write.
  [[nodiscard]] std::optional<lower::CapturedWrite> find_captured_write(const RuleInfo& rule, lower::Reach reach);
  [[nodiscard]] std::optional<lower::CapturedWrite> find_captured_write(int kind, int32_t code);
  /// See `sites`.
  [[nodiscard]] int site_number(const Place& line);

  /// Rises whenever a model's Lua may have run, and so changed what kernels captured.
  [[nodiscard]] uint64_t epoch() const { return epoch_; }

  Sources& sources;
  runtime::Runtime& runtime;
  ScriptOptions options;
  runtime::Worker worker;
  /// For each resource, the runtime::Touch bits of what Lua has done since they were cleared.
  std::vector<uint16_t> touched;
  /// The lines at which Lua has made effects. They are numbered down from kFirstSite, and a kernel's up from 0.
  std::vector<Place> sites;
  std::set<std::string> may_fail;  ///< See syntax::Insertions.
  std::optional<Fault> raised;     ///< What a C++ function last threw into Lua.
  MindPrograms mind_programs;      ///< All that there have been.
  bool has_survived = false;       ///< Set by `survive`.

  // For the files of this folder.

  const std::unique_ptr<Code> code;

  /// Pushes a member of skein.private.host.entries.
  void push_entry(lua_State* lua, const char* name) const;
  /// Calls what is on the stack with `arguments` above it, as the model's code.
  void run(int arguments, int results);
  [[nodiscard]] lua_State* lua() const { return lua_.get(); }

 private:
  static int locate_error(lua_State* lua);
  void add_natives();
  void load_library();
  void call_protected(int arguments, int results);
  void name_culprit(Fault& fault);
  void protect(const std::function<void()>& job);
  template <class Job>
  void with_mirror(const Job& job);

  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_;
  std::unique_ptr<Mirror> mirror_;  ///< Null until the state is first read or written.
  int entries_ = 0;                 ///< In the registry.
  uint64_t epoch_ = 0;
  const uint64_t identity_ = graph::new_identity();
  std::set<std::string> warned_of_;  ///< The lines and the commands at which minds have failed.
  Place error_line_;                 ///< Where the model was at the last error.
};

}  // namespace skein::script
