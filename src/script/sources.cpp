#include "script/sources.h"

#include <algorithm>
#include <charconv>
#include <mutex>

#include "base/embedded.h"
#include "data/text_file.h"
#include "syntax/parser.h"

namespace skein {
std::span<const EmbeddedFile> lua_library();
}

namespace skein::script {
namespace {

constexpr size_t kLongestNameInLua = 59;

std::string tidy(const std::string& name) { return std::filesystem::path(name).lexically_normal(); }

}  // namespace

Sources::Sources(const std::string& model, std::map<std::string, std::string> stand_ins, bool also_on_disk)
    : folder_(std::filesystem::path(model).parent_path()),
      main_name_(std::filesystem::path(model).filename()),
      stand_ins_(std::move(stand_ins)),
      on_disk_(also_on_disk || stand_ins_.empty()) {}

bool Sources::exists(const std::string& name) const {
  std::error_code ignored;
  return stand_ins_.contains(tidy(name)) || (on_disk_ && std::filesystem::is_regular_file(shown(name), ignored));
}

const std::string& Sources::read(const std::string& name, size_t limit) {
  const std::string key = tidy(name);
  if (const auto found = files_.find(key); found != files_.end()) return found->second;
  if (const auto found = stand_ins_.find(key); found != stand_ins_.end()) return files_[key] = found->second;
  if (!on_disk_) throw Fault("this file is not among those that were kept with the run", {shown(name)});
  std::string bytes = read_file(shown(name), limit);
  return files_[key] = std::move(bytes);
}

const syntax::Chunk& Sources::add(const std::string& name, std::string_view source) {
  std::unique_ptr<syntax::Chunk> parsed = syntax::parse(shown(name), source);
  return *chunks_.try_emplace(name, std::move(parsed)).first->second;
}

std::optional<std::string_view> Sources::built_in(const std::string& name) {
  const auto found = std::ranges::find(lua_library(), name, &EmbeddedFile::name);
  return found == lua_library().end() ? std::nullopt : std::optional(found->bytes);
}

syntax::Author Sources::author(const std::string& name) const {
  if (chunks_.contains(name)) return syntax::Author::model;
  const bool public_library =
      name.starts_with("skein/") && !name.starts_with("skein/private/") && name != "skein/init.lua";
  return public_library ? syntax::Author::library : syntax::Author::engine;
}

const syntax::Chunk* Sources::chunk(const std::string& name) const {
  if (const auto found = chunks_.find(name); found != chunks_.end()) return found->second.get();
  // The library is parsed once for the process.
  static std::mutex mutex;
  static auto& parsed = *new std::map<std::string, std::unique_ptr<syntax::Chunk>>;
  const std::scoped_lock lock(mutex);
  if (const auto found = parsed.find(name); found != parsed.end()) return found->second.get();
  const std::optional<std::string_view> source = built_in(name);
  return source ? (parsed[name] = syntax::parse(name, *source, author(name))).get() : nullptr;
}

std::optional<Place> Sources::take_place(std::string& message) const {
  const auto take = [&](std::string_view name) {
    for (const std::string_view start : {name, name.substr(0, kLongestNameInLua)}) {
      if (!message.starts_with(start) || message[start.size()] != ':') continue;
      int line = 0;
      const char* end = std::from_chars(&message[start.size() + 1], &*message.end(), line).ptr;
      if (line == 0 || !std::string_view(end).starts_with(": ")) continue;
      message.erase(0, end + 2 - message.data());
      return line;
    }
    return 0;
  };
  std::optional<Place> place;
  // A message that was caught and raised again has several; the innermost comes last.
  for (size_t before = 0; std::exchange(before, message.size()) != message.size();) {
    for (const auto& [name, chunk] : chunks_)
      if (const int line = take(name); line > 0) place = {chunk->name, line};
    for (const EmbeddedFile& file : lua_library()) take(file.name);
  }
  return place;
}

void Sources::add_source_line(Fault& fault) const {
  for (const auto& [name, chunk] : chunks_)
    if (chunk->name == fault.place.file && fault.source_line.empty())
      fault.source_line = chunk->line_text(fault.place.line);
}

}  // namespace skein::script
