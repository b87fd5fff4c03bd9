#pragma once

#include <optional>
#include <string>
#include <vector>

#include "script/sources.h"

struct lua_State;

// Reads a thread's stack of calls. A Place here has its file's name, which Sources::shown turns into a path.
namespace skein::script {

/// A running function of the model or of the public library.
struct Frame {
  Place line;
  int line_defined;
  syntax::Author author;
  std::optional<std::string> name;  ///< By which it was called.
};

/// The innermost first.
[[nodiscard]] std::vector<Frame> frames_of(const Sources& sources, lua_State* thread);

/// The innermost running line of the model, or else of the public library, or else nowhere.
[[nodiscard]] Place running_line(const Sources& sources, lua_State* thread);

}  // namespace skein::script
