#include "serve/feed.h"

#include <algorithm>

namespace skein::serve {

void Feed::begin(std::shared_ptr<const protocol::Schema> schema, History history) {
  const std::scoped_lock lock(mutex_);
  now_.schema = std::move(schema);
  ++now_.run;
  now_.frame = nullptr;
  history_ = std::move(history);
  demand_.reset();
  if (wake_) wake_();
}

void Feed::publish(std::shared_ptr<const protocol::Frame> frame) {
  const std::scoped_lock lock(mutex_);
  history_.add(frame->tick, frame->metrics);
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

History::News Feed::read_history(uint64_t run, History::Cursor& cursor) const {
  const std::scoped_lock lock(mutex_);
  return run == now_.run ? history_.read(cursor) : History::News{.from = cursor.rows};
}

bool covers(const protocol::Frame& frame, const protocol::FrameRequest& request) {
  return std::ranges::all_of(request.fields, [&](const protocol::FrameRequest::Field& wanted) {
    const protocol::KindFrame& kind = frame.kinds[wanted.kind];
    if (wanted.field < 0) return kind.ids != nullptr;
    return std::cmp_less(wanted.field, kind.fields.size()) && kind.fields[wanted.field] != nullptr;
  });
}

}  // namespace skein::serve
