#pragma once

#include <optional>

#include "syntax/tokens.h"

namespace skein::syntax {

/// Lua's grammar, by recursive descent. Use `parse`.
class Parser : Tokens {
 public:
  explicit Parser(Chunk& chunk) : Tokens(chunk) {}
  void file();

 private:
  using Form = Expression::Form;
  using Does = Statement::Form;

  static constexpr int kMaxNesting = 180;
  static constexpr int kMaxChain = 2000;  ///< `a + b + ...` parses in a loop, but the tree is walked by recursion.

  /// Counts one level of nesting while it lives, and refuses too many before the stack could run out.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    ~Nested() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  // expressions.cpp
  Expression* start(Form form, const Expression* first = nullptr);
  Expression* finish(Expression* node) const;
  void used_here(const Expression* value) const;
  Expression* variable();
  Expression* name_as_string();
  Expression* field_of(const Expression* object);
  Expression* table();
  void parameters(Function& function);
  Expression* function(int line, bool method);
  Expression* with_arguments(Expression* call);
  Expression* prefix();
  Expression* suffixed();
  [[nodiscard]] std::optional<Form> literal_ahead() const;
  [[nodiscard]] std::optional<Operator> unary_ahead() const;
  Expression* simple();
  Expression* operand();
  Expression* expression(int binding = 0);
  void list(std::vector<const Expression*>& into);

  // statements.cpp
  Local* new_local(std::string name);
  std::vector<Local*> new_locals();
  void bring_into_scope(const std::vector<const Local*>& locals);
  [[nodiscard]] bool at_block_end() const;
  Block statements();
  Block block(const std::vector<const Local*>& locals = {});
  void loop_body(Statement& loop, std::string_view opener);
  void add_target(Statement& assignment, const Expression* target);
  void if_statement(Statement& node);
  void for_statement(Statement& node);
  void repeat_statement(Statement& node);
  void function_statement(Statement& node);
  void local_statement(Statement& node);
  void call_or_assignment(Statement& node);
  const Statement* statement();

  Function* function_ = nullptr;     ///< The one being parsed.
  std::vector<const Local*> scope_;  ///< The locals in sight, innermost last.
  int depth_ = 0;
};

}  // namespace skein::syntax
