#include "serve/audience.h"

#include <algorithm>
#include <set>
#include <utility>

#include "platform/assert.h"

namespace skein::serve {
namespace {

// How much unspent budget is kept, so that a few viewers get a frame at the same moment.
constexpr std::chrono::milliseconds kBurst{20};

bool is_ready(const Audience::Viewer& viewer) { return viewer.watches && viewer.credit > 0 && !viewer.sending; }

// A frame that lacks the viewer's columns is held back for a fuller one.
bool is_due_a_frame(const Audience::Viewer& viewer, const Feed::Snapshot& news) {
  if (!is_ready(viewer) || !news.frame || viewer.frame_serial == news.frame_serial) return false;
  return covers(*news.frame, viewer.request);
}

protocol::FrameRequest request_for(const std::vector<Watch>& watches, const protocol::Schema& schema) {
  protocol::FrameRequest request;
  std::set<int> kinds;
  for (const Watch& watch : watches) {
    const bool known = watch.kind >= 0 && std::cmp_less(watch.kind, schema.kinds.size());
    if (!known || kinds.contains(watch.kind)) throw Fault("a kind is unknown, or watched twice");
    kinds.insert(watch.kind);
    const protocol::KindInfo& kind = schema.kinds[watch.kind];
    if (kind.role != protocol::Role::cells) request.fields.push_back({watch.kind, -1});
    for (const int field : std::set(watch.fields.begin(), watch.fields.end())) {
      if (field < 0 || std::cmp_greater_equal(field, kind.fields.size())) throw Fault("a field is unknown");
      request.fields.push_back({watch.kind, field});
    }
  }
  return request;
}

void send(Audience::Viewer& viewer, Message message) {
  SKEIN_ASSERT(!viewer.sending);
  viewer.sending = true;
  viewer.send(std::move(message));
}

}  // namespace

Audience::Seat Audience::join(std::function<void(Message)> send) {
  return viewers_.insert(viewers_.begin(), Viewer{.send = std::move(send)});
}

void Audience::hear(Seat seat, std::string_view text) {
  Wish wish = parse_wish(text);
  seat->credit = std::min(seat->credit + std::clamp(wish.drawn, 0, kFramesAhead), kFramesAhead);
  const Feed::Snapshot news = feed_.snapshot();
  if (wish.run == 0 || wish.run != news.run || wish.run != seat->run) return;
  seat->request = request_for(wish.watches, *news.schema);
  seat->watches = std::move(wish.watches);
  seat->frame_serial = 0;
  seat->column_serials.clear();
}

// One pass over the queue of viewers. Each gets the next thing that it lacks: the run's schema, then the state, then
// a frame. Only frames are charged to the budget. Those who got one go to the back in the order served, so when the
// budget runs out, the ones left over come first next time.
std::optional<Audience::Clock::time_point> Audience::serve(Clock::time_point now) {
  // The demand goes first, so that a frame published from here on wakes us again.
  state_demand(feed_.snapshot().run);
  const Feed::Snapshot news = feed_.snapshot();
  if (cached_run_ != news.run) {
    cache_ = {};
    cached_run_ = news.run;
  }

  std::optional<protocol::RunStats> stats;
  std::optional<Clock::time_point> again;
  std::list<Viewer> served;
  auto next = viewers_.begin();
  while (next != viewers_.end()) {
    const auto viewer = next;
    ++next;  // Now, because this viewer may be moved to `served`.
    if (!viewer->sending) send_news(*viewer, news);
    if (!is_due_a_frame(*viewer, news)) continue;
    if (budget_spent_until_ > now) {
      again = budget_spent_until_;
      continue;
    }
    if (served.empty()) stats = host_.stats();
    const size_t bytes = send_frame(*viewer, news, stats);
    spend(bytes, now);
    served.splice(served.end(), viewers_, viewer);
  }
  viewers_.splice(viewers_.end(), served);

  state_demand(news.run);
  if (feed_.is_lacking()) host_.refresh();
  return again;
}

void Audience::spend(size_t bytes, Clock::time_point now) {
  const std::chrono::duration<double> cost(static_cast<double>(bytes) / kBytesASecond);
  budget_spent_until_ = std::max(budget_spent_until_, now - kBurst) + std::chrono::ceil<Clock::duration>(cost);
}

void Audience::send_news(Viewer& viewer, const Feed::Snapshot& news) {
  if (viewer.run != news.run) {
    // All that it watched and was sent belongs to the run before.
    viewer = {.send = std::move(viewer.send),
              .credit = viewer.credit,
              .run = news.run,
              .state_serial = viewer.state_serial,
              .plots = std::move(viewer.plots)};
    send(viewer, {.head = run_message(news.run, *news.schema, *news.notes)});
  } else if (viewer.state_serial != news.state_serial) {
    viewer.state_serial = news.state_serial;
    send(viewer, {.head = state_message(*news.state)});
  }
}

size_t Audience::send_frame(Viewer& viewer, const Feed::Snapshot& news,
                            const std::optional<protocol::RunStats>& stats) {
  const protocol::Frame& frame = *news.frame;
  FrameParts parts{.run = news.run,
                   .strides = std::vector<int>(frame.kinds.size(), 1),
                   .stats = stats,
                   .plots = feed_.read_plots(viewer.plots)};
  std::vector<bool> whole(frame.kinds.size());
  for (const Watch& watch : viewer.watches.value_or(std::vector<Watch>{})) {
    whole[watch.kind] = watch.whole;
    parts.strides[watch.kind] = stride_of(news.schema->kinds[watch.kind], frame.kinds[watch.kind].count, watch.whole);
  }

  size_t bytes = 0;
  for (const auto [kind, field] : viewer.request.fields) {
    auto column = cache_.get(frame, kind, field, whole[kind]);
    uint64_t& serial_sent = viewer.column_serials[{kind, field}];
    if (serial_sent == column->serial) continue;
    serial_sent = column->serial;
    bytes += column->bytes.size();
    parts.columns.push_back(std::move(column));
  }

  Message message{.binary = true, .head = frame_head(frame, parts)};
  message.columns = std::move(parts.columns);
  bytes += message.head.size();
  --viewer.credit;
  viewer.frame_serial = news.frame_serial;
  send(viewer, std::move(message));
  return bytes;
}

void Audience::state_demand(uint64_t run) {
  std::set<std::pair<int, int>> fields;
  bool anyone = false;
  for (const Viewer& viewer : viewers_) {
    if (viewer.run != run || !is_ready(viewer)) continue;
    anyone = true;
    for (const auto [kind, field] : viewer.request.fields) fields.emplace(kind, field);
  }
  protocol::FrameRequest demand;
  for (const auto& [kind, field] : fields) demand.fields.push_back({kind, field});
  feed_.set_demand(run, anyone ? std::optional(std::move(demand)) : std::nullopt);
}

}  // namespace skein::serve
