#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/fault.h"
#include "base/small_vector.h"
#include "runtime/buffer_name.h"
#include "syntax/call_sites.h"

namespace skein::lower {

struct Builtin;

/// A value in the live Lua state.
struct HostValue {
  /// A record is an immutable tuple of numbers with a metatable: a vector, or an agent.
  enum class Type : uint8_t { nil, boolean, number, string, table, function, record, other };

  Type type = Type::nil;
  int object = 0;                  ///< Names a table, a function or a record's metatable. Names start at 1.
  SmallVector<double, 2> numbers;  ///< One for a boolean or a number; a record's parts.
  std::string text;

  static HostValue of(double number) { return {Type::number, 0, {number}}; }
  static HostValue of(std::string text) { return {Type::string, 0, {}, std::move(text)}; }
  static HostValue truth(bool value) { return {Type::boolean, 0, {value ? 1.0 : 0.0}}; }

  [[nodiscard]] bool is_nil() const { return type == Type::nil; }
  [[nodiscard]] bool is_nan() const { return type == Type::number && numbers[0] != numbers[0]; }
  friend auto operator<=>(const HostValue&, const HostValue&) = default;
};

/// The compiler's view of closures and the tables they reach.
/// Threads:  only the one that may run Lua.
/// Lifetime: whatever it has named stays alive while it does.
class Host {
 public:
  struct Entry {
    HostValue key;
    HostValue value;
  };

  virtual ~Host() = default;

  virtual HostValue raw_get(int table, const HostValue& key) = 0;
  virtual HostValue upvalue(int function, const std::string& name) = 0;
  virtual HostValue environment(int function) = 0;
  virtual HostValue metatable(int table) = 0;
  virtual int length(int table) = 0;
  /// Both in no order.
  virtual std::vector<HostValue> keys(int table) = 0;
  virtual std::vector<Entry> entries(int table) = 0;
  /// The number by which string fields hold this text, now and later.
  virtual int32_t pool_number(const std::string& text) = 0;
  /// Null for a function that was not loaded from source.
  virtual const syntax::Function* definition(int function) = 0;
  /// Those of the file that a function of a model's, or of the public library, is in.
  virtual const syntax::CallSites& sites(const syntax::Function& function) = 0;
  /// Whether LuaJIT could go on from a pause there, which a function at one of its limits may not.
  virtual bool can_resume(const syntax::CallSite& site) = 0;
  /// Numbers a table or a function for as long as the model runs. See minds/constants.lua.
  virtual int constant_number(const HostValue& object) = 0;
  /// Numbers a line as LuaJIT does those at which it makes effects.
  virtual int site_number(const Place& line) = 0;
  /// Null for a function that is not in the table of built-ins.
  virtual const Builtin* builtin(int function) = 0;
  /// What one of the library's views looks at.
  virtual runtime::BufferName buffer(int view) = 0;
  /// Calls a function of the library's, which must not fail.
  virtual HostValue call(int function, std::span<const HostValue> arguments) = 0;
  /// One of the library's functions for the compiler, such as "power" for `^`. See host/environment.lua.
  virtual HostValue helper(const std::string& name) = 0;
  /// Asks to be told of the next change to a table's entries or metatable. False if that cannot be promised.
  virtual bool seal(int table) = 0;
  /// The sealed tables that may have changed since the last call. They are sealed no longer.
  virtual std::vector<int> take_broken_seals() = 0;

  HostValue field(int table, std::string name) { return raw_get(table, HostValue::of(std::move(name))); }
};

}  // namespace skein::lower
