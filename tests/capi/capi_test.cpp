#include <gtest/gtest.h>
#include <malloc.h>

#include <array>
#include <cfenv>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <future>
#include <skein.hpp>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace {

using Numbers = std::vector<double>;
using skein::Simulation;

constexpr const char* kZoo = SKEIN_SOURCE_DIR "/tests/zoo.lua";
constexpr const char* kFlock = SKEIN_SOURCE_DIR "/examples/flock/flock.lua";

testing::AssertionResult fails(skein_status status, const std::string& cause, skein_status expected = SKEIN_REFUSED) {
  const std::string message = skein_last_error()->message;
  if (status == expected && message.find(cause) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << message;
}

uint64_t flock_hash(uint64_t seed) {
  skein_options options = SKEIN_DEFAULTS;
  options.seed = seed;
  Simulation flock(kFlock, {"birds=2000"}, options);
  flock.step(20);
  return flock.hash();
}

auto entries_in(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

}  // namespace

TEST(Library, StepsAndReadsKeysAndColumns) {
  Simulation zoo(kZoo, {"animals=2", "stop_at=5"});
  zoo.step(2);
  EXPECT_EQ(zoo.get("animal/2/name"), "\"a2\"");
  EXPECT_EQ(zoo.get_numbers("animal/2/pos", 2), (Numbers{4, 0.1}));
  EXPECT_EQ(zoo.column("animal.pos"), (Numbers{3, 0.1, 4, 0.1}));
  EXPECT_EQ(zoo.column("metrics.third"), Numbers{2.0 / 3});
  Numbers ages(2);
  size_t count = 0;
  EXPECT_EQ(skein_read_column(zoo.handle(), "animal.age", nullptr, 0, &count), SKEIN_OK);
  EXPECT_EQ(count, 2);
  EXPECT_EQ(skein_read_column(zoo.handle(), "animal.age", ages.data(), ages.size(), &count), SKEIN_OK);
  EXPECT_EQ(ages, (Numbers{2, 2}));
  EXPECT_FALSE(zoo.stopped());
  zoo.step(100);
  EXPECT_TRUE(zoo.stopped());
  EXPECT_EQ(zoo.tick(), 5);
}

TEST(Library, SettingAKeyIsTheSameAsACommandForTheNextTick) {
  Simulation at_once(kZoo), commanded(kZoo);
  at_once.set_numbers("animal/1/pos", {7, 8});
  at_once.set("params/pace", "3");
  commanded.command(R"({"set": "animal/1/pos", "value": [7, 8]})");
  commanded.command(R"({"set": "params/pace", "value": 3})");
  EXPECT_EQ(at_once.get_numbers("animal/1/pos", 2), (Numbers{7, 8}));
  EXPECT_NE(at_once.hash(), commanded.hash());
  at_once.step();
  commanded.step();
  EXPECT_EQ(at_once.hash(), commanded.hash());
}

TEST(Library, ACommandForTheDeadIsAWarning) {
  Simulation zoo(kZoo);
  zoo.set("animal/2/mood", "\"cross\"");
  zoo.command(R"({"tick": 2, "set": "animal/2/age", "value": 1})");
  zoo.step(3);
  EXPECT_NE(zoo.next_warning().value_or("").find("failed at tick 2"), std::string::npos);
  EXPECT_EQ(zoo.next_warning(), std::nullopt);
}

TEST(Library, AFrameStandsStillWhileTicksRunAndAfterTheEnd) {
  std::optional<Simulation> flock(std::in_place, kFlock, std::vector<std::string>{"birds=2000"});
  const Numbers before = flock->column("bird.pos");
  const skein::Frame frame = flock->frame();
  const auto is_unchanged = [&] { return std::equal(before.begin(), before.end(), frame.column("bird.pos").values); };
  auto ticking = std::async(std::launch::async, [&] { flock->step(30); });
  while (ticking.wait_for(std::chrono::microseconds(100)) != std::future_status::ready) ASSERT_TRUE(is_unchanged());
  ticking.get();
  EXPECT_NE(flock->column("bird.pos"), before);
  flock.reset();
  EXPECT_TRUE(is_unchanged());
  EXPECT_EQ(frame.tick(), 0);
}

TEST(Library, RefusesNullsEverywhere) {
  Simulation zoo(kZoo);
  const skein::Frame whole = zoo.frame();
  skein_simulation* opened = nullptr;
  skein_frame* frame = nullptr;
  const skein_column* column = nullptr;
  const char* text = nullptr;
  int64_t tick = 0;
  uint64_t hash = 0;
  size_t count = 0;
  int flag = 0;
  double number = 0;
  // Nulls each pointer in turn.
  const auto check = [](auto function, auto... arguments) {
    for (size_t nulled = 0; nulled < sizeof...(arguments); ++nulled) {
      std::tuple copy{arguments...};
      bool is_pointer = false;
      const auto spoil = [&, index = size_t{0}](auto& argument) mutable {
        if (index++ != nulled) return;
        is_pointer = std::is_pointer_v<std::decay_t<decltype(argument)>>;
        argument = {};
      };
      std::apply([spoil = spoil](auto&... each) mutable { (spoil(each), ...); }, copy);
      if (!is_pointer) continue;
      EXPECT_TRUE(fails(std::apply(function, copy), "is null")) << "argument " << nulled;
    }
  };
  skein_simulation* const live = zoo.handle();
  check(skein_open, kZoo, nullptr, &opened);
  check(skein_step, live, 1);
  check(skein_tick, live, &tick);
  check(skein_stopped, live, &flag);
  check(skein_hash, live, &hash);
  check(skein_next_warning, live, &text);
  check(skein_command, live, "{}");
  check(skein_get, live, "params/pace", &text);
  check(skein_set, live, "params/pace", "1");
  check(skein_get_numbers, live, "params/pace", &number, 1);
  check(skein_set_numbers, live, "params/pace", &number, 1);
  check(skein_read_column, live, "globals.visitors", &number, 1, &count);
  check(skein_take_frame, live, nullptr, &frame);
  check(skein_frame_tick, whole.handle(), &tick);
  check(skein_frame_column, whole.handle(), "animal.pos", &column);
  check(skein_frame_columns, whole.handle(), &column, &count);
  skein_close(nullptr);
  skein_release_frame(nullptr);
}

TEST(Library, RefusesWrongKeysTypesAndLengthsAndChangesNothing) {
  Simulation zoo(kZoo);
  zoo.step();
  const uint64_t before = zoo.hash();
  skein_simulation* const live = zoo.handle();
  const char* text = nullptr;
  std::array<double, 3> three{1, 2, 3};
  const double nan = NAN;
  size_t count = 0;
  EXPECT_TRUE(fails(skein_get(live, "animal/1/agee", &text), "age"));
  EXPECT_TRUE(fails(skein_get(live, "animal/9/age", &text), "id 9"));
  EXPECT_TRUE(fails(skein_get(live, "\xff\"", &text), "error"));
  EXPECT_TRUE(fails(skein_get_numbers(live, "animal/1/pos", three.data(), 3), "2 numbers, not 3"));
  EXPECT_TRUE(fails(skein_get_numbers(live, "animal/1/name", three.data(), 1), "not numbers"));
  EXPECT_TRUE(fails(skein_set_numbers(live, "animal/1/pos", three.data(), 3), "pos"));
  EXPECT_TRUE(fails(skein_set_numbers(live, "animal/1/luck", &nan, 1), "finite"));
  EXPECT_TRUE(fails(skein_set(live, "animal/1/name", "bare"), "not JSON"));
  EXPECT_TRUE(fails(skein_set(live, "animal/1/age", "true"), "age"));
  EXPECT_TRUE(fails(skein_set(live, "animal/1/meals", "[5, true]"), "meals"));
  EXPECT_TRUE(fails(skein_set(live, "animal/9/age", "1"), "animal/9"));
  EXPECT_TRUE(fails(skein_command(live, "{"), "JSON"));
  EXPECT_TRUE(fails(skein_command(live, R"({"spawn": "animal", "fields": {"pos": [1, 1], "age": 0.5}})"), "0.5"));
  EXPECT_TRUE(fails(skein_command(live, R"({"tick": 1, "set": "params/pace", "value": 2})"), "already"));
  EXPECT_TRUE(fails(skein_read_column(live, "animal.pos", three.data(), 3, &count), "room for 3"));
  EXPECT_EQ(count, 6);
  EXPECT_TRUE(fails(skein_read_column(live, "animal.poss", three.data(), 3, &count), "'animal.pos'"));
  EXPECT_TRUE(fails(skein_step(live, -1), "forward"));
  EXPECT_EQ(zoo.hash(), before);

  skein_simulation* opened = live;
  const skein_options zeroed{};
  EXPECT_TRUE(fails(skein_open(kZoo, &zeroed, &opened), "SKEIN_DEFAULTS"));
  EXPECT_EQ(opened, nullptr);
  EXPECT_TRUE(fails(skein_open("absent.lua", nullptr, &opened), "absent.lua", SKEIN_FAULT));
}

TEST(Library, AfterAFailedTickOnlyReadingWorks) {
  Simulation zoo(kZoo, {"fail_at=2"});
  EXPECT_TRUE(fails(skein_step(zoo.handle(), 5), "the keeper fell", SKEIN_FAULT));
  EXPECT_TRUE(std::string(skein_last_error()->file).ends_with("zoo.lua"));
  EXPECT_GT(skein_last_error()->line, 40);
  EXPECT_TRUE(fails(skein_step(zoo.handle(), 1), "the keeper fell", SKEIN_FAULT));
  EXPECT_TRUE(fails(skein_set(zoo.handle(), "params/pace", "2"), "the keeper fell", SKEIN_FAULT));
  EXPECT_EQ(zoo.get("params/pace"), "1");
  EXPECT_EQ(zoo.frame().tick(), 2);
  EXPECT_THROW((void)zoo.hash(), skein::Error);
}

TEST(Library, SimulationsOnDifferentThreadsDoNotDisturbEachOther) {
  std::array<std::future<uint64_t>, 6> runs;
  for (size_t i = 0; i < runs.size(); ++i) runs[i] = std::async(std::launch::async, flock_hash, i % 2);
  const std::array expected{flock_hash(0), flock_hash(1)};
  ASSERT_NE(expected[0], expected[1]);
  for (size_t i = 0; i < runs.size(); ++i) EXPECT_EQ(runs[i].get(), expected[i % 2]);
}

TEST(Library, LeavesTheHostsSignalsAndArithmeticAloneAndIgnoresThem) {
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int number = 1; number < SIGRTMIN; ++number) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const auto before = handlers();
#ifdef __x86_64__
  const unsigned standard = _mm_getcsr(), games = standard | _MM_FLUSH_ZERO_ON | _MM_ROUND_UP;
  _mm_setcsr(games);
  const uint64_t hash = flock_hash(1);
  EXPECT_EQ(_mm_getcsr() | _MM_EXCEPT_MASK, games | _MM_EXCEPT_MASK);
  _mm_setcsr(standard);
#else
  std::fesetround(FE_UPWARD);
  const uint64_t hash = flock_hash(1);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
#endif
  EXPECT_EQ(hash, flock_hash(1));
  EXPECT_EQ(handlers(), before);
}

TEST(Library, ManySimulationsLeakNothing) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer has a heap of its own, which this cannot count";
#endif
  const auto use = [](int times) {
    for (int i = 0; i < times; ++i) {
      Simulation zoo(kZoo, {i % 10 == 0 ? "fail_at=1" : "fail_at=9"});
      (void)zoo.frame();
      EXPECT_EQ(skein_step(zoo.handle(), 1), i % 10 == 0 ? SKEIN_FAULT : SKEIN_OK);
    }
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
  };
  const auto mappings = [] { return entries_in("/proc/self/map_files"); };  // LuaJIT and LLVM map their own memory.
  const int64_t heap = use(30);
  const auto files = entries_in("/proc/self/fd"), threads = entries_in("/proc/self/task"), maps = mappings();
  EXPECT_LT(use(300) - heap, 300 * 16);  // The smallest block that could leak is 32 bytes.
  EXPECT_EQ(entries_in("/proc/self/fd"), files);
  EXPECT_LE(entries_in("/proc/self/task"), threads + std::thread::hardware_concurrency());
  EXPECT_LE(mappings(), maps + 10);
}
