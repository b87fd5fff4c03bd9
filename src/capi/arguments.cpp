#include "capi/arguments.h"

#include <cmath>
#include <cstring>

#include "capi/values.h"
#include "platform/standard_arithmetic.h"

namespace skein::capi {
namespace {

// A host's function may change the floating-point mode. Each call is in a StandardArithmetic, which puts it back.

std::optional<std::string> ask_for_file(skein_file_function read_file, void* context, const std::string& name) {
  const StandardArithmetic arithmetic;
  const void* bytes = nullptr;
  size_t size = 0;
  if (read_file(context, name.c_str(), &bytes, &size) == 0) return std::nullopt;
  const std::span<const char> all = items_of(static_cast<const char*>(bytes), size, "bytes");
  return std::string(all.begin(), all.end());
}

std::string ask_for_answer(skein_host_function host, void* context, const std::string& name,
                           const std::string& arguments) {
  const StandardArithmetic arithmetic;
  const char* answer = nullptr;
  if (host(context, name.c_str(), arguments.c_str(), &answer) != 0) {
    throw Fault(fmt::format("the host's '{}' failed: {}", name, answer != nullptr ? answer : "it gave no reason"));
  }
  if (answer == nullptr) return "null";
  if (!is_json(answer)) throw Fault(fmt::format("the answer of the host's '{}' is not JSON", name));
  return answer;
}

}  // namespace

std::vector<std::string> strings_of(const char* const* list) {
  std::vector<std::string> strings;
  if (list == nullptr) return strings;
  for (const char* const* item = list; *item != nullptr; ++item) strings.emplace_back(*item);
  return strings;
}

std::vector<std::pair<std::string, std::string>> settings_of(const char* const* params) {
  std::vector<std::pair<std::string, std::string>> settings;
  for (const std::string& param : strings_of(params)) {
    const size_t equals = param.find('=');
    if (equals == std::string::npos) throw Fault(fmt::format("write a param as KEY=VALUE, not '{}'", param));
    settings.emplace_back(param.substr(0, equals), param.substr(equals + 1));
  }
  return settings;
}

world::NumberType number_type(skein_type type) {
  switch (type) {
    case SKEIN_F64: return world::NumberType::f64;
    case SKEIN_F32: return world::NumberType::f32;
    case SKEIN_I64: return world::NumberType::i64;
    case SKEIN_I32: return world::NumberType::i32;
    case SKEIN_U8: return world::NumberType::u8;
  }
  throw Fault(fmt::format("{} is not a skein_type", static_cast<int>(type)));
}

skein_options whole_options(const skein_options* options) {
  constexpr size_t kFirstSize = offsetof(skein_options, record);
  skein_options whole = SKEIN_DEFAULTS;
  if (options == nullptr) return whole;
  if (options->size != sizeof whole && options->size != kFirstSize) {
    throw Fault("the options are not of this release's size\nStart them from SKEIN_DEFAULTS.");
  }
  std::memcpy(&whole, options, options->size);
  whole.size = sizeof whole;
  return whole;
}

engine::Options engine_options(const char* model, const skein_options* options) {
  const skein_options chosen = whole_options(options);
  if (chosen.threads < 0 || chosen.threads > engine::kMaxThreads) {
    throw Fault(fmt::format("'threads' must be from 0 to {}, not {}", engine::kMaxThreads, chosen.threads));
  }
  if (!std::isfinite(chosen.timeout) || chosen.timeout < 0) throw Fault("'timeout' must be a number of 0 or more");
  engine::Options result{.model = model,
                         .settings = settings_of(chosen.params),
                         .seed = chosen.seed,
                         .threads = chosen.threads,
                         .compile = chosen.compile != 0,
                         .gpu = chosen.gpu != 0 ? engine::GpuUse::run : engine::GpuUse::none,
                         .timeout_seconds = chosen.timeout};
  if (chosen.pack != nullptr) result.pack = chosen.pack;
  if (chosen.read_file != nullptr) result.supply_file = std::bind_front(ask_for_file, chosen.read_file, chosen.context);
  if (chosen.host != nullptr) result.host = std::bind_front(ask_for_answer, chosen.host, chosen.context);
  return result;
}

}  // namespace skein::capi
