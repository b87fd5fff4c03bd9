#pragma once

#include <utility>

#include "lower/flow.h"
#include "lower/heap.h"
#include "lower/lower.h"

namespace skein::lower {

/// Reasons for giving up that several places share.
constexpr const char* kTooLarge = "it is too large once its calls are inlined";
constexpr const char* kBuildsString = "it builds a string";
constexpr const char* kKeepsFromLoop = "it keeps a function or a string that was made in a loop";
constexpr const char* kKeepsFunction = "it keeps a function that it made in a list or a map";
constexpr const char* kNestsTooDeep = "its calls nest too deep";
constexpr const char* kWaitsInsideEngine = "it waits inside a function that Skein calls, such as a score";

/// Gives a variable another value, while it lives.
template <class T>
class Changed {
 public:
  Changed(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  Changed(const Changed&) = delete;
  ~Changed() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

/// The partial evaluator behind `lower`. It knows Lua and the built-ins, and nothing of agents or vectors.
/// It walks the tree of a function as an interpreter would, but on Values: what is known is computed now, and what is
/// not becomes instructions. Its parts are evaluator.cpp (calls and cases), recursion.cpp, faults.cpp, cuts.cpp,
/// statements.cpp, expressions.cpp, tables.cpp, captured_tables.cpp, metatables.cpp and minds.cpp.
class Evaluator {
 public:
  using Expression = syntax::Expression;
  using Case = std::function<Values(const Alternative&)>;

  enum class Manner : uint8_t {
    plain,
    eager  ///< Takes captured numbers for constants and unrolls longer loops: more code, that fits fewer runs.
  };
  /// Whether `cases` takes a choice as one case, or option by option.
  enum class Choices : uint8_t { whole, split };

  /// With no lessons it keeps every table in registers, inlines every call and cuts nothing, or else gives up.
  Evaluator(Lowered& out, const Request& request, Manner manner, Lessons* lessons);
  /// With lessons it may throw TryAgain.
  void run(const std::vector<HostValue>& call);
  [[nodiscard]] int steps() const { return steps_; }

  // The rest of what is public is for the built-ins.

  [[nodiscard]] Lowered& out() { return out_; }
  [[nodiscard]] Host& host() { return host_; }
  [[nodiscard]] ir::Builder& builder() { return builder_; }
  [[nodiscard]] ValueStore& values() { return values_; }
  [[nodiscard]] Flow& flow() { return flow_; }
  /// There is one if any value has Shape::heap.
  [[nodiscard]] Heap& heap() { return *heap_; }
  [[nodiscard]] bool all_at_once() const { return all_at_once_; }
  [[nodiscard]] bool on_gpu() const { return on_gpu_; }
  [[nodiscard]] bool is_mind() const { return is_mind_; }
  [[nodiscard]] const syntax::Function* running_function() const { return frames_.back().function; }
  /// The table that `current()` gives.
  [[nodiscard]] Value context() const { return context_; }
  /// Whether this code is for one of several types that a value may have, and so may never run.
  [[nodiscard]] bool is_guessing() const { return guesses_ > 0; }
  /// Says that from here on this turn may have changed the world, and so cannot be handed over.
  void note_action() { flow_.set(acted_, values_.boolean(true)); }
  /// The first of a run of scratch lists, one for each lane, that no other place in the kernel uses.
  int64_t new_scratch_lists();

  // evaluator.cpp
  /// Runs `code` for each thing that the value may be, and merges what it gives.
  Values cases(Value value, const Case& code, Choices choices = Choices::whole);
  Values call(Value callee, const Values& arguments, const Expression* named = nullptr);
  /// See Host::helper.
  Values call_helper(const std::string& name, const Values& arguments);
  /// A call whose results agents that act all at once may share.
  Values call_shared(Value callee, const Values& arguments);
  /// Nil past the end.
  Value nth(const Values& list, size_t i);
  Value first(const Values& list) { return nth(list, 0); }
  /// Gives up unless it is known now.
  HostValue constant(Value value);
  HostValue constant(const Alternative& alternative) { return constant(values_.one(alternative)); }
  [[nodiscard]] std::string type_name(const Alternative& alternative) const;

  // faults.cpp
  /// The innermost line of the model, or with `level` 2 the line that called it.
  [[nodiscard]] Place place(int level = 1) const;
  [[noreturn]] void give_up(const std::string& reason) const;
  /// Ends this path with a fault when the kernel runs.
  [[noreturn]] void fail(Value message, int level = 1);
  [[noreturn]] void fail(const std::string& message) { fail(values_.string(message)); }
  int new_site(Site site);
  void poll();

  // cuts.cpp
  /// Ends this path by leaving the agent to LuaJIT. Gives up if its turn cannot start again.
  [[noreturn]] void hand_over(const NotCompiled& obstacle, Site::Kind kind);

  // expressions.cpp
  /// Gives up on a string that Lua might take for a number.
  void refuse_numeral(const Alternative& alternative) const;
  /// The register of a value that must be a number. `complain` must not return.
  Reg to_number(Value value, const std::function<void(const Alternative&)>& complain);
  Reg equal(Value a, Value b);

  // tables.cpp
  /// The library's own tables never change once a model has loaded, so its reads are watched only if `captured`.
  Value index(Value object, Value key, const Expression* named = nullptr, bool captured = false);
  /// With `at_most`, an entry that may be nil is counted.
  Value length(const Alternative& object, bool at_most);
  /// Calls `visit` with each key and value, unrolled, in the order of `pairs`.
  void each(const Alternative& table, Value visit, size_t most_captured);
  /// Says that a copy of a local table has left the kernel, where LuaJIT would have shared it.
  void give_away(const Alternative& table);
  /// Has the next try keep a table in memory that this one has in registers. With no lessons it gives up.
  [[noreturn]] void move_to_heap(const Alternative& table, const std::string& reason) const;
  /// The same, but this try goes on, to learn what else it can. It gets a likeness of the table that is in memory.
  Value as_if_moved(const Alternative& table, const std::string& reason);

  // captured_tables.cpp
  /// Whether it is a choice among tables that all have copies.
  [[nodiscard]] bool is_copied(const Alternative& tables) const;
  /// If they have none yet, the next try will.
  Value copy_of(const Alternative& tables);

  // metatables.cpp
  void set_metatable(const Alternative& table, Value metatable);

  // statements.cpp
  /// A sequence as Lua's iterator, state and first control value. A fourth result, if there is one, is a function that
  /// is given the control value, and gives the three that LuaJIT would have by then.
  Values iterator_of(const Alternative& sequence);

  // minds.cpp
  /// `sort` is that of Pause.
  void pause(const std::string& sort);
  /// When the mind's order ends, `run` will be called with the function.
  void defer(Value function, Value run);
  /// Its number among those of this kernel, which gets it if it is new.
  int handler_for(const Handler& handler);
  /// Has each store to this member of the context go to a word of the turn as well.
  void keep_in_turn(const HostValue& name, int word) { turn_words_[name] = word; }
  void keep_none_in_turn() { turn_words_.clear(); }
  void note_store(int family);

 private:
  class Describer;
  using Statement = syntax::Statement;
  using Operator = syntax::Operator;
  using Reading = Captures::Reading;

  /// A `for` that is running, and the three values that LuaJIT keeps for it.
  struct RunningLoop {
    const Statement* statement;
    std::function<Values()> states;
    const RunningLoop* outer;
  };
  /// A call that is being inlined.
  struct Frame {
    const syntax::Function* function;
    const Scope* scope;
    int host_function;
    Values varargs;
    Flow::Label on_return;
    Flow::Label on_break;
    int line;
    uint64_t calls = 0;      ///< See Spot.
    uint64_t constants = 0;  ///< A hash of those among its arguments.
    const Scope* outer_scope = nullptr;
    bool is_loop_body = false;  ///< It is a copy of the frame in which a `for` over a sequence stands.
    bool is_in_tail_call = false;
    // Where the function is a loop.
    std::vector<Flow::Slot> parameters;
    Flow::Label on_tail_call = 0;
    // What a pause must know of it.
    const Statement* statement = nullptr;
    const Expression* call = nullptr;      ///< That it is making.
    const Statement* iterating = nullptr;  ///< The `for` whose iterator it is calling.
    const Statement* body_of = nullptr;    ///< If it `is_loop_body`.
    const RunningLoop* loop = nullptr;
    std::map<const Expression*, Value> operands;  ///< The last value of each that may have to wait for a call.
    std::map<const Expression*, Value> methods;
  };
  /// Keeps a frame on the stack.
  class Entered {
   public:
    Entered(Evaluator& evaluator, Frame frame);
    Entered(const Entered&) = delete;
    ~Entered() { frames_.pop_back(); }

   private:
    std::deque<Frame>& frames_;
  };
  /// Ends a scope, whichever way it is left.
  class Scoped {
   public:
    explicit Scoped(Frame& frame) : frame_(frame), scope_(frame.scope), on_break_(frame.on_break) {}
    Scoped(const Scoped&) = delete;
    ~Scoped() {
      frame_.scope = scope_;
      frame_.on_break = on_break_;
    }

   private:
    Frame& frame_;
    const Scope* scope_;
    Flow::Label on_break_;
  };
  /// A table that the function made. Each entry is a variable.
  struct Table {
    Flow::Slot exists;  ///< Has a value on the paths that made the table. It owns the entries.
    std::map<HostValue, Flow::Slot> slots;
    Spot spot;  ///< Of its constructor, if it has one.
    int loop_depth = 0;
    bool given_away = false;
    bool is_of_engine = false;
    Value likeness = nullptr;  ///< While `as_if_moved` is making it.
  };
  /// The body of a `for` over a sequence, and the frame in which it stands.
  struct Body {
    Frame frame;
    const Statement* loop;
  };
  /// One case of a value, and whether it is the one.
  struct Arm {
    Reg when;
    Alternative alternative;
  };

  // evaluator.cpp
  Frame& frame() { return frames_.back(); }
  [[nodiscard]] bool in_engine() const { return running_function()->chunk->author == syntax::Author::engine; }
  void check_size();
  void add_arm_for_each_option(const Alternative& choice, std::vector<Arm>& arms);
  Values chain(std::span<const Arm> arms, const Case& code);
  Values call_one(const Alternative& function, const Values& arguments, const Expression* named);
  Values call_closure(const Closure& closure, const Values& arguments);
  Values call_library(const Closure& closure, const Values& arguments);
  void call_body(const Body& body, const Values& variables);

  // recursion.cpp
  [[nodiscard]] uint64_t hash_of_constants(const Values& arguments) const;
  void check_nesting(const Frame& next);
  Frame* tail_caller(const Closure& closure);
  void go_round_if_tail_call(const Closure& closure, const Values& arguments);
  void execute_as_loop(const syntax::Function& function, const Values& arguments);

  // cuts.cpp
  [[nodiscard]] bool can_hand_over();
  void pass_over(const Statement& statement);
  /// `open` is the latest statement of its block before which a turn could start again, if there is one.
  void execute_or_cut(const Statement& statement, const Statement*& open);

  // faults.cpp
  void end_in_failure(const Alternative& message, int level);
  void end_in_failure(Value message, int level);
  [[noreturn]] void fail_to(const std::string& action, const Alternative& culprit, const Expression* named);
  [[noreturn]] void write_to_captured(const std::string& what) const;

  // statements.cpp
  void bind(const syntax::Local* local, Value value);
  void bind(const std::vector<const syntax::Local*>& locals, const Values& values);
  [[nodiscard]] const Scope* find(const syntax::Local* local) const;
  void execute(const syntax::Block& block);
  void execute_in_scope(const syntax::Block& block);
  void execute_plainly(const Statement& statement);
  void local_function(const Statement& statement);
  void call_statement(const Expression* call);
  void assign(const Statement& statement);
  [[nodiscard]] Value mixed_local(const Expression* name) const;
  /// Narrows the locals of a test, for the rest of the scope.
  void assume(const Expression* test, bool truth);
  void assume_equality(const Expression* left, const Expression* right, bool equal);
  void if_chain(const Statement& statement, size_t arm);
  void breakable(const std::function<void()>& code);
  void repeat(const std::function<void()>& turn);
  void break_unless(Reg condition);
  void turn_of(const Statement& loop, const Values& variables);
  void turn_with_states(const Statement& loop, Reg index, Reg limit, Reg step);
  void while_loop(const Statement& loop);
  void repeat_until(const Statement& loop);
  void numeric_for(const Statement& loop);
  bool unroll(const Statement& loop, Reg start, Reg limit, Reg step);
  void count(const Statement& loop, Reg start, Reg limit, Reg step);
  void generic_for(const Statement& loop);
  void iterate(const Statement& loop, const Values& iterator, Value saved_form);

  // expressions.cpp
  Value evaluate(const Expression* expression);
  Value evaluate_plainly(const Expression* expression);
  /// All the values of a call or of `...`.
  Values evaluate_all(const Expression* expression, bool is_tail = false);
  Values evaluate_list(std::span<const Expression* const> list);
  Values evaluate_arguments(const Expression* call);
  Value library_upvalue(const syntax::Local& local);
  Value variable(const Expression* expression);
  /// An operand's value once those after it have been evaluated.
  Value when_used(const Expression* operand, Value evaluated);
  Value closure(const syntax::Function* function);
  Value unary(const Expression* expression);
  Value binary(const Expression* expression);
  Value logical(const Expression* expression);
  Value arithmetic(const Expression* expression, Value a, Value b);
  Value arithmetic(const Expression* expression, const Alternative& a, const Alternative& b);
  Reg arithmetic(Operator op, Reg a, Reg b);
  /// A record's metamethod, or null.
  Value metamethod(const Alternative& alternative, const std::string& name);
  /// Gives up if it may be a model's table that has the metamethod.
  void refuse_metamethod(const Alternative& alternative, const std::string& name);
  Reg equal(const Alternative& a, const Alternative& b);
  Reg equal_records(const Alternative& a, const Alternative& b);
  Reg equal_choices(const Alternative& a, const Alternative& b);
  Value order(Op op, Value a, Value b);
  Value concatenate(const Expression* expression, Value a, Value b);
  void add_piece(const Alternative& side, const Expression* named, std::vector<Alternative>& pieces);

  // tables.cpp
  Value new_table(Spot spot = {});
  [[nodiscard]] bool learn_to_move(Flow::Slot table) const;
  [[nodiscard]] bool add_family(Spot spot) const;
  [[noreturn]] void move_to_heap(const Table& table, const std::string& reason) const;
  Value construct(const Expression* expression);
  Value index_record(const Alternative& record, Value key);
  Value index_local(const Table& table, const Alternative& key);
  void store(Value object, Value key, Value value, const Expression* named = nullptr);
  void store_one(const Alternative& target, const Alternative& key, Value value, const Expression* named);
  void store_local(Table& table, const Alternative& key, Value value);
  void store_local_by_number(const Table& table, Reg key, Value value);
  double local_length(const Table& table, bool at_most);
  std::vector<HostValue> keys_in_order(const Alternative& table, size_t most_captured);

  // metatables.cpp
  void check_metatable(const HostValue& metatable);
  [[nodiscard]] bool may_have_metatable(const Alternative& table) const;
  /// What indexing a local table gives, where the table itself has `found`.
  Value or_inherited(const Alternative& table, Value key, Value found);

  // minds.cpp
  void run_handlers(const std::vector<HostValue>& call);
  void note_in_turn(const HostValue& name, Value value);
  [[nodiscard]] bool leaves_no_frame(const Frame& caller) const;
  [[nodiscard]] std::vector<Site::Call> trace() const;
  void learn_pausing_loops();

  // captured_tables.cpp
  Value import(const Reading& reading);
  [[nodiscard]] bool may_choose_plain_table(const Alternative& choice);
  HostValue metatable_of(const HostValue& table, bool watch);
  Value inherit(int metatable, Value object, Value key, bool watch);
  Value index_host(const Alternative& tables, const Alternative& key, bool watch);
  Value index_host_by_choice(const Alternative& tables, const Alternative& key, bool watch);
  Value index_host_by_number(const Alternative& tables, Reg key, bool watch);
  Value index_host_by_pooled(const Alternative& tables, Reg key, bool watch);

  Lowered& out_;
  Captures& captures_;
  Host& host_;
  const bool all_at_once_;
  const bool on_gpu_;
  const bool is_mind_;
  const Manner manner_;
  ir::Builder builder_;
  ValueStore values_;
  Flow flow_;
  Lessons* const lessons_;
  std::optional<Heap> heap_;
  std::deque<Frame> frames_;
  std::deque<Scope> scopes_;
  std::deque<Closure> closures_;
  std::map<Flow::Slot, Table> tables_;  ///< By `exists`.
  std::deque<Body> bodies_;
  std::deque<Options> options_;
  std::unordered_map<std::string, int> site_numbers_;
  /// By function, the values of those of its upvalues that are constants of the library.
  std::vector<std::unordered_map<const syntax::Local*, Value>> library_upvalues_;
  Value context_ = nullptr;
  Flow::Slot acted_ = 0;  ///< Whether this turn may have changed the world.
  Reg row_ = ir::kNoReg;
  Reg id_ = ir::kNoReg;
  size_t handler_ = 0;
  size_t first_frame_ = 0;  ///< Of the function that runs in this step of a mind.
  std::map<HostValue, int> turn_words_;
  Flow::Label end_of_turn_ = 0;
  bool model_returns_ =
      false;               ///< Whether any way through the outermost function that is not the engine's is compiled.
  int shared_blocks_ = 0;  ///< How many are around this point.
  int guesses_ = 0;        ///< How many `cases` around this point had several live answers.
  int64_t scratch_lists_ = 0;
  int steps_ = 0;
  uintptr_t stack_start_ = 0;
};

}  // namespace skein::lower
