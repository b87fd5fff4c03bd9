#include "live/outline.h"

#include <algorithm>
#include <functional>
#include <list>
#include <vector>

#include "base/fault.h"
#include "data/text_file.h"
#include "syntax/parser.h"

namespace skein::live {
namespace {

using syntax::Expression;
using syntax::Local;
using syntax::Statement;
using Form = Expression::Form;

// "name" for `x.name`, and otherwise "".
std::string member_of(const Expression& expression) {
  const bool is_member = expression.form == Form::index && expression.parts[1]->form == Form::string;
  return is_member ? expression.parts[1]->text : "";
}

bool is_global(const Expression& expression, std::string_view name) {
  return expression.form == Form::global && expression.text == name;
}

// One parsed file, taken apart into the statements at its top level.
class Outline {
 public:
  // A statement, with all that is written inside it.
  struct Part {
    const Statement* statement = nullptr;
    std::vector<const Expression*> expressions;
    std::vector<const Statement*> statements;  // Itself too.
    bool is_chosen = false;
  };

  // Throws Fault if it is not Lua.
  explicit Outline(const std::string& bytes) : chunk_(syntax::parse("", decode_text(bytes, ""))) {
    for (const Statement* statement : chunk_->functions.front().body) parts_.push_back({statement});
    for (const Expression& expression : chunk_->expressions) {
      if (Part* const part = part_at(expression.begin)) part->expressions.push_back(&expression);
    }
    for (const Statement& statement : chunk_->statements) {
      if (Part* const part = part_at(statement.begin)) part->statements.push_back(&statement);
      const size_t given = statement.form == Statement::Form::local ? statement.values.size() : 0;
      for (size_t i = 0; i < std::min(given, statement.locals.size()); ++i)
        first_values_[statement.locals[i]] = statement.values[i];
    }
  }

  // Chooses every candidate, and then lets go of each that makes or changes a local which the rest of the file uses,
  // until none does. What is left serves only itself.
  void choose(const std::function<bool(const Part&)>& is_candidate) {
    for (Part& part : parts_) part.is_chosen = is_candidate(part);
    for (bool again = true; again;) {
      const std::set<const Local*> needed = locals_of_the_rest();
      again = false;
      for (Part& part : parts_) {
        if (!part.is_chosen || !touches_any(part, needed)) continue;
        part.is_chosen = false;
        again = true;
      }
    }
  }

  // Chooses some expressions, with all that is in them, whatever becomes of their statements. Call it before `choose`.
  void choose_within(const std::function<bool(const Expression&)>& is_wanted) {
    for (const Expression& expression : chunk_->expressions) {
      if (is_wanted(expression)) chosen_expressions_.push_back(&expression);
    }
  }

  [[nodiscard]] bool is_chosen(const Part& part, const Expression& expression) const {
    const auto holds_it = [&](const Expression* outer) {
      return outer->begin <= expression.begin && expression.begin < outer->end;
    };
    return part.is_chosen || std::ranges::any_of(chosen_expressions_, holds_it);
  }

  [[nodiscard]] std::string chosen_text() const {
    std::string text;
    const auto add = [&](const auto* piece) { text += source().substr(piece->begin, piece->end - piece->begin); };
    std::ranges::for_each(chosen_expressions_, add);
    for (const Part& part : parts_) {
      if (part.is_chosen) add(part.statement);
    }
    return text;
  }

  // Null unless it is a local that keeps its first value.
  [[nodiscard]] const Expression* value_of(const Expression& name) const {
    const auto found = first_values_.find(name.local);
    return name.form != Form::local || found == first_values_.end() || name.local->reassigned ? nullptr : found->second;
  }

  // As in `sk.view { ... }`.
  [[nodiscard]] bool is_call_of(const Expression& call, std::string_view function) const {
    if (call.form != Form::call || member_of(*call.parts[0]) != function) return false;
    const Expression* const library = value_of(*call.parts[0]->parts[0]);
    return library != nullptr && library->form == Form::call && library->parts.size() == 2 &&
           is_global(*library->parts[0], "require") && library->parts[1]->text == "skein";
  }

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] const std::string& source() const { return chunk_->source; }

 private:
  Part* part_at(size_t offset) {
    const auto after =
        std::ranges::upper_bound(parts_, offset, {}, [](const Part& part) { return part.statement->begin; });
    return after == parts_.begin() ? nullptr : &*std::prev(after);
  }

  [[nodiscard]] std::set<const Local*> locals_of_the_rest() const {
    std::set<const Local*> locals;
    for (const Part& part : parts_) {
      for (const Expression* expression : part.expressions) {
        if (expression->form == Form::local && !is_chosen(part, *expression)) locals.insert(expression->local);
      }
    }
    return locals;
  }

  // What a function's body assigns to does not count, since that happens only where the function is used.
  static bool touches_any(const Part& part, const std::set<const Local*>& locals) {
    const auto is_among = [&](const Local* local) { return locals.contains(local); };
    if (std::ranges::any_of(part.statement->locals, is_among)) return true;
    if (std::ranges::count(part.expressions, Form::function, &Expression::form) > 0) return false;
    return std::ranges::any_of(part.statements, [&](const Statement* statement) {
      return std::ranges::any_of(statement->targets, [&](const Expression* target) {
        return is_among(target->form == Form::index ? target->parts[0]->local : target->local);
      });
    });
  }

  std::unique_ptr<syntax::Chunk> chunk_;
  std::vector<Part> parts_;
  std::vector<const Expression*> chosen_expressions_;
  std::map<const Local*, const Expression*> first_values_;
};

bool is_harmless(const Outline& outline, const Expression& expression) {
  if (expression.form == Form::function) return false;
  if (expression.form == Form::method_call) return expression.text == "format";
  if (expression.form != Form::call || outline.is_call_of(expression, "view")) return true;
  const Expression& callee = *expression.parts[0];
  if (is_global(callee, "pairs") || is_global(callee, "ipairs") || is_global(callee, "tostring")) return true;
  const std::string member = member_of(callee);
  return !member.empty() && is_global(*callee.parts[0], "math") && !member.starts_with("random");
}

// It may assign only to locals, and into tables that locals were made with.
bool is_harmless(const Outline& outline, const Statement& statement) {
  using enum Statement::Form;
  if (statement.form == return_ || statement.form == goto_ || statement.form == label) return false;
  if (statement.form == local_function) return false;
  return std::ranges::all_of(statement.targets, [&](const Expression* target) {
    if (target->form != Form::index) return target->form == Form::local;
    const Expression* const table = outline.value_of(*target->parts[0]);
    return table != nullptr && table->form == Form::table;
  });
}

// Line for line.
std::string without_view(const std::string& bytes) {
  Outline outline(bytes);
  outline.choose([&](const Outline::Part& part) {
    const auto harmless = [&](const auto* piece) { return is_harmless(outline, *piece); };
    return std::ranges::all_of(part.expressions, harmless) && std::ranges::all_of(part.statements, harmless);
  });
  std::string text;
  for (const Outline::Part& part : outline.parts()) {
    const Statement& statement = *part.statement;
    if (part.is_chosen) continue;
    text += std::to_string(statement.line) + ':';
    text += outline.source().substr(statement.begin, statement.end - statement.begin) + '\n';
  }
  return text;
}

// As in `sk.module "sow" { when = "setup", run = sow }`.
bool is_module_of_setup(const Expression& table) {
  if (table.form != Form::table) return false;
  std::map<std::string, const Expression*> options;
  for (size_t at = 0; at < table.parts.size(); at += 2) {
    const Expression* const key = table.parts[at];
    if (key != nullptr && key->form == Form::string) options[key->text] = table.parts[at + 1];
  }
  const Expression* const when = options["when"];
  return options.contains("run") && when != nullptr && when->form == Form::string && when->text == "setup";
}

// Each Lua file, with the parts that serve setup chosen.
std::list<Outline> setups_in(const Files& files) {
  std::list<Outline> outlines;
  for (const auto& [name, bytes] : files) {
    if (!name.ends_with(".lua")) continue;
    Outline& outline = outlines.emplace_back(bytes);
    outline.choose_within(
        [&](const Expression& each) { return outline.is_call_of(each, "setup") || is_module_of_setup(each); });
    outline.choose([](const Outline::Part& part) {
      const Statement& statement = *part.statement;
      if (statement.form == Statement::Form::local_function) return true;
      return statement.form == Statement::Form::local && statement.values.size() == 1 &&
             statement.values[0]->form == Form::function;
    });
  }
  return outlines;
}

// The names that some code reads from tables.
struct Reads {
  std::set<std::string> of_params;
  std::set<std::string> of_anything;
  bool of_any_param = false;  // Whether it works out the name of one as it runs.
};

// Returns whether the table of params gets out of sight, as by being passed on.
bool note_reads(const Outline& outline, const Outline::Part& part, Reads& in_setup, Reads& elsewhere) {
  const auto is_params = [&](const Expression& name) {
    const Expression* const value = outline.value_of(name);
    return value != nullptr && outline.is_call_of(*value, "params");
  };
  const Statement& statement = *part.statement;
  const bool is_declaration = statement.form == Statement::Form::local && statement.values.size() == 1;
  int loose_uses = 0;
  for (const Expression* expression : part.expressions) {
    Reads& reads = outline.is_chosen(part, *expression) ? in_setup : elsewhere;
    const bool is_bound = is_declaration && expression == statement.values[0] && !statement.locals[0]->reassigned;
    if (is_params(*expression) || (outline.is_call_of(*expression, "params") && !is_bound)) ++loose_uses;
    if (expression->form == Form::string && expression->text.starts_with("params/")) reads.of_any_param = true;
    if (expression->form != Form::index) continue;

    const std::string member = member_of(*expression);
    reads.of_anything.insert(member);
    if (!is_params(*expression->parts[0])) continue;
    --loose_uses;
    reads.of_params.insert(member);
    if (member.empty()) reads.of_any_param = true;
  }
  return loose_uses > 0;
}

}  // namespace

bool differ_only_in_view(const std::string& one, const std::string& other) {
  try {
    return without_view(one) == without_view(other);
  } catch (const Fault&) {
    return false;
  }
}

std::string setup_text(const Files& files) {
  std::string text;
  try {
    for (const Outline& outline : setups_in(files)) text += outline.chosen_text();
  } catch (const Fault&) {
    return "";
  }
  return text;
}

std::set<std::string> read_by_setup_alone(const Files& files, const std::set<std::string>& params) {
  Reads in_setup;
  Reads elsewhere;
  bool is_out_of_sight = false;
  try {
    for (const Outline& outline : setups_in(files)) {
      for (const Outline::Part& part : outline.parts())
        is_out_of_sight |= note_reads(outline, part, in_setup, elsewhere);
    }
  } catch (const Fault&) {
    return {};
  }

  std::set<std::string> found;
  const std::set<std::string>& read_later = is_out_of_sight ? elsewhere.of_anything : elsewhere.of_params;
  const std::set<std::string>& read_first = is_out_of_sight ? in_setup.of_anything : in_setup.of_params;
  for (const std::string& name : params) {
    if (read_first.contains(name) && !read_later.contains(name) && !elsewhere.of_any_param) found.insert(name);
  }
  return found;
}

}  // namespace skein::live
