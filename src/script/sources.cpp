#include "script/sources.h"

#include <algorithm>
#include <charconv>
#include <mutex>

#include "base/embedded.h"
#include "data/text_file.h"
#include "script/written_calls.h"
#include "syntax/parser.h"

namespace skein {
std::span<const EmbeddedFile> lua_library();
}

namespace skein::script {
namespace {

// LuaJIT cuts a longer name short in its messages.
constexpr size_t kLongestNameInLua = 59;

std::string tidy(const std::string& name) { return std::filesystem::path(name).lexically_normal(); }

// Takes "name:line: " off the start of a message and gives the line, or gives 0 if it does not start so.
int take_prefix(std::string& message, std::string_view name) {
  constexpr std::string_view kAfterLine = ": ";
  std::string_view rest = message;
  if (!rest.starts_with(name)) return 0;
  rest.remove_prefix(name.size());
  if (!rest.starts_with(':')) return 0;
  rest.remove_prefix(1);

  int line = 0;
  const char* after_digits = std::from_chars(rest.data(), rest.data() + rest.size(), line).ptr;
  rest.remove_prefix(after_digits - rest.data());
  if (line == 0 || !rest.starts_with(kAfterLine)) return 0;
  message.erase(0, message.size() - rest.size() + kAfterLine.size());
  return line;
}

int take_line_of(std::string& message, std::string_view file) {
  const int line = take_prefix(message, file);
  return line != 0 ? line : take_prefix(message, file.substr(0, kLongestNameInLua));
}

// The library is parsed once for the process, and never destroyed.
const syntax::Chunk* built_in_chunk(const std::string& name, syntax::Author author) {
  static std::mutex mutex;
  static auto& parsed = *new std::map<std::string, std::unique_ptr<syntax::Chunk>>;
  const std::scoped_lock lock(mutex);
  if (!parsed.contains(name)) {
    const std::optional<std::string_view> source = Sources::built_in(name);
    if (!source) return nullptr;
    parsed.emplace(name, syntax::parse(name, *source, author));
  }
  return parsed.at(name).get();
}

}  // namespace

Sources::Sources(const std::string& model, std::map<std::string, std::string> stand_ins, bool also_on_disk)
    : folder_(std::filesystem::path(model).parent_path()),
      main_name_(std::filesystem::path(model).filename()),
      stand_ins_(std::move(stand_ins)),
      on_disk_(also_on_disk || stand_ins_.empty()) {}

Place Sources::shown(const Place& line) const {
  if (line.line == 0) return {};
  return {chunk(line.file)->name, line.line};
}

bool Sources::exists(const std::string& name) const {
  if (stand_ins_.contains(tidy(name))) return true;
  std::error_code ignored;
  return on_disk_ && std::filesystem::is_regular_file(shown(name), ignored);
}

const std::string& Sources::read(const std::string& name, size_t limit) {
  const std::string key = tidy(name);
  if (!files_.contains(key)) {
    const bool has_stand_in = stand_ins_.contains(key);
    if (!has_stand_in && !on_disk_)
      throw Fault("this file is not among those that were kept with the run", {shown(name)});
    files_.emplace(key, has_stand_in ? stand_ins_.at(key) : read_file(shown(name), limit));
  }
  return files_.at(key);
}

const syntax::Chunk& Sources::add_file(const std::string& name) {
  return add(name, decode_text(read(name, kMaxSourceBytes), shown(name)));
}

// The first tree under a name stays, since kernels and closures point into it.
const syntax::Chunk& Sources::add(const std::string& name, std::string_view source) {
  chunks_.try_emplace(name, syntax::parse(shown(name), source));
  return *chunks_.at(name);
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
  return built_in_chunk(name, author(name));
}

// A message that was caught and raised again has several places; the innermost comes last.
std::optional<Place> Sources::take_place(std::string& message) const {
  std::optional<Place> place;
  size_t size_before = 0;
  do {
    size_before = message.size();
    for (const auto& [name, chunk] : chunks_) {
      const int line = take_line_of(message, name);
      if (line > 0) place = {chunk->name, line};
    }
    for (const EmbeddedFile& file : lua_library()) take_line_of(message, file.name);
  } while (message.size() < size_before);
  return place;
}

void Sources::add_source_line(Fault& fault) const {
  for (const auto& [name, chunk] : chunks_) {
    if (chunk->name == fault.place.file && fault.source_line.empty())
      fault.source_line = chunk->line_text(fault.place.line);
    advise_on_empty_sum(*chunk, fault);
  }
}

}  // namespace skein::script
