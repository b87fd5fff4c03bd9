// Recordings of frames made by hand. test_recordings.py does the same with real models, through the program.
#include <gmock/gmock.h>
#include <linux/magic.h>
#include <unistd.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <random>

#include "platform/disks.h"
#include "record/column_codec.h"
#include "record/database.h"
#include "record/recorder.h"
#include "record/schema_json.h"
#include "record/verifier.h"

namespace skein::record {
namespace {

using namespace protocol;
using namespace std::string_literals;
using testing::HasSubstr;

auto faults_with(const char* text) { return testing::ThrowsMessage<Fault>(HasSubstr(text)); }

const auto kSchema = std::make_shared<const Schema>(
    Schema{.params = {{.name = "rate", .initial = 1.0, .max = INFINITY}, {.name = "mode", .initial = "calm"s}},
           .spaces = {{}},
           .kinds = {{.name = "ant",
                      .fields = {{.name = "pos", .components = 2}, {.name = "name", .element = Element::string}},
                      .space = 0,
                      .position = 0},
                     {.name = "a \"log\"", .role = Role::log, .fields = {{.name = "Tick"}}}},
           .metrics = {"tick", "x", "X"}});

std::shared_ptr<const FieldValues> values(std::vector<double> numbers, std::vector<std::string> strings = {}) {
  return std::make_shared<const FieldValues>(FieldValues{std::move(numbers), std::move(strings)});
}

Frame frame_at(int64_t tick) {
  const auto now = static_cast<double>(tick);
  const auto ids = std::make_shared<const std::vector<double>>(std::vector{3.0, 7.0});
  return {.tick = tick,
          .schema = kSchema,
          .kinds = {{2, ids, {values({now, -0.0, NAN, 1}), values({1, 0}, {"", "a\0\1\xFF"s})}, 9},
                    {2, ids, {values({now, -0.0})}, 8}},
          .params = {tick < 5 ? 1.0 : 2.0, "calm"s},
          .metrics = {NAN, std::nullopt, -0.0},
          .hash = ~uint64_t{0} - tick};
}

class Recorded : public testing::Test {
 protected:
  ~Recorded() override { std::filesystem::remove(path); }

  static void feed(Recorder& recorder, int64_t first, int64_t last) {
    for (int64_t tick = first; tick <= last; ++tick) {
      std::vector<Outcome> commands;
      if (tick == 5) commands.push_back({parse_command(R"({"set": "params/rate", "value": 2})"), ""});
      if (recorder.request(tick)) recorder.observe({std::make_shared<Frame>(frame_at(tick)), commands});
    }
  }

  void record(int64_t last) {
    Recorder recorder(path, {.release = "1", .model = "m.lua", .seed = ~uint64_t{0}, .frame_every = 4}, files, true);
    feed(recorder, 0, last);
    recorder.finish(std::make_shared<Frame>(frame_at(last)));
  }

  const std::string path = testing::TempDir() + "recording-" + std::to_string(getpid());
  Files files{{"m.lua", "-- \xFF"}, {"empty.txt", ""}};
};

TEST_F(Recorded, GivesBackEveryBit) {
  record(9);
  const Recording recording(path);
  EXPECT_EQ(recording.origin().seed, ~uint64_t{0});
  EXPECT_EQ(recording.files(), files);
  EXPECT_EQ(schema_to_json(*recording.schema()), schema_to_json(*kSchema));
  EXPECT_EQ(recording.schema()->params[0].max, INFINITY);
  EXPECT_THAT(recording.frame_ticks(), testing::ElementsAre(0, 4, 8, 9));
  for (const int64_t tick : recording.frame_ticks()) {
    EXPECT_EQ(first_difference(*recording.frame(tick), frame_at(tick)), "");
    EXPECT_EQ(recording.hashes(tick, tick)[0], frame_at(tick).hash);
  }
  const auto frame = recording.frame(7);
  EXPECT_EQ(frame->tick, 4);
  EXPECT_EQ(frame->kinds[0].next_id, 9);
  EXPECT_TRUE(std::isnan(frame->metrics[0].value()) && !frame->metrics[1] && std::signbit(frame->metrics[2].value()));
  ASSERT_EQ(recording.commands(0, 9).size(), 1);
  EXPECT_EQ(recording.commands(0, 9)[0].tick, 5);

  int64_t ticks = 0;
  recording.for_each_logged(1, [&](const Frame& rows) {
    EXPECT_THAT(rows.kinds[1].fields[0]->numbers, testing::ElementsAre(ticks++, 0));
    EXPECT_TRUE(std::signbit(rows.kinds[1].fields[0]->numbers[1]));
  });
  EXPECT_EQ(ticks, 10);
}

TEST_F(Recorded, StoresAnUnchangedColumnOnce) {
  record(9);
  const Database database(path, path);
  Statement row = database.prepare("SELECT sum(field = 'name'), sum(field = 'pos') FROM columns");
  ASSERT_TRUE(row.next());
  EXPECT_EQ(row.integer(0), 1);
  EXPECT_EQ(row.integer(1), 4);
}

TEST_F(Recorded, HasOneWriterAndSavesWhileTheRunRests) {
  record(2);
  Recorder recorder(path, 4, 2, files);
  EXPECT_THAT([&] { record(1); }, faults_with("another run of Skein is writing this file"));
  files["late.lua"] = "return 1";
  feed(recorder, 2, 6);
  for (int waits = 0; waits < 2000 && Recording(path).last_tick() < 6; ++waits) usleep(10'000);
  EXPECT_EQ(Recording(path).last_tick(), 6);
  EXPECT_EQ(Recording(path).files(), files);
  recorder.finish(nullptr);
}

TEST_F(Recorded, NamesWhatIsDamaged) {
  for (const auto& [sql, error] : std::vector<std::pair<const char*, const char*>>{
           {"PRAGMA user_version = 3", "in format 3, and this release reads up to 2"},
           {"PRAGMA application_id = 0", "not a Skein recording"},
           {"DROP TABLE counts", "damaged: no such table: counts"},
           {"DELETE FROM ticks WHERE tick = 1", "tick 1 has no hash"},
           {"UPDATE counts SET count = 3", "in 'ant' at tick 2, a column has the wrong size"},
           {"UPDATE columns SET numbers = substr(numbers, 1, length(numbers) - 1)", "wrong size"},
           {"UPDATE columns SET strings = NULL", "out of range"},
           {R"(UPDATE run SET value = replace(value, '"space":0', '"space":5'))", "no proper space"},
       }) {
    record(2);
    Database(path, path).execute(sql);
    const auto read = [&] {
      const Recording recording(path);
      return recording.hashes(0, 2).size() + recording.frame(2)->kinds.size();
    };
    EXPECT_THAT(read, faults_with(error));
  }
}

TEST(Journal, IsChosenByTheKindOfDisk) {
  for (const uint32_t shared : {NFS_SUPER_MAGIC, CEPH_SUPER_MAGIC, FUSE_SUPER_MAGIC, V9FS_MAGIC}) {
    EXPECT_TRUE(platform::is_network_file_system(shared)) << shared;
  }
  EXPECT_TRUE(platform::is_network_file_system(SMB2_SUPER_MAGIC));
  for (const uint32_t local : {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC}) {
    EXPECT_FALSE(platform::is_network_file_system(local)) << local;
  }
  EXPECT_FALSE(platform::is_on_network_disk("/proc"));
  EXPECT_TRUE(platform::is_on_network_disk("/proc/no such folder"));
}

TEST(FirstDifference, NamesTheLowestAgentAndItsField) {
  Frame changed = frame_at(1);
  changed.kinds[0].fields[0] = values({1, -0.0, NAN, 2});
  EXPECT_EQ(first_difference(frame_at(1), changed), "kind 'ant', agent 7, field 'pos.y' was 1 and is now 2");
  changed.kinds[0].fields[1] = values({0, 0}, {""});
  EXPECT_THAT(first_difference(frame_at(1), changed), HasSubstr("agent 3, field 'name'"));
  changed.kinds[0].ids = std::make_shared<const std::vector<double>>(std::vector{3.0, 8.0});
  EXPECT_EQ(first_difference(frame_at(1), changed), "kind 'ant', agent 7 was alive and now is not");
}

TEST(ColumnCodec, GivesBackAnyNumbersAndNoticesAFlippedBit) {
  std::mt19937_64 random(1);
  ColumnPacker packer;
  for (const size_t count : {0, 1, 8, 1025, 50'000}) {
    std::vector<double> numbers(count);
    for (double& number : numbers) number = count == 50'000 ? 1 : std::bit_cast<double>(random() >> 2);
    std::string packed(packer.pack(numbers));
    EXPECT_EQ(unpack_numbers(packed, count), numbers);
    packed[packed.size() - 5] ^= 1;
    EXPECT_THROW((void)unpack_numbers(packed, count), std::invalid_argument);
  }
}

}  // namespace
}  // namespace skein::record
