#include "script/code.h"

#include <algorithm>
#include <array>

#include "script/lua_table.h"
#include "script/written_calls.h"
#include "syntax/excerpt.h"
#include "syntax/rewrite.h"

namespace skein::script {
namespace {

std::vector<std::string> parameter_names(lua_State* lua, int index) {
  const StackGuard guard(lua);
  lua_pushvalue(lua, index);
  std::vector<std::string> names;
  for (int number = 1;; ++number) {
    const char* name = lua_getlocal(lua, nullptr, number);
    if (name == nullptr) return names;
    names.emplace_back(name);
  }
}

// Which of a chunk's functions on one line the closure at `index` is. Null unless just one is like it.
const syntax::Function* function_like(lua_State* lua, int index, const syntax::Chunk& chunk, int line) {
  const std::vector<std::string> names = parameter_names(lua, index);
  const bool is_stamped = !names.empty() && names.back().starts_with(syntax::kStamp);
  if (is_stamped) return &chunk.functions.at(std::stoul(names.back().substr(syntax::kStamp.size())));

  // Without a stamp it takes `...`, or is the engine's own.
  const syntax::Function* found = nullptr;
  for (const syntax::Function& function : chunk.functions) {
    const bool would_be_stamped = chunk.author != syntax::Author::engine && !function.varargs;
    if (function.line != line || would_be_stamped) continue;
    if (!std::ranges::equal(function.parameters, names, {}, &syntax::Local::name)) continue;
    if (found != nullptr) return nullptr;
    found = &function;
  }
  return found;
}

}  // namespace

Code::File::File(std::string name, const syntax::Chunk& chunk, const std::set<std::string>& may_fail)
    : name(std::move(name)), sites(chunk, may_fail) {
  for (const syntax::Function& function : chunk.functions) {
    functions_by_line.emplace(function.line, &function);
    functions_by_place.emplace(function.parameters_end, &function);
  }
}

const Code::File& Code::file_of(const std::string& name, const syntax::Chunk& chunk) {
  return files_.try_emplace(&chunk, name, chunk, script_.may_fail).first->second;
}

// What is loaded takes the helpers, in the order of syntax/rewrite.h, and returns the function that this pushes.
void Code::load(lua_State* lua, const std::string& name, const std::string& text, const File& file) {
  const int status = luaL_loadbuffer(lua, text.data(), text.size(), ("=" + name).c_str());
  if (status != 0) {
    std::string message = text_at(lua, -1);
    const Place place = script_.sources.take_place(message).value_or(Place{file.sites.chunk.name});
    throw Fault("syntax error: " + message, place);
  }
  script_.push_entry(lua, "globals");
  lua_setfenv(lua, -2);

  constexpr std::array kHelpers{"notes", "power", "start", "key", "length", "pass"};
  script_.push_entry(lua, "helpers");
  const int helpers = lua_gettop(lua);
  for (const char* helper : kHelpers) lua_getfield(lua, helpers, helper);
  lua_remove(lua, helpers);
  lua_call(lua, kHelpers.size(), 1);
}

void Code::push_chunk(lua_State* lua, const std::string& name, const syntax::Chunk& chunk) {
  announce_calls(lua, chunk);
  const File& file = file_of(name, chunk);
  loaded_.try_emplace(name, Loaded{&file});
  load(lua, name, syntax::rewrite(file.sites), file);
}

Code::Definition Code::locate(lua_State* lua, int index, const lua_Debug& info, bool is_running) const {
  const auto loaded = info.source[0] == '=' ? loaded_.find(std::string_view(info.source + 1)) : loaded_.end();
  if (loaded == loaded_.end()) return {};
  const auto& [file, excerpted] = loaded->second;
  const syntax::Chunk& chunk = file->sites.chunk;
  const auto in_file = [&](int line) {
    return loaded->second.excerpted == nullptr ? line : script_.sources.unmasked(Place{loaded->first, line}).line;
  };

  const int line_defined = in_file(info.linedefined);
  Definition found{file, nullptr, is_running ? in_file(info.currentline) : line_defined};
  if (excerpted != nullptr && info.linedefined == syntax::Excerpt::kOwnLine) {
    found.function = excerpted;
  } else if (excerpted == nullptr && info.lastlinedefined > file->sites.line_at(chunk.source.size())) {
    found.function = &chunk.functions.front();
  } else if (file->functions_by_line.count(line_defined) == 1) {
    found.function = file->functions_by_line.find(line_defined)->second;
  } else {
    found.function = function_like(lua, index, chunk, line_defined);
  }
  return found;
}

const syntax::Function* Code::definition(lua_State* lua, int index) const {
  if (!lua_isfunction(lua, index)) return nullptr;
  const LuaTable function(lua, index);
  lua_Debug info;
  lua_pushvalue(lua, function.index());
  lua_getinfo(lua, ">S", &info);
  if (const Definition found = locate(lua, function.index(), info, false); found.file != nullptr)
    return found.function != nullptr && found.function->number > 0 ? found.function : nullptr;

  const syntax::Chunk* chunk = info.source[0] == '=' ? script_.sources.chunk(info.source + 1) : nullptr;
  return chunk == nullptr ? nullptr : function_like(lua, function.index(), *chunk, info.linedefined);
}

const Code::File& Code::stored_file(const std::string& name, std::string_view source, syntax::Author author) {
  return file_of(name, script_.sources.add_stored(name, source, author));
}

const syntax::FramePlan& Code::plan_of(const File& file, const syntax::CallSite& site) {
  const auto known = plans_.find(&site);
  if (known != plans_.end()) return known->second;
  return plans_.emplace(&site, syntax::plan_frame(file.sites, site)).first->second;
}

template <class Excerpt>
int Code::maker_of(lua_State* lua, const void* node, const File& file, const syntax::Function& function,
                   Excerpt excerpt) {
  if (const auto known = makers_.find(node); known != makers_.end()) return known->second;
  syntax::Excerpt made = excerpt();
  const std::string name = script_.sources.add_excerpt(file.name, std::move(made.lines));
  loaded_.try_emplace(name, Loaded{&file, &function});
  load(lua, name, made.text, file);
  return makers_[node] = luaL_ref(lua, LUA_REGISTRYINDEX);
}

void Code::push_closure(lua_State* lua, const File& file, const syntax::Function& function) {
  const auto excerpt = [&] { return syntax::excerpt_of(file.sites, function); };
  lua_rawgeti(lua, LUA_REGISTRYINDEX, maker_of(lua, &function, file, function, excerpt));
  lua_call(lua, 0, 1);
}

int Code::resumer_of(lua_State* lua, const File& file, const syntax::CallSite& site) {
  const auto excerpt = [&] { return syntax::excerpt_from(file.sites, site, plan_of(file, site)); };
  return maker_of(lua, &site, file, *site.function, excerpt);
}

bool Code::can_resume(lua_State* lua, const syntax::CallSite& site) {
  try {
    resumer_of(lua, files_.at(site.function->chunk), site);
    return true;
  } catch (const Fault&) {
    return false;
  }
}

void Code::push_resumer(lua_State* lua, const File& file, const syntax::CallSite& site) {
  lua_rawgeti(lua, LUA_REGISTRYINDEX, resumer_of(lua, file, site));
  lua_call(lua, 0, 1);
}

}  // namespace skein::script
