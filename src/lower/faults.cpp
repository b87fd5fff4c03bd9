// How lowering ends badly: by giving up, by a fault now, or by a site at which the kernel fails when it runs.
#include <fmt/core.h>

#include "lower/captured_writes.h"
#include "lower/evaluator.h"
#include "lower/origin.h"

namespace skein::lower {
namespace {

// The same for sites that are the same. The control characters keep the parts from running together.
std::string identity_of(const Site& site) {
  std::string text = fmt::format("{}:{}:{}", site.place.file, site.place.line, int(site.kind));
  for (const Site::Call& call : site.trace)
    text += fmt::format("\5{}:{}:{}", call.line.line, call.line_defined, call.name);
  for (const Site::Piece& piece : site.pieces) {
    text += piece.text;
    text += piece.has_value ? '\1' : '\2';
    if (piece.is_pooled) text += '\4';
    for (const std::string& choice : piece.choices) text += choice + '\3';
  }
  return text;
}

}  // namespace

// Where no line of the model is running, one of the public library's will do.
Place Evaluator::place(int level) const {
  for (const syntax::Author author : {syntax::Author::model, syntax::Author::library}) {
    Place found;
    int levels_left = level;
    for (auto frame = frames_.rbegin(); frame != frames_.rend() && levels_left > 0; ++frame) {
      if (frame->function->chunk->author != author) continue;
      found = {frame->function->chunk->name, frame->line};
      --levels_left;
    }
    if (found.line > 0) return found;
  }
  return {};
}

// What was made stale may have been a table, which could be kept in memory.
void Evaluator::give_up(const std::string& reason) const {
  bool has_learned = false;
  if (reason == kKeepsFromLoop) {
    for (const Flow::Slot table : flow_.lost_tables()) has_learned |= learn_to_move(table);
  }
  if (has_learned) throw TryAgain{};
  throw NotCompiled{reason, place()};
}

void Evaluator::write_to_captured(const std::string& what) const {
  if (all_at_once_) throw Fault(captured_write_cause(what), place());
  give_up("it assigns to " + what + ", which lives outside the world");
}

int Evaluator::new_site(Site site) {
  if (is_mind_) site.trace = trace();
  const auto [entry, is_new] = site_numbers_.try_emplace(identity_of(site), int(out_.sites.size()));
  if (is_new) out_.sites.push_back(std::move(site));
  return entry->second;
}

void Evaluator::poll() {
  const int site = new_site({.place = place(), .kind = Site::Kind::stop});
  builder_.append({.op = Op::poll, .site = site});
}

// The text of the message stays with the site. The kernel reports only its numbers, and which strings it chose.
void Evaluator::end_in_failure(const Alternative& message, int level) {
  Site site{place(level)};
  std::vector<Reg> reported;
  const std::vector<Alternative> parts =
      message.shape == Shape::text ? message.pieces->alternatives : std::vector{message};
  for (const Alternative& part : parts) {
    Site::Piece& piece = site.pieces.emplace_back();
    const std::optional<HostValue> known = values_.known(part);
    if (known && known->type == HostValue::Type::string) {
      piece.text = known->text;
      continue;
    }
    if (part.shape != Shape::number && type_name(part) != "string") give_up("it raises an error that is not text");
    piece.has_value = true;
    piece.is_pooled = part.shape == Shape::pooled;
    reported.push_back(builder_.convert(part.regs[0], Type::f64));
    if (part.shape != Shape::choice) continue;
    for (const HostValue& option : *part.options) piece.choices.push_back(option.text);
  }
  if (reported.size() > ir::kMaxFailureValues) give_up("its error message has too many parts");
  flow_.end_in_failure(new_site(std::move(site)), std::move(reported));
}

void Evaluator::end_in_failure(Value message, int level) {
  cases(message, [&](const Alternative& each) {
    end_in_failure(each, level);
    return Values{};
  });
}

void Evaluator::fail(Value message, int level) {
  end_in_failure(message, level);
  throw Unreachable{};
}

// In LuaJIT's words, so that a fault reads the same compiled or not.
void Evaluator::fail_to(const std::string& action, const Alternative& culprit, const Expression* named) {
  if (culprit.shape == Shape::text) give_up(kBuildsString);
  const std::string type = fmt::format("a {} value", type_name(culprit));
  const bool is_method = action == "call" && named != nullptr && named->form == Expression::Form::method_call;
  const Origin origin = is_method ? Origin{"method", named->text} : origin_of(named, running_function());
  if (origin.sort.empty()) fail(fmt::format("attempt to {} {}", action, type));
  fail(fmt::format("attempt to {} {} '{}' ({})", action, origin.sort, origin.name, type));
}

}  // namespace skein::lower
