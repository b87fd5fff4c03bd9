#pragma once

#include "ir/flow.h"
#include "ir/lower.h"

namespace skein::ir {

/// The partial evaluator behind `lower`. It knows Lua and the intrinsics, and nothing of agents or vectors.
/// Its parts: lower.cpp (calls, faults), statements.cpp, expressions.cpp, tables.cpp and builtins.cpp.
class Evaluator {
 public:
  enum class Manner : uint8_t {
    plain,
    eager,     ///< Takes captured numbers for constants and unrolls longer loops: more code, that fits fewer runs.
    insistent  ///< An agent that turns out to need LuaJIT fails.
  };
  Evaluator(Lowered& out, bool all_at_once, Manner manner);
  void run(const std::vector<HostValue>& call);

 private:
  using Expression = syntax::Expression;
  using Statement = syntax::Statement;
  using Operator = syntax::Operator;
  using Reading = Captures::Reading;
  using Case = std::function<Values(const Alternative&)>;

  struct Frame {
    const syntax::Function* function;
    const Scope* scope;
    int host_function;
    Values varargs;
    Flow::Label on_return, on_break;
    int line;
  };
  /// Keeps a frame on the stack.
  class Entered {
   public:
    Entered(Evaluator& evaluator, Frame frame);
    ~Entered() { frames_.pop_back(); }

   private:
    std::deque<Frame>& frames_;
  };
  /// The end of a scope, whichever way it is left.
  class Scoped {
   public:
    explicit Scoped(Frame& frame) : frame_(frame), scope_(frame.scope), on_break_(frame.on_break) {}
    ~Scoped() { frame_.scope = scope_, frame_.on_break = on_break_; }

   private:
    Frame& frame_;
    const Scope* scope_;
    Flow::Label on_break_;
  };
  struct Table {
    Flow::Slot exists;
    std::map<HostValue, Flow::Slot> slots;
    int loop_depth = 0;
    bool given_away = false;  ///< A copy of it has left the kernel, where LuaJIT would have shared it.
  };
  struct Body {
    Frame frame;
    const Statement* loop;
  };

  // lower.cpp
  Frame& frame() { return frames_.back(); }
  [[nodiscard]] bool in_engine() const { return frames_.back().function->chunk->author == syntax::Author::engine; }
  [[nodiscard]] Place place(int level = 1) const;
  [[noreturn]] void give_up(const std::string& reason) const;
  [[noreturn]] void fail(Value message, int level = 1);
  [[noreturn]] void fail(const std::string& message) { fail(values_.string(message)); }
  [[noreturn]] void fail_to(const std::string& action, const Alternative& culprit, const Expression* named);
  [[noreturn]] void write_to_captured(const std::string& what) const;
  [[noreturn]] void hand_over(const std::string& reason);
  void check_size();
  int new_site(Site site);
  void poll();
  [[nodiscard]] std::string type_name(const Alternative& alternative) const;
  /// Runs `code` for each thing that the value may be. With `split`, a choice is taken option by option.
  Values cases(Value value, const Case& code, bool split = false);
  Values chain(const std::vector<std::pair<Reg, Alternative>>& arms, size_t first, const Case& code);
  Values call(Value callee, const Values& arguments, const Expression* named = nullptr);
  Values call_closure(const Closure& closure, const Values& arguments);
  Value nth(const Values& list, size_t i) {
    return i >= list.size() ? values_.nil() : list[i]->may_be_absent ? values_.make(list[i]->alternatives) : list[i];
  }
  Value first(const Values& list) { return nth(list, 0); }

  // statements.cpp
  void bind(const syntax::Local* local, Value value);
  void bind(const std::vector<const syntax::Local*>& locals, const Values& values);
  [[nodiscard]] const Scope* find(const syntax::Local* local) const;
  void execute(const syntax::Block& block);
  void execute(const Statement& statement);
  void assign(const Statement& statement);
  /// Narrows the locals of a test, for the rest of the scope.
  void assume(const Expression* test, bool truth);
  void if_chain(const Statement& statement, size_t arm);
  void breakable(const std::function<void()>& code);
  void repeat(const std::function<void()>& turn);
  void break_unless(Reg condition);
  void turn_of(const Statement& loop, const Values& variables);
  void numeric_for(const Statement& loop, Reg start, Reg limit, Reg step);
  void generic_for(const Statement& loop);

  // expressions.cpp
  Value evaluate(const Expression* expression);
  Values evaluate_all(const Expression* expression);
  Values evaluate_list(std::span<const Expression* const> list);
  Value variable(const Expression* expression);
  /// An operand's value once those after it have been evaluated.
  Value when_used(const Expression* operand, Value evaluated);
  /// Gives up on a string that Lua might take for a number.
  void refuse_numeral(const Alternative& alternative) const;
  Value closure(const syntax::Function* function);
  Value binary(const Expression* expression);
  Value arithmetic(const Expression* expression, Value a, Value b);
  Value metamethod(const Alternative& alternative, const std::string& name);
  Reg equal(const Alternative& a, const Alternative& b);
  Reg equal(Value a, Value b);
  Value order(Op op, Value a, Value b);
  Value concatenate(const Expression* expression, Value a, Value b);
  /// The register of a value that must be a number. `complain` must not return.
  Reg to_number(Value value, const std::function<void(const Alternative&)>& complain);

  // tables.cpp
  Value import(const Reading& reading);
  Value new_table();
  Value construct(const Expression* expression);
  Value index(Value object, Value key, const Expression* named = nullptr, bool captured = false);
  Value index_host(const Alternative& tables, const Alternative& key, bool watch);
  Value index_host_by_number(const Alternative& tables, Reg key, bool watch);
  Value index_local(const Table& table, const Alternative& key);
  Value inherit(int metatable, Value object, Value key, bool watch);
  void store(Value object, Value key, Value value, const Expression* named = nullptr);
  void store_local(Table& table, const Alternative& key, Value value);
  Value length(const Alternative& object, bool at_most);
  Values each(const Alternative& table, Value visit);

  // builtins.cpp
  Values call_builtin(const Builtin& builtin, const Values& arguments, const Expression* named);
  Values call_control_builtin(const std::string& name, const Values& arguments, const Expression* named);
  Values call_number_builtin(const std::string& name, const Values& arguments, const Expression* named);
  Values give(Reg reg);
  Values call_c(const Builtin& builtin, const Values& arguments);
  Value bit_operation(const std::string& name, const std::vector<Reg>& numbers);
  Values access(bool storing, const Values& arguments);
  Value type_of(Value value);
  Reg draw(Reg key, Reg who, Reg n);
  Reg argument(const Values& arguments, size_t i, const Expression* named = nullptr);
  HostValue constant(Value value);
  Reg word(int64_t bits) { return builder_.global(Op::input, Type::i64, captures_.word(bits)); }

  Lowered& out_;
  Captures& captures_;
  Host& host_;
  const bool all_at_once_, eager_, insistent_;
  Builder builder_;
  ValueStore values_;
  Flow flow_;
  std::deque<Frame> frames_;
  std::deque<Scope> scopes_;
  std::deque<Closure> closures_;
  std::map<Flow::Slot, Table> tables_;  ///< By `exists`.
  std::deque<Body> bodies_;
  std::map<std::string, int> site_numbers_;
  Value context_ = nullptr;  ///< The table that `current()` gives.
  Flow::Slot acted_ = 0;     ///< Whether this turn may have changed the world.
  int guesses_ = 0;          ///< How many `cases` around this point had several live answers.
  int scratch_lists_ = 0;
  int steps_ = 0;
  uintptr_t stack_start_ = 0;
};

}  // namespace skein::ir
