#include "script/saved_code.h"

#include <fmt/core.h>

#include <algorithm>

#include "data/text_file.h"

namespace skein::script {

using graph::Form;
using graph::Node;
using graph::Value;

void refuse_state(std::string_view how) { throw Fault(fmt::format("the checkpoint does not fit the model: {}", how)); }

size_t SavedCode::place_of(const Node& code) {
  const double* place = std::get_if<double>(&code[graph::keys::kPlace]);
  if (place == nullptr || !(*place >= 0 && *place <= double(kMaxFileBytes))) refuse_state("a function has no place");
  return size_t(*place);
}

const Code::File& SavedCode::file_of(const Node& code) const {
  const Node* source = graph_.find(code[graph::keys::kSource], Form::source);
  if (source == nullptr || source->items.size() != 2) refuse_state("a function has no source");
  if (const auto known = files_.find(source->identity); known != files_.end()) return *known->second;

  const std::string name(graph_.text_of(source->items[0]).value_or(""));
  const syntax::Author author = source->items[1] == Value(true) ? syntax::Author::library : syntax::Author::model;
  const Code::File& file = code_.stored_file(name, source->text, author);
  files_[source->identity] = &file;
  return file;
}

const syntax::Function& SavedCode::function_of(const Node& closure) const {
  const Code::File& file = file_of(closure);
  const auto found = file.functions_by_place.find(place_of(closure));
  if (found == file.functions_by_place.end()) refuse_state("a function is not in its source");
  return *found->second;
}

std::optional<SavedCode::Frame> SavedCode::frame(const Node& frame) const {
  if (graph_.text_of(frame[graph::keys::kEngine])) return std::nullopt;
  const Code::File& file = file_of(frame);
  const syntax::CallSite* site = file.sites.at(place_of(frame));
  if (site == nullptr) refuse_state("a function is paused where it makes no call");
  const syntax::FramePlan& plan = code_.plan_of(file, *site);
  if (plan.waiting.size() != frame.items.size()) refuse_state("a paused function lacks some of its values");
  return Frame{file, *site, plan};
}

std::vector<const Node*> SavedCode::stack_of(const Node& thing) const {
  std::vector<const Node*> frames;
  const Node* stack = graph_.find(thing[graph::keys::kStack], Form::parts);
  if (stack == nullptr) return frames;
  for (const Value& item : stack->items) {
    frames.push_back(graph_.find(item, Form::parts));
    if (frames.back() == nullptr) refuse_state("a stack holds something that is no frame");
  }
  return frames;
}

Value SavedCode::variable(const Node& code, std::string_view key, bool is_shared) const {
  const auto is_it = [&](const graph::Entry& entry) { return graph_.text_of(entry.key) == key; };
  const auto found = std::ranges::find_if(code.entries, is_it);
  const Value value = found == code.entries.end() ? Value() : found->value;
  const bool is_variable = graph_.find(value, Form::variable) != nullptr;
  if (is_variable != is_shared) refuse_state(fmt::format("the variable '{}' is not as its source has it", key));
  return value;
}

}  // namespace skein::script
