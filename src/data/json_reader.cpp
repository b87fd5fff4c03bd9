#include "data/json_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/fault.h"

namespace skein {
namespace {

using nlohmann::json;

constexpr uint64_t kMostExact = uint64_t{1} << 53;
constexpr std::string_view kBareWord =
    "text must be in double quotes, but for true, false and null; there is no NaN or Infinity";

// Passes on what the library's parser finds.
class Relay final : public json::json_sax_t {
 public:
  explicit Relay(JsonListener& listener) : listener_(listener) {}

  bool null() override { return value({}); }
  bool boolean(bool truth) override { return value(truth); }
  bool string(std::string& text) override { return value(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }  // Text has none.

  bool number_integer(int64_t number) override {
    return number < -int64_t(kMostExact) ? value(std::to_string(number)) : value(double(number));
  }
  bool number_unsigned(uint64_t number) override {
    return number > kMostExact ? value(std::to_string(number)) : value(double(number));
  }
  // A whole number comes here only if it is too long for the two above.
  bool number_float(double number, const std::string& text) override {
    return text.find_first_not_of("-0123456789") == std::string::npos ? value(text) : value(number);
  }

  bool start_object(size_t /*size*/) override { return begin(false); }
  bool start_array(size_t /*size*/) override { return begin(true); }
  bool end_object() override { return end(); }
  bool end_array() override { return end(); }
  bool key(std::string& name) override {
    listener_.key(name);
    return true;
  }

  // The library's message is "[code] parse error at line 1, column 2: syntax error while parsing value - cause",
  // and may go on to quote what it last read.
  bool parse_error(size_t /*position*/, const std::string& /*token*/, const json::exception& error) override {
    const std::string_view message = error.what();
    const size_t dash = message.find(" - ");
    const size_t start = dash != std::string_view::npos ? dash + 3 : message.find("] ") + 2;
    const std::string_view cause = message.substr(start, message.find("; last read") - start);
    const bool is_word = cause == "invalid literal";
    throw Fault(fmt::format("this is not JSON: {:.200}", is_word ? kBareWord : cause));
  }

 private:
  bool value(const JsonValue& found) {
    listener_.value(found);
    return true;
  }
  bool begin(bool is_list) {
    ++depth_;
    if (depth_ > kDeepestJson) throw Fault(fmt::format("JSON may nest at most {} deep", kDeepestJson));
    listener_.begin(is_list);
    return true;
  }
  bool end() {
    --depth_;
    listener_.end();
    return true;
  }

  JsonListener& listener_;
  int depth_ = 0;
};

}  // namespace

void read_json(const std::string& text, const std::string& file, JsonListener& listener) {
  std::istringstream stream(text);  // It knows how far the parser has come.
  Relay relay(listener);
  try {
    json::sax_parse(stream, &relay, json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  } catch (Fault& fault) {
    // The last letter that was read may be the end of the line at fault.
    const std::streamoff read = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    const auto last = text.begin() + std::max<std::streamoff>(read - 1, 0);
    fault.place = {file, 1 + int(std::count(text.begin(), last, '\n'))};
    throw;
  }
}

}  // namespace skein
