#include "run/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "engine/columns.h"
#include "platform/assert.h"
#include "platform/cpus.h"
#include "platform/memory.h"
#include "platform/standard_arithmetic.h"
#include "platform/standard_locale.h"
#include "run/session.h"
#include "world/parallel.h"

namespace skein::run {
namespace {

constexpr size_t kMostDistinctWarnings = 100;
constexpr size_t kPiecesAThread = 8;        // So that a thread that starts late, or has slow worlds, holds up no other.
constexpr size_t kFewestWorldsToCopy = 64;  // Copying for fewer takes less time than handing them to a thread.
constexpr size_t kFewestWorldsForHugePages = 32;

int threads_for(const engine::Options& options, size_t worlds) {
  SKEIN_ASSERT(worlds > 0 && worlds <= kMostWorlds);
  const int wanted = options.threads > 0 ? options.threads : platform::usable_cpus();
  return std::min({wanted, engine::kMaxThreads, int(worlds)});
}

bool is_meant(Batch::Mask mask, size_t world) { return mask.empty() || mask[world] != 0; }

bool have_the_same_columns(const protocol::Schema& first, const protocol::Schema& second) {
  const auto same_field = [](const protocol::FieldInfo& a, const protocol::FieldInfo& b) {
    return std::tie(a.name, a.element, a.components, a.length, a.names, a.shape) ==
           std::tie(b.name, b.element, b.components, b.length, b.names, b.shape);
  };
  const auto same_kind = [&](const protocol::KindInfo& a, const protocol::KindInfo& b) {
    return a.name == b.name && std::ranges::equal(a.fields, b.fields, same_field);
  };
  return std::ranges::equal(first.kinds, second.kinds, same_kind) && first.metrics == second.metrics;
}

// Says in which world it was, and is otherwise the same.
template <class Thrown>
[[noreturn]] void throw_from(size_t world, const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Fault& fault) {
    Fault named = fault;
    named.rule = fmt::format("world {}{}{}", world, fault.rule.empty() ? "" : ", ", fault.rule);
    throw Thrown(named);
  }
}

void store_metric(std::optional<double> value, world::NumberType type, void* room, size_t index) {
  if (type == world::NumberType::f64) {
    static_cast<double*>(room)[index] = value.value_or(NAN);
  } else if (type == world::NumberType::f32) {
    static_cast<float*>(room)[index] = float(value.value_or(NAN));
  } else {
    throw Fault("a metric is of type f64, which an array of that type cannot hold");
  }
}

}  // namespace

template <class Work, class FailureOf>
void Batch::share_out(size_t least_a_piece, const Work& work, const FailureOf& failure_of) {
  const size_t piece = std::max(least_a_piece, size() / (kPiecesAThread * threads_.count()));
  const auto do_piece = [&](size_t begin, size_t end) {
    const StandardArithmetic arithmetic;
    const StandardLocale locale;  // A host program's may have a decimal comma.
    for (size_t world = begin; world < end; ++world) {
      try {
        work(world);
      } catch (const std::exception&) {
        failure_of(world) = std::current_exception();
      }
    }
  };
  if (least_a_piece >= size()) return do_piece(0, size());
  threads_.run([&] { world::for_pieces(size(), piece, do_piece, 2); });
}

template <class Work>
void Batch::advance(Mask mask, const Work& work) {
  const auto work_and_note = [&](size_t world) {
    if (!is_meant(mask, world)) return;
    work(world);
    take_note(world);
  };
  share_out(1, work_and_note, [&](size_t world) -> std::exception_ptr& { return worlds_[world].failure; });
  for (size_t world = 0; world < size(); ++world) {
    if (worlds_[world].failure && worlds_[world].simulation) take_note(world);
  }
  check_sound(mask);
}

template <class Work>
void Batch::visit(bool on_all_threads, const Work& work) {
  std::vector<std::exception_ptr> failures(size());
  share_out(on_all_threads ? kFewestWorldsToCopy : size(), work,
            [&](size_t world) -> std::exception_ptr& { return failures[world]; });
  for (size_t world = 0; world < size(); ++world) {
    if (failures[world]) throw_from<Fault>(world, failures[world]);
  }
}

Batch::Batch(engine::Options options, std::span<const uint64_t> seeds)
    : options_(std::move(options)),
      threads_(threads_for(options_, seeds.size())),
      worlds_(seeds.size()),
      writes_(seeds.size()) {
  options_.threads = 1;
  options_.warn = [this](const std::string& text) { warn(text); };
  for (size_t world = 0; world < size(); ++world) worlds_[world].seed = seeds[world];

  // The first goes alone. A mistake is then found at once, and the others share its files and its kernels.
  try {
    load(0);
    worlds_[0].simulation->setup();
  } catch (const Fault& fault) {
    throw ModelFault(fault);
  }
  schema_ = worlds_[0].simulation->schema();
  counts_.resize(size() * schema_->kinds.size());
  options_.files = worlds_[0].simulation->files();
  options_.other_files_on_disk = true;
  advance({}, [&](size_t world) {
    if (world == 0) return;
    load(world);
    worlds_[world].simulation->setup();
  });

  // What a tick touches of a small world is strewn among all that its loading made, a few bytes to a page.
  if (size() < kFewestWorldsForHugePages) return;
  std::vector<const void*> simulations;
  for (const World& world : worlds_) simulations.push_back(world.simulation.get());
  platform::move_onto_huge_pages(std::move(simulations));
}

// If it throws, the world keeps the simulation that it had.
void Batch::load(size_t world) {
  engine::Options options = options_;
  options.seed = worlds_[world].seed;
  auto loaded = std::make_unique<engine::Simulation>(std::move(options));
  if (schema_ && !have_the_same_columns(*schema_, *loaded->schema()))
    throw Fault("the model's kinds, fields or metrics depend on its seed, so its worlds cannot share a batch",
                {options_.model});
  loaded->keep_loaded_state();
  worlds_[world].simulation = std::move(loaded);
}

void Batch::take_note(size_t world) {
  engine::Simulation& simulation = *worlds_[world].simulation;
  worlds_[world].tick = simulation.tick();
  worlds_[world].stopped = simulation.stopped();
  const engine::Columns columns(simulation);
  const size_t kinds = schema_->kinds.size();
  for (size_t kind = 0; kind < kinds; ++kind) counts_[world * kinds + kind] = uint32_t(columns.count(int(kind)));
}

void Batch::check_sound(Mask mask) const {
  for (size_t world = 0; world < size(); ++world) {
    if (worlds_[world].failure && is_meant(mask, world)) throw_from<ModelFault>(world, worlds_[world].failure);
  }
}

void Batch::step(int64_t ticks, Mask mask) {
  if (ticks < 0) throw Fault(fmt::format("cannot step {} ticks: time only goes forward", ticks));
  check_sound(mask);
  advance(mask, [&](size_t world) {
    engine::Simulation& simulation = *worlds_[world].simulation;
    for (int64_t done = 0; done < ticks && !simulation.stopped(); ++done) simulation.step();
  });
}

void Batch::reset(Mask mask, std::span<const uint64_t> seeds) {
  advance(mask, [&](size_t index) {
    World& world = worlds_[index];
    if (!seeds.empty()) world.seed = seeds[index];
    world.failure = nullptr;
    if (!world.simulation->restart(world.seed, options_.settings)) load(index);
    world.simulation->setup();
  });
}

std::vector<uint64_t> Batch::hashes() {
  check_sound();
  std::vector<uint64_t> hashes(size());
  visit(true, [&](size_t world) { hashes[world] = worlds_[world].simulation->hash(); });
  return hashes;
}

size_t Batch::rows(size_t world, Column column) const {
  return column.kind == Column::kMetrics ? 1 : counts_[world * schema_->kinds.size() + column.kind];
}

size_t Batch::width_of(Column column) const {
  if (column.kind == Column::kMetrics || column.index == world::kIdColumn) return 1;
  return schema_->kinds[column.kind].fields[column.index].width();
}

void Batch::check_layout(Column column, Layout layout) const {
  for (size_t world = 0; world < size(); ++world) {
    const size_t count = rows(world, column);
    if (count == layout.rows || (count < layout.rows && layout.padded)) continue;
    const std::string table = column.kind == Column::kMetrics ? "metrics" : schema_->kinds[column.kind].name;
    throw Fault(
        fmt::format("world {} has {} rows of '{}', where the array has {}{}", world, count, table, layout.rows,
                    count < layout.rows ? "\nWorlds may have fewer only in an array that is said to be padded." : ""));
  }
}

void Batch::read(Column column, world::NumberType type, void* room, Layout layout, world::Labels* labels) {
  check_layout(column, layout);
  const size_t width = width_of(column);
  const size_t bytes_a_world = layout.rows * width * world::bytes_of(type);
  visit(labels == nullptr, [&](size_t world) {
    const engine::Columns columns(*worlds_[world].simulation);
    if (column.kind == Column::kMetrics)
      return store_metric(columns.metric(column.index), type, room, world * layout.rows);
    void* const own = static_cast<std::byte*>(room) + world * bytes_a_world;
    columns.read(column.kind, column.index, {type, own, rows(world, column) * width}, labels);
  });
}

void Batch::write(Column column, world::NumberType type, const void* values, Layout layout,
                  std::optional<std::span<const std::string>> labels) {
  if (column.kind == Column::kMetrics) throw Fault("a metric is measured, and cannot be set");
  check_sound();
  check_layout(column, layout);
  const size_t width = width_of(column);
  const size_t bytes_a_world = layout.rows * width * world::bytes_of(type);
  visit(true, [&](size_t world) {
    const void* const own = static_cast<const std::byte*>(values) + world * bytes_a_world;
    const world::ColumnValues given{.numbers = {type, own, rows(world, column) * width}, .labels = labels};
    writes_[world].emplace(engine::Columns(*worlds_[world].simulation).prepare_write(column.kind, column.index, given));
  });
  visit(true, [&](size_t world) { writes_[world]->apply(); });
}

void Batch::warn(const std::string& text) {
  const std::scoped_lock lock(warnings_mutex_);
  if (warnings_seen_.size() >= kMostDistinctWarnings) return;
  const bool is_new = warnings_seen_.insert(text).second;
  if (is_new) warnings_.push_back(text);
}

std::optional<std::string> Batch::next_warning() {
  const std::scoped_lock lock(warnings_mutex_);
  if (warnings_.empty()) return std::nullopt;
  std::string oldest = std::move(warnings_.front());
  warnings_.pop_front();
  return oldest;
}

}  // namespace skein::run
