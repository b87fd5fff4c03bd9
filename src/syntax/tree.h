#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

namespace skein::syntax {

struct Chunk;
struct Function;
struct Statement;
using Block = std::vector<const Statement*>;

struct Local {
  std::string name;
  const Function* owner = nullptr;
  bool reassigned = false;
  bool literal = false;  ///< Its first value is written out in numbers, so it is the same in every run.
};

enum class Operator : uint8_t {
  add,
  subtract,
  multiply,
  divide,
  modulo,
  power,
  concat,
  equal,
  unequal,
  less,
  at_most,
  greater,
  at_least,
  and_,
  or_,
  negate,
  not_,
  length
};

struct Expression {
  enum class Form : uint8_t {
    nil,
    true_,
    false_,
    number,
    string,
    varargs,
    function,
    local,
    global,       ///< `text`
    index,        ///< parts: object, key
    call,         ///< parts: callee, arguments
    method_call,  ///< parts: object, arguments; `text` is the method
    table,        ///< parts: key (null where positional), value, key, value, ...
    unary,
    binary,
    parentheses
  };
  Form form = Form::nil;
  Operator op = Operator::add;
  bool is_outer = false;  ///< Of a local: whether it belongs to another function.
  int line = 0;
  size_t begin = 0;  ///< This and the next two are offsets in the source.
  size_t end = 0;
  size_t operator_at = 0;
  double number = 0;
  std::string text;
  const Local* local = nullptr;
  const Function* function = nullptr;
  std::vector<const Expression*> parts;

  [[nodiscard]] bool is_call() const { return form == Form::call || form == Form::method_call; }
};

struct Statement {
  enum class Form : uint8_t {
    local,
    local_function,
    assign,
    call,
    do_,
    while_,
    repeat,
    if_,  ///< One block for each of `values`, and perhaps one more for `else`.
    numeric_for,
    generic_for,
    return_,
    break_,
    goto_,
    label
  };
  Form form = Form::do_;
  int line = 0;
  int last_line = 0;
  size_t begin = 0;
  size_t end = 0;
  size_t body_at = 0;  ///< Where a loop's body starts.
  std::string label;   ///< Of a label or a `goto`.
  std::vector<const Local*> locals;
  std::vector<const Expression*> targets;
  std::vector<const Expression*> values;
  std::vector<Block> blocks;
};

struct Function {
  const Chunk* chunk = nullptr;
  const Function* parent = nullptr;
  int number = 0;  ///< Counts the chunk's functions from 0, which is the chunk itself.
  int line = 0;    ///< Of its parameters, as LuaJIT reports it, or of the `function` that starts a statement.
  size_t parameters_end = 0;
  bool has_written_parameters = false;
  bool varargs = false;
  std::vector<const Local*> parameters;
  Block body;
};

/// Whose code a chunk is. Faults are placed in the innermost line of a model.
enum class Author : uint8_t { model, library, engine };

/// A parsed file. It owns its nodes, which point to one another and so never move.
struct Chunk {
  std::string name;
  std::string source;
  Author author = Author::model;
  std::deque<Function> functions;
  std::deque<Statement> statements;
  std::deque<Expression> expressions;
  std::deque<Local> locals;

  /// A line of the source for a message: without its indent, and cut short if long. "" if there is no such line.
  [[nodiscard]] std::string line_text(int line) const;
};

}  // namespace skein::syntax
