#include "serve/feed.h"

#include <algorithm>

namespace skein::serve {

void Feed::begin(std::shared_ptr<const protocol::Schema> schema, ParamNotes notes) {
  const std::scoped_lock lock(mutex_);
  now_.schema = std::move(schema);
  ++now_.run;
  now_.frame = nullptr;
  now_.notes = std::make_shared<const ParamNotes>(std::move(notes));
  demand_.reset();
  if (wake_) wake_();
}

void Feed::publish(std::shared_ptr<const protocol::Frame> frame) {
  const std::scoped_lock lock(mutex_);
  now_.frame.swap(frame);
  ++now_.frame_serial;
  if (wake_ && demand_) wake_();
}

void Feed::update(const std::function<void(State&)>& change) {
  const std::scoped_lock lock(mutex_);
  auto state = std::make_shared<State>(*now_.state);
  change(*state);
  now_.state = std::move(state);
  ++now_.state_serial;
  if (wake_) wake_();
}

void Feed::notify(const std::string& notice) {
  update([&](State& state) {
    state.notice = notice;
    ++state.notices;
  });
}

void Feed::extend_plot(int future, const protocol::Frame& frame) {
  const std::scoped_lock lock(mutex_);
  Plot& plot = plots_[future];
  if (plot.schema != frame.schema) {
    plot.schema = frame.schema;
    plot.history.expect(frame.schema->metrics);
  }
  plot.history.add(frame.tick, frame.metrics);
}

void Feed::set_plot(int future, History history) {
  const std::scoped_lock lock(mutex_);
  ++plots_made_;
  plots_[future] = {.serial = plots_made_, .history = std::move(history)};
}

void Feed::drop_plot(int future) {
  const std::scoped_lock lock(mutex_);
  plots_.erase(future);
}

protocol::FrameRequest Feed::demand() const {
  const std::scoped_lock lock(mutex_);
  return demand_.value_or(protocol::FrameRequest{});
}

bool Feed::is_lacking() const {
  const std::scoped_lock lock(mutex_);
  return demand_ && now_.frame && !covers(*now_.frame, *demand_);
}

Feed::Snapshot Feed::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return now_;
}

void Feed::listen(std::function<void()> wake) {
  const std::scoped_lock lock(mutex_);
  wake_ = std::move(wake);
}

void Feed::set_demand(uint64_t run, std::optional<protocol::FrameRequest> demand) {
  const std::scoped_lock lock(mutex_);
  if (run == now_.run) demand_ = std::move(demand);
}

std::map<int, History::News> Feed::read_plots(PlotCursors& cursors) const {
  const std::scoped_lock lock(mutex_);
  std::erase_if(cursors, [&](const auto& cursor) { return !plots_.contains(cursor.first); });
  std::map<int, History::News> news;
  for (const auto& [future, plot] : plots_) {
    PlotCursor& cursor = cursors[future];
    if (cursor.serial != plot.serial) cursor = {.serial = plot.serial};
    news[future] = plot.history.read(cursor.history);
  }
  return news;
}

bool covers(const protocol::Frame& frame, const protocol::FrameRequest& request) {
  return std::ranges::all_of(request.fields, [&](const protocol::FrameRequest::Field& wanted) {
    const protocol::KindFrame& kind = frame.kinds[wanted.kind];
    if (wanted.field < 0) return kind.ids != nullptr;
    return std::cmp_less(wanted.field, kind.fields.size()) && kind.fields[wanted.field] != nullptr;
  });
}

}  // namespace skein::serve
