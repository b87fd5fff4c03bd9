#include "live/traveller.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/stepper.h"
#include "platform/assert.h"

namespace skein::live {
namespace {

// Ticks must have taken so many times as long as a mark does, before the next is laid. Someone who is going back and
// forth gains more from marks than from speed.
constexpr int kWorkOverMarks = 50;
constexpr int kWorkOverMarksInReplay = 8;
// Nobody notices a replay as short as this.
constexpr std::chrono::milliseconds kLeastWorkBetweenMarks{20};

// It is asked before a snapshot is made, so it knows only of the columns.
size_t least_snapshot_bytes(const protocol::Frame& frame) {
  using enum protocol::Element;
  size_t sum = 0;
  for (size_t kind = 0; kind < frame.kinds.size(); ++kind) {
    size_t row_bytes = sizeof(double) + sizeof(int32_t);  // Its id and its slot.
    for (const protocol::FieldInfo& field : frame.schema->kinds[kind].fields) {
      const bool is_byte = field.element == u8 || field.element == boolean || field.element == enumeration;
      const size_t other_bytes = field.element == f64 ? sizeof(double) : sizeof(int32_t);
      row_bytes += field.width() * (is_byte ? 1 : other_bytes);
    }
    sum += row_bytes * frame.kinds[kind].count;
  }
  return sum;
}

std::vector<protocol::Outcome> run_with(engine::Simulation& simulation, std::vector<protocol::Command> commands) {
  if (commands.empty()) {
    simulation.step();
    return {};
  }
  engine::Inbox inbox(std::move(commands), 0);
  engine::Stepper stepper(simulation, inbox, {});
  stepper.step();
  return stepper.outcomes();
}

}  // namespace

Traveller::Traveller(Timeline& timeline, Loader& loader, Brake& brake, std::optional<int64_t> last_tick,
                     std::function<void(const std::string&)> notify)
    : timeline_(timeline), loader_(loader), brake_(brake), last_tick_(last_tick), notify_(std::move(notify)) {}

bool Traveller::is_at_end() const { return (last_tick_ && tick_ >= *last_tick_) || simulation().stopped(); }

void Traveller::adopt(Production production) {
  // The run may have read more files since it was loaded, and those on the disk may change.
  if (is_loaded()) production_.edition->options.files = simulation().options_as_loaded().files;
  production_ = std::move(production);
  tick_ = timeline_.present().head;
  is_astray_ = false;
  has_complained_ = false;
}

void Traveller::mark_seam() {
  SKEIN_ASSERT(is_at_head());
  if (!lay_mark(true)) timeline_.present().marks.clear();  // No replay could get past this tick.
  mark_cost_ = {};  // The first of a simulation reads everything, and says nothing of what the next will cost.
}

void Traveller::mark_here() {
  if (!is_astray() && !timeline_.present().marks.contains(tick_)) lay_mark(false);
}

bool Traveller::lay_mark(bool is_seam) {
  const Clock::time_point begun = Clock::now();
  const bool had_marks = !timeline_.present().marks.empty();
  std::string obstacle;
  try {
    if (least_snapshot_bytes(*simulation().frame()) < timeline_.budget()) {
      timeline_.add({tick_, simulation().snapshot(), production_.edition, is_seam});
    } else {
      obstacle = fmt::format("the world does not fit the timeline's {} MB; --timeline gives it more",
                             timeline_.budget() >> 20U);
    }
  } catch (const Fault& fault) {
    obstacle = fault.what();
  } catch (const std::bad_alloc&) {
    obstacle = "there is not enough memory";
  }
  has_news_ |= timeline_.thin(tick_) || (!had_marks && obstacle.empty());
  work_unmarked_ = {};
  mark_cost_ = Clock::now() - begun;

  const bool is_wanted = timeline_.budget() > 0;
  if (!obstacle.empty() && is_wanted && !std::exchange(has_complained_, true))
    notify_(fmt::format("Tick {} cannot be kept to rewind to: {}", tick_, obstacle));
  return obstacle.empty();
}

void Traveller::restore(const Mark& mark) {
  is_astray_ = true;
  if (mark.edition != production_.edition || production_.stage->is_spoiled()) adopt(loader_.again(mark.edition));
  is_astray_ = true;
  simulation().restore(*mark.snapshot);
  tick_ = mark.tick;
  is_astray_ = false;
  work_unmarked_ = {};
}

void Traveller::step(const std::function<void(const std::vector<protocol::Outcome>&)>& record) {
  run_tick(kWorkOverMarks, record);
}

void Traveller::run_tick(int work_over_marks,
                         const std::function<void(const std::vector<protocol::Outcome>&)>& record) {
  SKEIN_ASSERT(!is_astray_);
  Future& future = timeline_.present();
  const Clock::time_point begun = Clock::now();
  const int64_t next = tick_ + 1;
  is_astray_ = true;
  std::vector<protocol::Outcome> outcomes;
  {
    const Brake::Stretch stretch(brake_, Brake::Work::tick, production_.stage->interrupter);
    outcomes = run_with(simulation(), future.commands_of(next));
    if (last_tick_ && next >= *last_tick_) simulation().finish();
  }
  if (production_.stage->is_spoiled()) throw Fault("interrupted");
  work_unmarked_ += Clock::now() - begun;
  if (next > future.head) record(outcomes);
  tick_ = next;
  future.head = std::max(future.head, next);
  is_astray_ = false;

  const auto marked = future.marks.find(next);
  if (marked == future.marks.end()) {
    if (work_unmarked_ >= std::max<Clock::duration>(kLeastWorkBetweenMarks, work_over_marks * mark_cost_))
      lay_mark(false);
  } else if (marked->second->is_seam) {
    restore(*marked->second);
  } else {
    work_unmarked_ = {};
  }
}

void Traveller::go_to(int64_t tick, const std::function<bool()>& goes_on) {
  SKEIN_ASSERT(tick <= timeline_.present().head);
  const Mark* const mark = timeline_.present().mark_before(tick);
  const bool is_on_the_way = !is_astray() && tick_ <= tick && (mark == nullptr || mark->tick <= tick_);
  if (!is_on_the_way && mark == nullptr) throw Fault(fmt::format("the timeline has not kept tick {}", tick));
  if (!is_on_the_way) restore(*mark);
  while (tick_ < tick) {
    run_tick(kWorkOverMarksInReplay, {});
    if (goes_on && !goes_on()) return;
  }
}

}  // namespace skein::live
