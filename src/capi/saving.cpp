// A run as a value: snapshots, clones, saves and recordings.
#include <skein.h>

#include <algorithm>

#include "capi/arguments.h"
#include "capi/boundary.h"
#include "capi/handles.h"
#include "capi/own_luajit.h"

namespace {

using skein::capi::guarded;
using skein::engine::Branch;
using skein::record::Recording;

std::unique_ptr<skein_simulation> load_from(const Recording& recording, const skein_options* options) {
  const skein_options chosen = skein::capi::whole_options(options);
  skein::engine::Options how = skein::capi::engine_options("", &chosen);
  Branch changes{.settings = how.settings};
  if (chosen.reseed != 0) changes.seed = chosen.seed;
  const std::optional<int64_t> tick = chosen.tick == -1 ? std::nullopt : std::optional(chosen.tick);

  skein::capi::load_own_luajit();
  return std::make_unique<skein_simulation>(recording, tick, std::move(how), chosen.history != 0, changes);
}

// Recording comes second, since the file that it replaces may be the one that was loaded.
void hand_over(std::unique_ptr<skein_simulation> loaded, const skein_options* options, skein_simulation** simulation) {
  loaded->record_as_asked(skein::capi::whole_options(options));
  *simulation = loaded.release();
}

Branch changes_of(const uint64_t* seed, const char* const* params) {
  Branch changes{.settings = skein::capi::settings_of(params)};
  if (seed != nullptr) changes.seed = *seed;
  return changes;
}

}  // namespace

skein_status skein_take_snapshot(skein_simulation* simulation, skein_snapshot** snapshot) {
  return guarded([&] {
    *GIVEN(snapshot) = nullptr;
    *snapshot = new skein_snapshot{GIVEN(simulation)->snapshot()};
  });
}

skein_status skein_restore(skein_simulation* simulation, const skein_snapshot* snapshot) {
  return guarded([&] { GIVEN(simulation)->restore(GIVEN(snapshot)->state); });
}

void skein_release_snapshot(skein_snapshot* snapshot) { delete snapshot; }

skein_status skein_clone(skein_simulation* simulation, const uint64_t* seed, const char* const* params,
                         skein_simulation** clone) {
  return guarded([&] {
    *GIVEN(clone) = nullptr;
    *clone = new skein_simulation(*GIVEN(simulation), changes_of(seed, params));
  });
}

skein_status skein_reset(skein_simulation* simulation, const uint64_t* seed, const char* const* params) {
  return guarded([&] { GIVEN(simulation)->reset(changes_of(seed, params)); });
}

skein_status skein_save(skein_simulation* simulation, const char* file) {
  return guarded([&] { GIVEN(simulation)->save(GIVEN(file)); });
}

skein_status skein_save_bytes(skein_simulation* simulation, const void** bytes, size_t* size) {
  return guarded([&] {
    *GIVEN(bytes) = nullptr;
    *GIVEN(size) = 0;
    const std::string saved = GIVEN(simulation)->save_bytes();
    auto* const copy = new char[saved.size()];
    std::ranges::copy(saved, copy);
    *bytes = copy;
    *size = saved.size();
  });
}

void skein_release_bytes(const void* bytes) { delete[] static_cast<const char*>(bytes); }

skein_status skein_load(const char* file, const skein_options* options, skein_simulation** simulation) {
  return guarded([&] {
    *GIVEN(simulation) = nullptr;
    std::unique_ptr<skein_simulation> loaded = load_from(Recording(GIVEN(file)), options);
    hand_over(std::move(loaded), options, simulation);
  });
}

skein_status skein_load_bytes(const void* bytes, size_t size, const skein_options* options,
                              skein_simulation** simulation) {
  return guarded([&] {
    *GIVEN(simulation) = nullptr;
    const Recording recording({static_cast<const char*>(GIVEN(bytes)), size}, "the saved bytes");
    hand_over(load_from(recording, options), options, simulation);
  });
}

skein_status skein_state_hash(skein_simulation* simulation, uint64_t* hash) {
  return guarded([&] { *GIVEN(hash) = GIVEN(simulation)->state_hash(); });
}

skein_status skein_diff(skein_simulation* first, skein_simulation* second, const skein_difference** differences,
                        size_t* count) {
  return guarded([&] {
    thread_local std::vector<skein::engine::Difference> found;
    thread_local std::vector<skein_difference> shown;
    *GIVEN(differences) = nullptr;
    *GIVEN(count) = 0;
    shown.clear();
    found = skein::run::differences(GIVEN(first)->moment(), GIVEN(second)->moment());
    for (const auto& each : found) shown.push_back({each.where.c_str(), each.first.c_str(), each.second.c_str()});
    *differences = shown.data();
    *count = shown.size();
  });
}

skein_status skein_record(skein_simulation* simulation, const char* file, int64_t every, int force) {
  return guarded([&] {
    if (file == nullptr) {
      GIVEN(simulation)->end_recording();
    } else {
      GIVEN(simulation)->record_to(file, every, force);
    }
  });
}

skein_status skein_reload(skein_simulation* simulation, const char* model) {
  return guarded(
      [&] { GIVEN(simulation)->reload(model != nullptr ? std::optional<std::string>(model) : std::nullopt); });
}
