#pragma once

#include "base/fault.h"
#include "lower/value.h"

// What a compiled mind has at a pause, told in Lua's terms: just what a save holds of a coroutine that is paused there.
// It is plain data, and means the same once the kernel, or the model's Lua state, has gone.
namespace skein::lower {

/// Where one number is to be found.
struct Word {
  enum class From : uint8_t { constant, frame, slot, id };

  From from = From::constant;
  Type type = Type::f64;  ///< Of a word of the frame, which has a register's bits.
  int place = 0;          ///< In the frame.
  double constant = 0;
};

/// A Lua value: the first of its cases that holds, or nil.
struct Held {
  /// As an Alternative. The `object` of a table or a closure is a place in the Pause's list of those.
  struct Case {
    Shape shape;
    int object;
    Word when;
    std::vector<Word> parts;
    Options options;
  };

  std::vector<Case> cases;
};

/// A closure, or a function that is running.
struct HeldCode {
  struct Variable {
    enum class Lives : uint8_t {
      here,     ///< In `value`.
      shared,   ///< The same, and all that have this `identity` are one variable.
      boxed,    ///< In the kept table that `value` is.
      outside,  ///< It is an upvalue of the host's function.
    };

    std::string key;
    Lives lives;
    Held value;
    int identity = 0;
  };

  int host_function = 0;  ///< This one, or one around it.
  size_t place = 0;       ///< In the source: of the end of a closure's parameters, or of a call site.
  std::vector<Variable> variables;
};

struct HeldFrame : HeldCode {
  std::vector<Held> waiting;
  std::optional<std::vector<Held>> varargs;
};

struct HeldClosure : HeldCode {
  int identity = 0;  ///< The same at all of a kernel's points.
  bool is_of_loop = false;
};

/// One that is in registers.
struct HeldTable {
  std::vector<std::pair<HostValue, Held>> entries;
  /// Whether the library has made it, to say how an object of its own is saved. See core/saved_forms.lua.
  bool is_saved_form = false;
};

/// A pause, or a deferred function.
struct Pause {
  std::vector<HeldFrame> frames;  ///< The outermost first.
  std::string sort;               ///< Of the engine's own frame, which comes last. See state/stacks.lua.
  Place place;
  Held function;  ///< The deferred one.
  std::vector<HeldTable> tables;
  std::vector<HeldClosure> closures;
};

/// The key under which a table that compiled code has made keeps its metatable.
inline HostValue metatable_key() { return {HostValue::Type::other}; }

/// A program numbers the starts of its handlers, and its pauses, in one run of points.
constexpr int point_of_start(int handler) { return 2 * handler; }
constexpr int point_of_pause(int pause) { return 2 * pause + 1; }
constexpr bool is_start(int point) { return point % 2 == 0; }
/// Of either.
constexpr int number_of_point(int point) { return point / 2; }

}  // namespace skein::lower
