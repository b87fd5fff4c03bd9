#include "script/frames.h"

#include <lua.hpp>

namespace skein::script {
namespace {

// Runaway recursion has thousands of frames, and finding each is slow.
constexpr int kDeepest = 400;

// Our chunks are named "=" and then their file. Null for any other function.
const char* file_of(const lua_Debug& frame) {
  const bool is_lua = frame.linedefined >= 0;
  return is_lua && frame.source[0] == '=' ? frame.source + 1 : nullptr;
}

}  // namespace

std::vector<Frame> frames_of(const Sources& sources, lua_State* thread) {
  std::vector<Frame> frames;
  lua_Debug frame;
  for (int level = 0; level < kDeepest; ++level) {
    if (lua_getstack(thread, level, &frame) == 0) break;
    lua_getinfo(thread, "Sln", &frame);
    const char* file = file_of(frame);
    if (file == nullptr) continue;
    const Place line = sources.unmasked(Place{file, frame.currentline});
    if (sources.author(line.file) == syntax::Author::engine) continue;
    frames.push_back({line, sources.unmasked(Place{file, frame.linedefined}).line, sources.author(line.file)});
    if (frame.name != nullptr) frames.back().name = frame.name;
  }
  return frames;
}

Place running_line(const Sources& sources, lua_State* thread) {
  Place in_library;
  lua_Debug frame;
  for (int level = 0; level < kDeepest; ++level) {
    if (lua_getstack(thread, level, &frame) == 0) break;
    lua_getinfo(thread, "Sl", &frame);
    const char* file = file_of(frame);
    if (file == nullptr || frame.currentline <= 0) continue;
    Place line = sources.unmasked(Place{file, frame.currentline});
    const syntax::Author author = sources.author(line.file);
    if (author == syntax::Author::model) return line;
    if (author == syntax::Author::library && in_library.line == 0) in_library = line;
  }
  return in_library;
}

}  // namespace skein::script
