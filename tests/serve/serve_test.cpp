#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "serve/audience.h"
#include "serve/guard.h"
#include "serve/server.h"

namespace skein::serve {
namespace {

using namespace std::chrono_literals;
using protocol::FieldValues;
using protocol::Frame;

// Birds with a position, which is (id, tick), and a size that never changes.
class Flock {
 public:
  explicit Flock(size_t birds, double first_id = 1) {
    std::vector<double> ids(birds);
    std::iota(ids.begin(), ids.end(), first_id);
    sizes_ = std::make_shared<FieldValues>(FieldValues{ids});
    ids_ = std::make_shared<std::vector<double>>(ids);
  }

  std::shared_ptr<Frame> frame(int64_t tick, bool columns = true) const {
    auto frame = std::make_shared<Frame>(Frame{tick, schema, {{ids_->size(), nullptr, {nullptr, nullptr}}}});
    if (!columns) return frame;
    auto places = std::make_shared<FieldValues>();
    for (const double id : *ids_) places->numbers.insert(places->numbers.end(), {id, static_cast<double>(tick)});
    frame->kinds[0] = {ids_->size(), ids_, {places, sizes_}};
    return frame;
  }

  std::shared_ptr<const protocol::Schema> schema = std::make_shared<protocol::Schema>(
      protocol::Schema{.kinds = {{.name = "bird", .fields = {{.name = "pos", .components = 2}, {.name = "size"}}}}});

 private:
  std::shared_ptr<const std::vector<double>> ids_;
  std::shared_ptr<const FieldValues> sizes_;
};

struct IdleHost : Host {
  void control(const Control&) override {}
  void ask(Question, const std::string&, Answer) override {}
  void submit(protocol::Command, Answer) override {}
  void refresh() override { ++refreshes; }
  std::optional<protocol::RunStats> stats() override { return {}; }
  int refreshes = 0;
};

template <class T>
std::vector<T> numbers_of(const Column& column) {
  std::vector<T> numbers(column.length);
  std::memcpy(numbers.data(), column.bytes.data(), column.length * sizeof(T));
  return numbers;
}

class Viewers : public testing::Test {
 protected:
  struct Page {
    Audience::Seat seat;
    std::vector<Message> frames;

    [[nodiscard]] float last_tick() const {
      const auto& columns = frames.back().columns;
      return numbers_of<float>(**std::ranges::find(columns, 0, &Column::field))[1];
    }
  };

  Viewers() { feed.begin(flock.schema); }

  Page& join() {
    Page& page = pages.emplace_back();
    page.seat = audience.join([&page](Message message) {
      if (message.binary) page.frames.push_back(std::move(message));
    });
    for (int greeting = 0; greeting < 2; ++greeting) {
      serve();
      Audience::sent(page.seat);
    }
    audience.hear(page.seat, R"({"run": 1, "watches": [{"kind": 0, "fields": [0, 1], "whole": false}]})");
    return page;
  }

  void draw(Page& page) {
    Audience::sent(page.seat);
    audience.hear(page.seat, R"({"drawn": 1})");
  }

  void serve(Audience::Clock::duration later = 1s) { std::ignore = audience.serve(now += later); }

  Flock flock{20'000};
  Feed feed;
  IdleHost host;
  Audience audience{feed, host};
  std::list<Page> pages;
  Audience::Clock::time_point now;
};

TEST_F(Viewers, ThatAreStuckOrHiddenSkipFramesAndHoldNobodyBack) {
  Page &keen = join(), &hidden = join(), &stuck = join();
  for (int tick = 1; tick <= 10; ++tick) {
    feed.publish(flock.frame(tick));
    serve();
    draw(keen);
    Audience::sent(hidden.seat);
  }
  EXPECT_EQ(keen.frames.size(), 10);
  EXPECT_EQ(hidden.frames.size(), Audience::kFramesAhead);
  EXPECT_EQ(stuck.frames.size(), 1);
  draw(stuck);
  serve();
  EXPECT_EQ(stuck.last_tick(), 10);
}

TEST_F(Viewers, ShareEachColumnAndAreNotSentItAgainUnchanged) {
  Page &one = join(), &other = join();
  feed.publish(flock.frame(1));
  serve();
  EXPECT_EQ(one.frames.at(0).columns.size(), 3);
  EXPECT_EQ(one.frames.at(0).columns, other.frames.at(0).columns);
  draw(one);
  feed.publish(flock.frame(2));
  serve();
  EXPECT_EQ(one.frames.at(1).columns.size(), 1);
  EXPECT_EQ(one.last_tick(), 2);
}

TEST_F(Viewers, CostNoCopiesUntilOneIsReady) {
  feed.publish(flock.frame(1, false));
  Page& page = join();
  EXPECT_TRUE(feed.demand().fields.empty());
  serve();
  EXPECT_EQ(feed.demand().fields.size(), 3);
  EXPECT_EQ(host.refreshes, 1);
  EXPECT_TRUE(page.frames.empty());
  feed.publish(flock.frame(1));
  serve();
  EXPECT_EQ(page.last_tick(), 1);
  EXPECT_TRUE(feed.demand().fields.empty());
}

TEST_F(Viewers, TakeTurnsAtOneBudget) {
  for (int count = 0; count < 50; ++count) join();
  for (int tick = 1; tick <= 20; ++tick) {
    feed.publish(flock.frame(tick));
    serve(10ms);
    for (Page& page : pages) draw(page);
  }
  double bytes = 0;
  for (const Page& page : pages) {
    EXPECT_NEAR(page.frames.size(), pages.front().frames.size(), 1);
    for (const Message& frame : page.frames) {
      for (const auto& column : frame.columns) bytes += static_cast<double>(column->bytes.size());
    }
  }
  EXPECT_NEAR(bytes / Audience::kBytesASecond, 0.2, 0.02);
}

TEST_F(Viewers, MayWatchOnlyWhatThereIs) {
  const Page& page = join();
  for (const auto& [kind, field] : {std::pair(1, 0), {-1, 0}, {0, 2}, {0, -1}}) {
    const auto wish = fmt::format(R"({{"run":1,"watches":[{{"kind":{},"fields":[{}],"whole":true}}]}})", kind, field);
    EXPECT_THROW(audience.hear(page.seat, wish), Fault) << wish;
  }
  EXPECT_THROW(audience.hear(page.seat, std::string(5000, '[')), Fault);
}

TEST(Thinning, KeepsTheSameAgentsAndNoPatternOfIds) {
  const auto sent = [](const Flock& flock, bool whole) {
    ColumnCache cache;
    const auto frame = flock.frame(0);
    const auto ids = numbers_of<uint32_t>(*cache.get(*frame, 0, -1, whole));
    EXPECT_TRUE(std::ranges::equal(ids, numbers_of<float>(*cache.get(*frame, 0, 1, whole))));
    return ids;
  };
  const Flock before(300'000), after(299'000, 1001);
  const auto ids = sent(before, false);
  EXPECT_NEAR(ids.size(), 150'000, 100);
  EXPECT_NEAR(std::ranges::count_if(ids, [](uint32_t id) { return id % 2 == 0; }), 75'000, 100);
  EXPECT_EQ(sent(after, false), std::vector(std::ranges::upper_bound(ids, 1000), ids.end()));
  EXPECT_EQ(sent(before, true).size(), 300'000);
}

TEST(Thinning, FitsCellsToATexture) {
  const auto stride = [](int width, int height) {
    return stride_of({.role = protocol::Role::cells, .squares = {width, height, 1}}, 0, true);
  };
  EXPECT_EQ(stride(2048, 2048), 1);
  EXPECT_EQ(stride(2049, 2048), 2);
  EXPECT_EQ(stride(10'000, 2), 4);
}

TEST(History, SpansALongRunInBoundedMemory) {
  History history;
  history.expect({"twice"});
  History::Cursor cursor;
  std::vector<History::Row> copy;
  for (int64_t tick = 0; tick < 100'000; ++tick) {
    history.add(tick, {tick * 2});
    if (tick % 777 != 0) continue;
    const History::News news = history.read(cursor);
    copy.resize(news.from);
    copy.insert(copy.end(), news.rows.begin(), news.rows.end());
    ASSERT_LE(copy.size(), History::kMostRows);
  }
  ASSERT_GT(copy.back().tick, 99'000);
  for (size_t row = 0; row < copy.size(); ++row) {
    ASSERT_EQ(copy[row].tick, row * 64);
    ASSERT_EQ(copy[row].metrics[0], row * 128);
  }
}

TEST(Guard, KnowsThisMachineFromNamesThatResembleIt) {
  const auto status = [](const std::string& host, const std::optional<std::string>& origin = {}) {
    return turn_away({.target = "/", .host = host, .origin = origin}, "").value_or(Response{}).status;
  };
  for (const std::string host : {"localhost", "LocalHost:80", "127.0.0.1:7533", "[::1]:7533", "[::1]"}) {
    EXPECT_EQ(status(host), 200) << host;
    EXPECT_EQ(status(host, "http://" + host), 200) << host;
  }
  for (const char* host : {"", "site.test", "localhost.site.test", "127.0.0.1.site.test:80", "localhost:1@site.test"}) {
    EXPECT_EQ(status(host), 403) << host;
  }
  for (const char* origin : {"", "null", "http://site.test", "http://localhost:8", "http://localhost:80.site.test"}) {
    EXPECT_EQ(status("localhost:80", origin), 403) << origin;
  }
}

TEST(PublicUrl, IsReadAsABrowserWouldSendIt) {
  const PublicUrl url = parse_public_url("HTTPS://Portal.Test:443/Node/n12/7533/");
  EXPECT_EQ(url.origin, "https://portal.test");
  EXPECT_EQ(url.prefix, "/Node/n12/7533");
  EXPECT_EQ(parse_public_url("http://[::1]:8080").origin, "http://[::1]:8080");
  for (const char* wrong : {"portal.test/x", "/node/n12/", "https://", "https://ann@portal.test/", "http://p.test/?a=b",
                            "http://p.test/a b", "http://p.test/%zz", "http://p.test//x", "http://p.test/api/"}) {
    EXPECT_THROW(std::ignore = parse_public_url(wrong), Fault) << wrong;
  }
}

TEST(PublicUrl, ComesOffATargetOnlyAsWholeParts) {
  const PublicUrl url = parse_public_url("https://portal.test/user/a@b/7533/");
  const auto stripped = [&](const char* target) {
    Request request{.target = target};
    url.take_off_prefix(request);
    return request.target;
  };
  EXPECT_EQ(stripped("/user/a@b/7533/?token=t"), "/?token=t");
  EXPECT_EQ(stripped("/user/a%40b/7533/api/keys/a%2Fb"), "/api/keys/a%2Fb");
  for (const char* other : {"/api/status", "/user/a@b/75330/", "/user/a@b/7533?x=/", "/user/%/7533/", "/", ""}) {
    EXPECT_EQ(stripped(other), other);
  }
  EXPECT_EQ(url.redirection({.target = "/user/a@b/7533?token=t"}).value().location, "/user/a@b/7533/?token=t");
  EXPECT_FALSE(url.redirection({.target = "/"}));
}

TEST(Server, RefusesToListenBeyondLoopbackWithoutAToken) {
  Feed feed;
  IdleHost host;
  try {
    const Server server(feed, host, {.address = "192.0.2.1"});
    FAIL();
  } catch (const Fault& fault) {
    EXPECT_NE(fault.cause.find("needs a token"), std::string::npos) << fault.cause;
  }
  EXPECT_THROW(Server(feed, host, {.port = 0, .public_url = "https://portal.test/"}), Fault);
  EXPECT_NE(make_token(), make_token());
}

}  // namespace
}  // namespace skein::serve
