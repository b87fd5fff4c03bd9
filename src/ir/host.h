#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "syntax/tree.h"

namespace skein::ir {

/// A value in the live Lua state.
struct HostValue {
  /// A record is an immutable tuple of numbers with a metatable: a vector, or an agent.
  enum class Type : uint8_t { nil, boolean, number, string, table, function, record, other };
  Type type = Type::nil;
  int object = 0;               ///< Names a table, a function or a record's metatable.
  std::vector<double> numbers;  ///< One for a boolean or a number; a record's parts.
  std::string text;

  static HostValue of(double number) { return {Type::number, 0, {number}}; }
  static HostValue of(std::string text) { return {Type::string, 0, {}, std::move(text)}; }
  static HostValue truth(bool value) { return {Type::boolean, 0, {value ? 1.0 : 0.0}}; }
  [[nodiscard]] bool is_nil() const { return type == Type::nil; }
  friend auto operator<=>(const HostValue&, const HostValue&) = default;
};

/// A function that the compiler knows by name, or a C function that compiled code calls.
struct Builtin {
  std::string name;  ///< Empty for any other function.
  std::string signature;
  int64_t address = 0;
};

/// The compiler's view of closures and the tables they reach. Whatever it has named stays alive while it does.
class Host {
 public:
  virtual ~Host() = default;

  virtual HostValue raw_get(int table, const HostValue& key) = 0;
  virtual HostValue upvalue(int function, const std::string& name) = 0;
  virtual HostValue environment(int function) = 0;
  virtual HostValue metatable(int table) = 0;
  virtual int length(int table) = 0;
  /// In no order.
  virtual std::vector<HostValue> keys(int table) = 0;
  /// Null for a function that was not loaded from source.
  virtual const syntax::Function* definition(int function) = 0;
  virtual Builtin builtin(int function) = 0;
  virtual HostValue call(int function, std::span<const HostValue> arguments) = 0;
  /// The library's function for `^` ("power") or `#` ("length").
  virtual HostValue helper(const std::string& name) = 0;
};

}  // namespace skein::ir
