#include "run/batch.h"

#include <fmt/core.h>
#include <skein.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/unknown_name.h"
#include "capi/arguments.h"
#include "capi/boundary.h"
#include "capi/catalogue.h"
#include "capi/own_luajit.h"
#include "protocol/field_parts.h"
#include "protocol/type_name.h"

namespace skein::capi {
namespace {

using run::Batch;
using Source = Offer::Source;

// One column of a batch, as the engine knows it and as a host does.
struct Described {
  Batch::Column column;
  skein_column shown{.type = "f64", .components = 1, .width = 1};
  std::vector<size_t> lengths;
  std::vector<const char*> labels;
};

Described describe(const protocol::Schema& schema, const Offer& offer) {
  Described described{.column = {offer.kind, offer.index}};
  if (offer.source == Source::metric) return described;
  if (offer.source == Source::ids) {
    described.shown.type = "id";
    return described;
  }
  if (offer.source != Source::field && offer.source != Source::log_field)
    throw Fault(fmt::format("a batch has no column '{}'\nIt has fields, ids and metrics.", offer.name));

  const protocol::FieldInfo& field = schema.kinds[offer.kind].fields[offer.index];
  for (const int side : protocol::sides_of(field)) described.lengths.push_back(side);
  for (const std::string& name : field.names) described.labels.push_back(name.c_str());
  described.shown = {.type = protocol::type_name(field.element),
                     .components = size_t(field.components),
                     .width = size_t(field.width()),
                     .labels = described.labels.data(),
                     .label_count = described.labels.size()};
  return described;
}

}  // namespace
}  // namespace skein::capi

struct skein_batch {
  skein_batch(skein::engine::Options options, std::span<const uint64_t> seeds) : worlds(std::move(options), seeds) {}

  std::mutex mutex;  // Guards the rest.
  skein::run::Batch worlds;
  const skein::capi::Catalogue catalogue{worlds.schema()};
  std::map<std::string, skein::capi::Described, std::less<>> described;
  skein::world::Labels strings;  // Of the latest read.
  std::vector<const char*> string_list;
};

namespace {

using skein::Fault;
using skein::capi::Described;
using skein::capi::guarded;
using skein::run::Batch;

template <class Body>
skein_status in_turn(skein_batch* batch, const Body& body) {
  return guarded([&] {
    const std::scoped_lock lock(GIVEN(batch)->mutex);
    body(batch->worlds);
  });
}

template <class T>
std::span<const T> one_for_each(const Batch& worlds, const T* items) {
  return {items, items == nullptr ? 0 : worlds.size()};
}

const Described& column_named(skein_batch& batch, std::string_view name) {
  if (const auto known = batch.described.find(name); known != batch.described.end()) return known->second;
  const std::vector<skein::capi::Offer> offers = batch.catalogue.select({std::string(name)});
  if (offers.size() != 1 || offers[0].name != name)
    throw Fault(fmt::format("'{}' is a table\nName one of its columns, as in \"{}.FIELD\".", name, name));
  const auto added = batch.described.emplace(name, skein::capi::describe(batch.worlds.schema(), offers[0])).first;
  added->second.shown.name = added->first.c_str();
  return added->second;
}

Batch::Column table_named(const skein::protocol::Schema& schema, const std::string& table) {
  std::vector<std::string> names;
  for (const skein::protocol::KindInfo& kind : schema.kinds) {
    if (kind.name == table) return {.kind = int(names.size())};
    names.push_back(kind.name);
  }
  if (table == "metrics") return {};
  throw skein::unknown_name("the model", "table", table, names);
}

Batch::Layout layout_of(const Batch& worlds, const Described& column, const void* values, size_t count, int padded) {
  if (count > 0) GIVEN(values);
  const size_t a_row_of_each = worlds.size() * column.shown.width;
  if (count % a_row_of_each == 0) return {.rows = count / a_row_of_each, .padded = padded != 0};
  throw Fault(fmt::format("'{}' has {} numbers a row in each of {} worlds, so it cannot have {} in all",
                          column.shown.name, column.shown.width, worlds.size(), count));
}

}  // namespace

skein_status skein_open_batch(const char* model, const skein_options* options, size_t worlds, const uint64_t* seeds,
                              skein_batch** batch) {
  return guarded([&] {
    *GIVEN(batch) = nullptr;
    skein::engine::Options checked = skein::capi::engine_options(GIVEN(model), options);
    if (worlds == 0 || worlds > skein::run::kMostWorlds)
      throw Fault(fmt::format("a batch has from 1 to {} worlds, not {}", skein::run::kMostWorlds, worlds));
    std::vector<uint64_t> chosen(worlds);
    std::iota(chosen.begin(), chosen.end(), 1);
    if (seeds != nullptr) std::copy_n(seeds, worlds, chosen.begin());
    skein::capi::load_own_luajit();
    *batch = new skein_batch(std::move(checked), chosen);
  });
}

void skein_close_batch(skein_batch* batch) {
  const skein::capi::StandardSurroundings surroundings;  // Closing runs the model's finalisers.
  delete batch;
}

skein_status skein_batch_step(skein_batch* batch, int64_t ticks, const uint8_t* mask) {
  return in_turn(batch, [&](Batch& worlds) { worlds.step(ticks, one_for_each(worlds, mask)); });
}

skein_status skein_batch_reset(skein_batch* batch, const uint8_t* mask, const uint64_t* seeds) {
  return in_turn(batch, [&](Batch& worlds) { worlds.reset(one_for_each(worlds, mask), one_for_each(worlds, seeds)); });
}

skein_status skein_batch_ticks(skein_batch* batch, int64_t* ticks) {
  return in_turn(batch, [&](const Batch& worlds) {
    for (size_t world = 0; world < worlds.size(); ++world) GIVEN(ticks)[world] = worlds.tick(world);
  });
}

skein_status skein_batch_stopped(skein_batch* batch, uint8_t* stopped) {
  return in_turn(batch, [&](const Batch& worlds) {
    for (size_t world = 0; world < worlds.size(); ++world) GIVEN(stopped)[world] = worlds.stopped(world) ? 1 : 0;
  });
}

skein_status skein_batch_hashes(skein_batch* batch, uint64_t* hashes) {
  return in_turn(batch, [&](Batch& worlds) { std::ranges::copy(worlds.hashes(), GIVEN(hashes)); });
}

skein_status skein_batch_next_warning(skein_batch* batch, const char** warning) {
  return guarded([&] {
    thread_local std::optional<std::string> taken;
    *GIVEN(warning) = nullptr;
    taken = GIVEN(batch)->worlds.next_warning();
    if (taken) *warning = taken->c_str();
  });
}

skein_status skein_batch_counts(skein_batch* batch, const char* table, int64_t* counts) {
  return in_turn(batch, [&](const Batch& worlds) {
    const Batch::Column column = table_named(worlds.schema(), GIVEN(table));
    for (size_t world = 0; world < worlds.size(); ++world) GIVEN(counts)[world] = int64_t(worlds.rows(world, column));
  });
}

skein_status skein_batch_column(skein_batch* batch, const char* name, const skein_column** column,
                                const size_t** lengths, size_t* depth) {
  return in_turn(batch, [&](const Batch& /*worlds*/) {
    const Described& described = column_named(*batch, GIVEN(name));
    *GIVEN(column) = &described.shown;
    *GIVEN(lengths) = described.lengths.data();
    *GIVEN(depth) = described.lengths.size();
  });
}

skein_status skein_batch_read(skein_batch* batch, const char* name, skein_type type, void* values, size_t count,
                              int padded, const char* const** labels) {
  return in_turn(batch, [&](Batch& worlds) {
    const Described& described = column_named(*batch, GIVEN(name));
    const Batch::Layout layout = layout_of(worlds, described, values, count, padded);
    const bool holds_strings = std::string_view(described.shown.type) == "string";
    if (holds_strings) GIVEN(labels);
    batch->strings = {};
    worlds.read(described.column, skein::capi::number_type(type), values, layout,
                holds_strings ? &batch->strings : nullptr);

    batch->string_list = described.labels;
    for (const std::string& text : batch->strings.texts()) batch->string_list.push_back(text.c_str());
    batch->string_list.push_back(nullptr);
    if (labels != nullptr) *labels = batch->string_list.data();
  });
}

skein_status skein_batch_write(skein_batch* batch, const char* name, skein_type type, const void* values, size_t count,
                               int padded, const char* const* labels) {
  return in_turn(batch, [&](Batch& worlds) {
    const Described& described = column_named(*batch, GIVEN(name));
    const Batch::Layout layout = layout_of(worlds, described, values, count, padded);
    const std::vector<std::string> texts = skein::capi::strings_of(labels);
    std::optional<std::span<const std::string>> given_texts;
    if (labels != nullptr) given_texts = texts;
    worlds.write(described.column, skein::capi::number_type(type), values, layout, given_texts);
  });
}
