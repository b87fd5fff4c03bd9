#include <fmt/core.h>
#include <skein.h>

#include <algorithm>
#include <cmath>

#include "capi/boundary.h"
#include "capi/catalogue.h"
#include "capi/own_luajit.h"
#include "capi/snapshot.h"
#include "capi/values.h"
#include "run/session.h"

struct skein_simulation : skein::run::Session {
  using Session::Session;

  const skein::capi::Catalogue catalogue{schema()};
};

struct skein_frame {
  std::unique_ptr<const skein::capi::Snapshot> snapshot;
};

namespace {

using skein::Fault;
using skein::capi::guarded;
using skein::capi::Snapshot;
using skein::engine::kMaxThreads;

constexpr size_t kMostNumbers = size_t{1} << 20U;

template <class T>
T* given(T* pointer, std::string_view name) {
  if (pointer == nullptr) throw Fault(fmt::format("'{}' is null", name));
  return pointer;
}
#define GIVEN(parameter) given(parameter, #parameter)

std::vector<std::string> strings_of(const char* const* list) {
  std::vector<std::string> strings;
  if (list == nullptr) return strings;
  for (const char* const* item = list; *item != nullptr; ++item) strings.emplace_back(*item);
  return strings;
}

skein::engine::Options engine_options(const char* model, const skein_options& options) {
  if (options.size != sizeof options) {
    throw Fault("the options are not of this release's size\nStart them from SKEIN_DEFAULTS.");
  }
  if (options.threads < 0 || options.threads > kMaxThreads) {
    throw Fault(fmt::format("'threads' must be from 0 to {}, not {}", kMaxThreads, options.threads));
  }
  if (!std::isfinite(options.timeout) || options.timeout < 0) throw Fault("'timeout' must be a number of 0 or more");
  skein::engine::Options result{.model = model,
                                .seed = options.seed,
                                .threads = options.threads,
                                .compile = options.compile != 0,
                                .timeout_seconds = options.timeout};
  for (const std::string& param : strings_of(options.params)) {
    const size_t equals = param.find('=');
    if (equals == std::string::npos) throw Fault(fmt::format("write a param as KEY=VALUE, not '{}'", param));
    result.settings.emplace_back(param.substr(0, equals), param.substr(equals + 1));
  }
  return result;
}

// No list takes every column.
std::unique_ptr<const Snapshot> take_snapshot(skein_simulation& simulation,
                                              const std::optional<std::vector<std::string>>& names) {
  simulation.check_sound();
  std::vector<skein::capi::Offer> offers = names ? simulation.catalogue.select(*names) : simulation.catalogue.all();
  std::unique_ptr<const Snapshot> snapshot;
  simulation.look(Snapshot::request_for(offers), [&](const auto& frame, const skein::run::History& history) {
    snapshot = std::make_unique<const Snapshot>(std::move(offers), frame, history);
  });
  return snapshot;
}

// The model's failure is reported before any mistake in the arguments, here and in the other calls that parse.
void set_key(skein_simulation& simulation, const std::string& key, const std::string& json) {
  simulation.check_sound();
  simulation.apply(skein::capi::set_command(key, json));
}

}  // namespace

const char* skein_version() { return SKEIN_VERSION; }

const skein_error* skein_last_error() { return &skein::capi::last_error(); }

skein_status skein_open(const char* model, const skein_options* options, skein_simulation** simulation) {
  return guarded([&] {
    *GIVEN(simulation) = nullptr;
    static constexpr skein_options kDefaults = SKEIN_DEFAULTS;
    const skein_options& chosen = options != nullptr ? *options : kDefaults;
    skein::engine::Options checked = engine_options(GIVEN(model), chosen);
    skein::capi::load_own_luajit();
    *simulation = new skein_simulation(std::move(checked), chosen.history != 0);
  });
}

void skein_close(skein_simulation* simulation) {
  const skein::capi::StandardSurroundings surroundings;  // Closing runs the model's finalisers.
  delete simulation;
}

skein_status skein_step(skein_simulation* simulation, int64_t ticks) {
  return guarded([&] { GIVEN(simulation)->step(ticks); });
}

skein_status skein_tick(skein_simulation* simulation, int64_t* tick) {
  return guarded([&] { *GIVEN(tick) = GIVEN(simulation)->tick(); });
}

skein_status skein_stopped(skein_simulation* simulation, int* stopped) {
  return guarded([&] { *GIVEN(stopped) = GIVEN(simulation)->stopped() ? 1 : 0; });
}

skein_status skein_hash(skein_simulation* simulation, uint64_t* hash) {
  return guarded([&] { *GIVEN(hash) = GIVEN(simulation)->hash(); });
}

skein_status skein_next_warning(skein_simulation* simulation, const char** warning) {
  return guarded([&] {
    thread_local std::optional<std::string> taken;
    *GIVEN(warning) = nullptr;
    taken = GIVEN(simulation)->next_warning();
    if (taken) *warning = taken->c_str();
  });
}

skein_status skein_command(skein_simulation* simulation, const char* json) {
  return guarded([&] {
    const std::string text = GIVEN(json);
    GIVEN(simulation)->check_sound();
    simulation->submit(skein::protocol::parse_command(text));
  });
}

skein_status skein_get(skein_simulation* simulation, const char* key, const char** json) {
  return guarded([&] {
    thread_local std::string value;
    *GIVEN(json) = nullptr;
    value = GIVEN(simulation)->get(GIVEN(key));
    *json = value.c_str();
  });
}

skein_status skein_set(skein_simulation* simulation, const char* key, const char* json) {
  return guarded([&] { set_key(*GIVEN(simulation), GIVEN(key), GIVEN(json)); });
}

skein_status skein_get_numbers(skein_simulation* simulation, const char* key, double* values, size_t count) {
  return guarded([&] {
    const std::string json = GIVEN(simulation)->get(GIVEN(key));
    const std::vector<double> found = skein::capi::numbers_in(json, key);
    if (found.size() != count) throw Fault(fmt::format("'{}' has {} numbers, not {}", key, found.size(), count));
    std::ranges::copy(found, GIVEN(values));
  });
}

skein_status skein_set_numbers(skein_simulation* simulation, const char* key, const double* values, size_t count) {
  return guarded([&] {
    if (count == 0 || count > kMostNumbers) throw Fault(fmt::format("no key has {} numbers", count));
    const std::string json = skein::capi::json_numbers({GIVEN(values), count});
    set_key(*GIVEN(simulation), GIVEN(key), json);
  });
}

skein_status skein_read_column(skein_simulation* simulation, const char* name, double* values, size_t capacity,
                               size_t* count) {
  return guarded([&] {
    *GIVEN(count) = 0;
    const auto snapshot = take_snapshot(*GIVEN(simulation), std::vector<std::string>{GIVEN(name)});
    const skein_column& column = snapshot->column(name);
    *count = column.rows * column.width;
    if (values == nullptr && capacity == 0) return;
    if (*count > capacity) throw Fault(fmt::format("'{}' has {} numbers, with room for {}", name, *count, capacity));
    std::copy_n(column.values, *count, GIVEN(values));
  });
}

skein_status skein_take_frame(skein_simulation* simulation, const char* const* names, skein_frame** frame) {
  return guarded([&] {
    *GIVEN(frame) = nullptr;
    std::optional<std::vector<std::string>> chosen;
    if (names != nullptr) chosen = strings_of(names);
    *frame = new skein_frame{take_snapshot(*GIVEN(simulation), chosen)};
  });
}

void skein_release_frame(skein_frame* frame) { delete frame; }

skein_status skein_frame_tick(const skein_frame* frame, int64_t* tick) {
  return guarded([&] { *GIVEN(tick) = GIVEN(frame)->snapshot->tick(); });
}

skein_status skein_frame_column(const skein_frame* frame, const char* name, const skein_column** column) {
  return guarded([&] {
    *GIVEN(column) = nullptr;
    *column = &GIVEN(frame)->snapshot->column(GIVEN(name));
  });
}

skein_status skein_frame_columns(const skein_frame* frame, const skein_column** columns, size_t* count) {
  return guarded([&] {
    const std::span<const skein_column> all = GIVEN(frame)->snapshot->columns();
    *GIVEN(count) = all.size();
    *GIVEN(columns) = all.data();
  });
}

skein_status skein_frame_shape(const skein_frame* frame, const char* name, const size_t** lengths, size_t* depth) {
  return guarded([&] {
    const std::span<const size_t> shape = GIVEN(frame)->snapshot->shape(GIVEN(name));
    *GIVEN(depth) = shape.size();
    *GIVEN(lengths) = shape.data();
  });
}
