#include "script/sources.h"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <charconv>
#include <mutex>
#include <utility>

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
// The name of an excerpt is this and a number.
constexpr std::string_view kExcerpt = "skein/excerpt/";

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

std::map<std::string, std::string> decompressed_library() {
  std::map<std::string, std::string> texts;
  for (const EmbeddedFile& file : lua_library()) {
    std::string& text = texts[std::string(file.name)];
    text.resize(ZSTD_getFrameContentSize(file.bytes.data(), file.bytes.size()));
    const size_t size = ZSTD_decompress(text.data(), text.size(), file.bytes.data(), file.bytes.size());
    if (size != text.size()) throw std::bad_alloc();  // Nothing else can go wrong.
  }
  return texts;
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

std::vector<std::string> files_of_module(const std::string& name) {
  std::string path = name;
  if (path.find('/') == std::string::npos) std::ranges::replace(path, '.', '/');
  return {path + ".lua", path + "/init.lua"};
}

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
  if (supplier && supplier(tidy(name))) return true;
  std::error_code ignored;
  return on_disk_ && std::filesystem::is_regular_file(shown(name), ignored);
}

const std::string& Sources::read(const std::string& name, size_t limit) {
  const std::string key = tidy(name);
  if (supplier && !files_.contains(key) && !stand_ins_.contains(key)) {
    std::optional<std::string> supplied = supplier(key);
    if (supplied && supplied->size() > limit)
      throw Fault("this file is over the limit of " + std::to_string(limit >> 20U) + " MB", {shown(name)});
    if (supplied) files_.emplace(key, std::move(*supplied));
  }
  if (!files_.contains(key)) {
    const bool has_stand_in = stand_ins_.contains(key);
    if (!has_stand_in && !on_disk_)
      throw Fault("this file is not among those that were kept with the run, or packed with the model", {shown(name)});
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
  static const auto& texts = *new std::map<std::string, std::string>(decompressed_library());  // Never destroyed.
  const auto found = texts.find(name);
  if (found == texts.end()) return std::nullopt;
  return found->second;
}

syntax::Author Sources::author(const std::string& name) const {
  if (chunks_.contains(name)) return syntax::Author::model;
  if (const auto stored = stored_.find(name); stored != stored_.end()) return stored->second->author;
  const bool public_library =
      name.starts_with("skein/") && !name.starts_with("skein/private/") && name != "skein/init.lua";
  return public_library ? syntax::Author::library : syntax::Author::engine;
}

const syntax::Chunk* Sources::chunk(const std::string& name) const {
  if (const auto found = chunks_.find(name); found != chunks_.end()) return found->second.get();
  if (const syntax::Chunk* built = built_in_chunk(name, author(name))) return built;
  const auto stored = stored_.find(name);
  return stored == stored_.end() ? nullptr : stored->second.get();
}

const syntax::Chunk& Sources::add_stored(const std::string& name, std::string_view source, syntax::Author author) {
  if (built_in(name) && this->author(name) != author) throw Fault(fmt::format("no model has a file '{}'", name));
  const auto is_it = [&](const syntax::Chunk* tree) { return tree->author == author && tree->source == source; };
  if (const syntax::Chunk* present = chunk(name); present != nullptr && is_it(present)) return *present;
  for (auto [stored, end] = stored_.equal_range(name); stored != end; ++stored)
    if (is_it(stored->second.get())) return *stored->second;
  const std::string title = author == syntax::Author::model ? shown(name) : name;
  return *stored_.emplace(name, syntax::parse(title, source, author))->second;
}

// A file that cannot be read or parsed is left for `require` to report, if it ever comes to that.
void Sources::read_required_files() {
  if (std::exchange(chunks_searched_, chunks_.size()) == chunks_.size()) return;
  std::vector<std::string> wanted;
  for (const auto& [name, chunk] : chunks_) std::ranges::copy(written_requires(*chunk), std::back_inserter(wanted));
  while (!wanted.empty()) {
    const std::vector<std::string> names = files_of_module(wanted.back());
    wanted.pop_back();
    const auto name = std::ranges::find_if(names, [&](const std::string& each) { return exists(each); });
    if (name == names.end() || name->starts_with("skein/") || files_.contains(tidy(*name))) continue;
    try {
      const auto chunk = syntax::parse(*name, decode_text(read(*name, kMaxSourceBytes), *name));
      std::ranges::copy(written_requires(*chunk), std::back_inserter(wanted));
    } catch (const Fault&) {
      continue;
    }
  }
}

std::string Sources::add_excerpt(const std::string& file, std::vector<int> lines) {
  excerpts_.emplace_back(file, std::move(lines));
  return fmt::format("{}{}", kExcerpt, excerpts_.size() - 1);
}

Place Sources::unmasked(Place place) const {
  if (!place.file.starts_with(kExcerpt)) return place;
  size_t number = SIZE_MAX;
  std::from_chars(place.file.data() + kExcerpt.size(), place.file.data() + place.file.size(), number);
  if (number >= excerpts_.size()) return place;
  const auto& [file, lines] = excerpts_[number];
  return {file, size_t(place.line) < lines.size() ? lines[place.line] : place.line};
}

std::string Sources::unmasked(std::string_view message) const {
  std::string shown;
  for (size_t at = message.find(kExcerpt); at != std::string_view::npos; at = message.find(kExcerpt)) {
    const std::string_view name = message.substr(at, message.find(':', at) - at);
    shown += message.substr(0, at);
    std::string rest(message.substr(at));
    const int line = take_prefix(rest, name);
    const Place place = unmasked(Place{std::string(name), line});
    if (line > 0) shown += fmt::format("{:.{}}:{}: ", place.file, kLongestNameInLua, place.line);
    if (line == 0) shown += kExcerpt;
    message.remove_prefix(line > 0 ? message.size() - rest.size() : at + kExcerpt.size());
  }
  return shown += message;
}

// A message that was caught and raised again has several places; the innermost comes last.
std::optional<Place> Sources::take_place(std::string& message) const {
  message = unmasked(message);
  std::optional<Place> place;
  size_t size_before = 0;
  do {
    size_before = message.size();
    for (const auto& [name, chunk] : chunks_) {
      const int line = take_line_of(message, name);
      if (line > 0) place = {chunk->name, line};
    }
    for (const auto& [name, chunk] : stored_) {
      const int line = take_line_of(message, name);
      if (line > 0 && chunk->author == syntax::Author::model) place = {chunk->name, line};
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
