#pragma once

#include <string>
#include <string_view>
#include <variant>

namespace skein {

/// Null, a truth value, a number or a string. A whole number that a double would change, such as a long serial number,
/// is the string of its digits.
using JsonValue = std::variant<std::monostate, bool, double, std::string_view>;

/// Is told of the parts of a JSON text, in their order. A Fault that it throws is given the file and the line.
class JsonListener {
 public:
  JsonListener() = default;
  JsonListener(const JsonListener&) = delete;
  JsonListener& operator=(const JsonListener&) = delete;
  virtual ~JsonListener() = default;

  /// A list or an object.
  virtual void begin(bool is_list) = 0;
  virtual void end() = 0;
  virtual void key(const std::string& name) = 0;
  virtual void value(const JsonValue& value) = 0;
};

/// How deep lists and objects may nest.
inline constexpr int kDeepestJson = 200;

/// Reads one JSON value from UTF-8 text, which may have comments. Throws a Fault that names the line of `file`.
void read_json(const std::string& text, const std::string& file, JsonListener& listener);

}  // namespace skein
