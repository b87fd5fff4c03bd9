#include <fmt/core.h>
#include <skein.h>

#include <algorithm>

#include "capi/arguments.h"
#include "capi/boundary.h"
#include "capi/handles.h"
#include "capi/own_luajit.h"
#include "capi/values.h"

namespace {

using skein::Fault;
using skein::capi::guarded;
using skein::capi::strings_of;

constexpr size_t kMostNumbers = size_t{1} << 20U;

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
    const skein_options chosen = skein::capi::whole_options(options);
    skein::engine::Options checked = skein::capi::engine_options(GIVEN(model), &chosen);
    skein::capi::load_own_luajit();
    auto opened = std::make_unique<skein_simulation>(std::move(checked), chosen.history != 0);
    opened->record_as_asked(chosen);
    *simulation = opened.release();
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
    const auto picture = GIVEN(simulation)->take_picture(std::vector<std::string>{GIVEN(name)});
    const skein_column& column = picture->column(name);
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
    *frame = new skein_frame{GIVEN(simulation)->take_picture(chosen)};
  });
}

void skein_release_frame(skein_frame* frame) { delete frame; }

skein_status skein_frame_tick(const skein_frame* frame, int64_t* tick) {
  return guarded([&] { *GIVEN(tick) = GIVEN(frame)->picture->tick(); });
}

skein_status skein_frame_column(const skein_frame* frame, const char* name, const skein_column** column) {
  return guarded([&] {
    *GIVEN(column) = nullptr;
    *column = &GIVEN(frame)->picture->column(GIVEN(name));
  });
}

skein_status skein_frame_columns(const skein_frame* frame, const skein_column** columns, size_t* count) {
  return guarded([&] {
    const std::span<const skein_column> all = GIVEN(frame)->picture->columns();
    *GIVEN(count) = all.size();
    *GIVEN(columns) = all.data();
  });
}

skein_status skein_frame_shape(const skein_frame* frame, const char* name, const size_t** lengths, size_t* depth) {
  return guarded([&] {
    const std::span<const size_t> shape = GIVEN(frame)->picture->shape(GIVEN(name));
    *GIVEN(depth) = shape.size();
    *GIVEN(lengths) = shape.data();
  });
}
