// How effects keep a run the same on any number of threads.
//
// Each thread logs what its agents put off, and which thread ran which agent is chance. The result must be that of one
// thread going through the sources by id, and through each one's calls in order.
//
// An effect reads and writes one element, so only the order among those on the same element can show. The logs keep
// effects by column and by the bin of their row, and each bin of each column is a job that any thread may take. All of
// one agent's records lie in one log, in the order of its calls. So a job joins its bin of every log, and gives it a
// stable order by source. Each job stops at its first failure, and the earliest of those is the earliest of all.
//
// Births get their ids by source too. Once they are in order, each one's row is known, and any thread may fill it.
#include "world/apply.h"

#include <fmt/core.h>

#include <bit>
#include <mutex>

#include "platform/assert.h"
#include "world/bin_effects.h"
#include "world/parallel.h"
#include "world/prefetch.h"
#include "world/source_order.h"

namespace skein::world {
namespace {

using Birth = EffectLog::Birth;
using Logs = std::span<EffectLog* const>;

constexpr size_t kFewestEffectsShared = 8192;
constexpr size_t kCacheBytes = size_t{512} << 10;  // About what stays in one core's own cache.

// Applies the effects of all the logs, a bin at a time.
class Jobs {
 public:
  std::optional<EffectFailure> run(World& world, Logs logs, int64_t key) {
    size_t effects = 0;
    for (const EffectLog* log : logs) effects += log->effect_count();
    if (effects == 0) return std::nullopt;

    list_jobs(world, logs);
    first_misfit_.reset();
    is_large_ = effects >= kFewestEffectsShared || always_splits();
    // Deaths come first, since what is aimed at the dead is dropped.
    for (const std::vector<Job>* jobs : {&kills_, &others_}) {
      const bool by_thread = is_large_ && jobs->size() > 1;
      make_benches(by_thread ? thread_count() : 1);
      const auto run_one = [&](size_t index, size_t) {
        run_job(world, logs, (*jobs)[index], key, *benches_[by_thread ? thread_index() : 0]);
      };
      for_pieces(jobs->size(), 1, run_one, by_thread ? 2 : SIZE_MAX);
    }
    if (!first_misfit_) return std::nullopt;
    return failure(logs);
  }

 private:
  struct Job {
    Aim aim;
    int bin;
  };
  // What one thread works in.
  struct Bench {
    SourceOrder<Effect> order;
    Buffer best_luck;
  };
  struct Failed {
    Misfit misfit;
    Job job;
    const Field* field;
  };

  void make_benches(size_t count) {
    while (benches_.size() < count) benches_.push_back(std::make_unique<Bench>());
  }

  // An aim's jobs are listed when the first log that has it comes by.
  void list_jobs(const World& world, Logs logs) {
    kills_.clear();
    others_.clear();
    for (size_t i = 0; i < logs.size(); ++i) {
      for (const EffectLog::Stream* stream : logs[i]->streams()) {
        const Aim aim = stream->aim;
        if (bins_used(logs.first(i), aim) != 0 || stream->bins_used == 0) continue;
        std::vector<Job>& jobs = world.field_of(aim.resource) == nullptr ? kills_ : others_;
        for (uint64_t left = bins_used(logs, aim); left != 0; left &= left - 1)
          jobs.push_back({aim, std::countr_zero(left)});
      }
    }
  }

  static uint64_t bins_used(Logs logs, Aim aim) {
    uint64_t bins = 0;
    for (const EffectLog* log : logs) {
      const EffectLog::Stream* stream = log->find(aim);
      if (stream != nullptr) bins |= stream->bins_used;
    }
    return bins;
  }

  template <class Visit>
  static void for_each_chunk(const EffectLog& log, Job job, Visit visit) {
    const EffectLog::Stream* stream = log.find(job.aim);
    if (stream == nullptr) return;
    for (const EffectLog::Chunk* chunk = stream->first[job.bin]; chunk != nullptr; chunk = chunk->next)
      visit(chunk->effects());
  }

  // Where effects fall on most of a bin's lines, it is far quicker to fetch them all in order than each at its first
  // use.
  static void prefetch_targets(const Field& field, Job job, size_t effects) {
    const Column& column = field.columns[job.aim.component];
    if (column.stride > 1) return;  // Its bins are of items, and not of rows.
    const auto rows = uint32_t(field.kind.count());
    const size_t row_bytes = column.row_bytes();
    const size_t bytes = rows / bins::kCount * row_bytes;
    if (bytes > kCacheBytes || bytes > 2 * effects * kCacheLine) return;
    for (uint32_t round = 0; bins::first_row(job.bin, round) < rows; ++round) {
      const uint32_t first = bins::first_row(job.bin, round);
      prefetch(column.as() + first * row_bytes, std::min(bins::kBlockRows, rows - first) * row_bytes);
    }
  }

  void run_job(World& world, Logs logs, Job job, int64_t key, Bench& bench) {
    SourceOrder<Effect>& order = bench.order;
    order.clear();
    const auto add = [&](std::span<const Effect> effects) {
      if (is_large_ && order.count() * sizeof(Effect) < kCacheBytes) prefetch(effects.data(), effects.size_bytes());
      order.add(effects);
    };
    for (const EffectLog* log : logs) for_each_chunk(*log, job, add);

    Field* field = world.field_of(job.aim.resource);
    if (is_large_ && field != nullptr) prefetch_targets(*field, job, order.count());
    if (field == nullptr) {
      apply_kills(world, world.kind_of(job.aim.resource), order.as_added());
    } else if (field->info.element == protocol::Element::ref) {
      apply_claims(world, *field, order.as_added(), key, bench.best_luck);
    } else {
      const std::optional<Misfit> misfit = apply_changes(world, *field, job.aim.component, order.by_source(world.stop));
      if (misfit) keep_if_earliest({*misfit, job, field});
    }
  }

  void keep_if_earliest(const Failed& failed) {
    const auto when = [](const Failed& each) {
      return std::pair(each.misfit.effect.source, uint32_t(each.misfit.effect.call));
    };
    const std::scoped_lock lock(failing_);
    if (!first_misfit_ || when(failed) < when(*first_misfit_)) first_misfit_ = failed;
  }

  // Only the log that holds the effect knows its site.
  [[nodiscard]] EffectFailure failure(Logs logs) const {
    const Effect& effect = first_misfit_->misfit.effect;
    const Field& field = *first_misfit_->field;
    EffectFailure made{fmt::format("{} does not fit in field '{}' of {}", number_text(first_misfit_->misfit.wanted),
                                   field.info.name, field.kind.info.name),
                       effect.source};
    for (const EffectLog* log : logs) {
      for_each_chunk(*log, first_misfit_->job, [&](std::span<const Effect> effects) {
        if (std::ranges::count(effects, effect.source, &Effect::source) > 0) made.site = log->site_of(effect);
      });
    }
    SKEIN_ASSERT(made.site.has_value());
    return made;
  }

  bool is_large_ = false;
  std::vector<Job> kills_;
  std::vector<Job> others_;
  std::vector<std::unique_ptr<Bench>> benches_;
  std::mutex failing_;
  std::optional<Failed> first_misfit_;
};

// Gives birth to those whom the logs hold.
class Nursery {
 public:
  std::optional<EffectFailure> run(World& world, Logs logs) {
    order_.clear();
    for (const EffectLog* log : logs) order_.add(log->births);
    if (order_.as_added().empty()) return std::nullopt;
    const Births births = order_.by_source(world.stop);

    list_by_kind(world, births);
    const auto has_room = [&](Kind* kind) {
      return kind->make_room(double(newborns_[kind->index].size())) == Kind::Growth::fine;
    };
    if (!std::ranges::all_of(kinds_, has_room)) return one_at_a_time(births, world.stop);
    for (Kind* kind : kinds_) append(*kind, newborns_[kind->index], world.stop);
    return std::nullopt;
  }

 private:
  using Births = std::span<const std::span<const Birth>>;

  static const double* numbers_of(const Birth& birth) { return birth.log->numbers.data() + birth.at; }

  void list_by_kind(const World& world, Births births) {
    for (const Kind* kind : kinds_) newborns_[kind->index].clear();
    kinds_.clear();
    newborns_.resize(world.kinds.size());
    for (const std::span<const Birth> stretch : births) {
      world.stop.check();
      for (const Birth& birth : stretch) {
        std::vector<const double*>& newborns = newborns_[birth.kind->index];
        if (newborns.empty()) kinds_.push_back(birth.kind);
        newborns.push_back(numbers_of(birth));
      }
    }
  }

  // There must be room. Each newborn is given as the raw numbers of all its columns.
  // It stops only between batches, so that no row is ever left unfilled.
  static void append(Kind& kind, std::span<const double* const> newborns, const StopFlag& stop) {
    constexpr size_t kBatch = 131072;
    for (size_t done = 0; done < newborns.size(); done += kBatch) {
      stop.check();
      append_batch(kind, newborns.subspan(done, std::min(kBatch, newborns.size() - done)));
    }
  }

  static void append_batch(Kind& kind, std::span<const double* const> newborns) {
    constexpr size_t kPiece = 1024;
    const size_t first_row = kind.append_unfilled(int32_t(newborns.size()));
    for_pieces(newborns.size(), kPiece, [&](size_t begin, size_t end) {
      size_t offset = 0;
      for (const Column* column : kind.columns()) {
        fill(*column, first_row + begin, newborns.subspan(begin, end - begin), offset);
        offset += column->stride;
      }
    });
  }

  static void fill(const Column& column, size_t first_row, std::span<const double* const> newborns, size_t offset) {
    column.visit([&]<class T>(T* elements) {
      const auto stride = size_t(column.stride);
      T* to = elements + first_row * stride;
      for (const double* numbers : newborns) {
        for (size_t i = 0; i < stride; ++i) to[i] = T(numbers[offset + i]);
        to += stride;
      }
    });
  }

  // For when there is no room for them all. This finds the first for whom there is none.
  static std::optional<EffectFailure> one_at_a_time(Births births, const StopFlag& stop) {
    for (const std::span<const Birth> stretch : births) {
      for (const Birth& birth : stretch) {
        const Kind::Growth growth = birth.kind->make_room(1);
        if (growth != Kind::Growth::fine) return EffectFailure{growth_cause(*birth.kind, growth), birth.source};
        append(*birth.kind, std::array{numbers_of(birth)}, stop);
      }
    }
    return std::nullopt;
  }

  SourceOrder<Birth> order_;
  std::vector<Kind*> kinds_;                          // Those that have newborns.
  std::vector<std::vector<const double*>> newborns_;  // By kind.
};

void pass_on_orders(World& world, Logs logs, SourceOrder<OrderPart>& order) {
  order.clear();
  for (const EffectLog* log : logs) order.add(log->orders);
  if (order.as_added().empty()) return;
  world.orders.clear();
  for (const std::span<const OrderPart> stretch : order.by_source(world.stop)) {
    world.stop.check();
    world.orders.insert(world.orders.end(), stretch.begin(), stretch.end());
  }
}

}  // namespace

struct Applier::Room {
  Jobs jobs;
  Nursery nursery;
  SourceOrder<OrderPart> orders;
};

Applier::Applier() = default;
Applier::~Applier() = default;

std::optional<EffectFailure> Applier::apply(World& world, std::span<EffectLog* const> logs, int64_t key) {
  if (room_ == nullptr) room_ = std::make_unique<Room>();
  std::optional<EffectFailure> failure = room_->jobs.run(world, logs, key);
  if (!failure) failure = room_->nursery.run(world, logs);
  pass_on_orders(world, logs, room_->orders);
  for (EffectLog* log : logs) log->clear();
  return failure;
}

}  // namespace skein::world
