// What Python's tests cannot reach of saving and of arrays: the C++ header, callbacks, and Arrow's structs.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <skein.hpp>

#include "../../src/capi/arrow_abi.h"

namespace {

using skein::Simulation;
using Texts = std::vector<std::string>;

constexpr const char* kZoo = SKEIN_SOURCE_DIR "/tests/zoo.lua";
constexpr const char* kPatrol = SKEIN_SOURCE_DIR "/tests/record/patrol/patrol.lua";

std::string cell_text(const ArrowSchema& schema, const ArrowArray& array, int64_t row) {
  const auto at = [&]<class T>(T /*type*/) { return static_cast<const T*>(array.buffers[1])[row]; };
  if (schema.dictionary != nullptr) {
    const int32_t* const ends = static_cast<const int32_t*>(array.dictionary->buffers[1]) + at(int32_t{});
    return {static_cast<const char*>(array.dictionary->buffers[2]) + ends[0], static_cast<size_t>(ends[1] - ends[0])};
  }
  switch (schema.format[0]) {
    case 'b': return ((static_cast<const uint8_t*>(array.buffers[1])[row / 8] >> (row % 8)) & 1) != 0 ? "yes" : "no";
    case 'l': return std::to_string(at(int64_t{}));
    case 'i': return std::to_string(at(int32_t{}));
    default: return (std::ostringstream() << at(double{})).str();
  }
}

// Reads a stream to its end as any consumer would, and releases it first.
std::map<std::string, Texts> read_all(ArrowArrayStream stream) {
  ArrowSchema schema{};
  ArrowArray batch{};
  ArrowArray end{};
  EXPECT_EQ(stream.get_schema(&stream, &schema) + stream.get_next(&stream, &batch) + stream.get_next(&stream, &end), 0);
  EXPECT_EQ(end.release, nullptr);
  stream.release(&stream);

  std::map<std::string, Texts> table;
  for (int64_t column = 0; column < schema.n_children; ++column) {
    for (int64_t row = 0; row < batch.length; ++row) {
      table[schema.children[column]->name].push_back(cell_text(*schema.children[column], *batch.children[column], row));
    }
  }
  batch.release(&batch);
  schema.release(&schema);
  return table;
}

std::map<std::string, Texts> arrow_of(const Simulation& simulation, const char* table) {
  ArrowArrayStream stream{};
  skein::detail::check(skein_arrow(simulation.handle(), table, &stream));
  return read_all(stream);
}

}  // namespace

TEST(Saving, ARunIsAValue) {
  Simulation run(kPatrol);
  run.step(17);
  const skein::Snapshot snapshot = run.snapshot();
  Simulation clone = run.clone();
  Simulation loaded = Simulation::load_bytes(run.save_bytes());
  Simulation branch = run.clone(2, {"pace=1"});
  for (Simulation* each : {&run, &clone, &loaded, &branch}) each->step(20);
  EXPECT_EQ(clone.state_hash(), run.state_hash());
  EXPECT_EQ(loaded.state_hash(), run.state_hash());
  EXPECT_FALSE(branch.diff(run).empty());

  branch.restore(snapshot);
  branch.step(20);
  EXPECT_TRUE(branch.diff(run).empty());
}

TEST(Saving, OptionsOfTheFirstReleaseStillOpen) {
  struct {
    size_t size = 48;
    const char* const* params = nullptr;
    uint64_t seed = 5;
    double timeout = 60;
    int threads = 1;
    int compile = 0;
    int history = 0;
    const char* beyond = "not an option";
  } old;
  static_assert(offsetof(decltype(old), beyond) == 48);
  skein_simulation* opened = nullptr;
  ASSERT_EQ(skein_open(kZoo, static_cast<const skein_options*>(static_cast<const void*>(&old)), &opened), SKEIN_OK);
  skein_close(opened);
  EXPECT_FALSE(std::filesystem::exists(old.beyond));
}

TEST(Hosting, SuppliesFilesAndAnswers) {
  std::string asked;
  skein_options options = SKEIN_DEFAULTS;
  options.context = &asked;
  options.read_file = [](void* /*context*/, const char* name, const void** bytes, size_t* size) {
    constexpr std::string_view kModel = R"(local sk = require "skein"
      local g, twice = sk.globals { x = 0 }, sk.host "twice"
      sk.setup(function() g.x = twice(21) end))";
    *bytes = kModel.data();
    *size = kModel.size();
    return std::strcmp(name, "packed.lua") == 0 ? 1 : 0;
  };
  options.host = [](void* context, const char* name, const char* arguments, const char** answer) {
    *static_cast<std::string*>(context) = std::string(name) + arguments;
    *answer = "42";
    return 0;
  };
  EXPECT_EQ(Simulation("nowhere/packed.lua", {}, options).get("globals/x"), "42");
  EXPECT_EQ(asked, "twice[21]");
}

TEST(Arrays, GoInAndOut) {
  Simulation run(kPatrol, {"guards=0"});
  const std::vector<float> places{1, 2, 3, 4};
  const std::vector<int64_t> ids = run.spawn("unit", 2, {skein::array("pos", places)});
  run.kill("unit", {1, 2, 3, 4, 5, 6});
  run.set_column("unit", skein::array("speed", std::vector<int32_t>{9}), {ids[1]});
  std::vector<float> speeds(2);
  run.copy_column("unit.speed", speeds);
  EXPECT_EQ(speeds, (std::vector<float>{0.5, 9}));

  const std::vector<int64_t> tickets = run.order("unit", ids, "rest", R"({"arg": 5})");
  run.step();
  run.cancel({tickets[0]});
  run.step();
  EXPECT_EQ(run.ticket_states(tickets), (std::vector{SKEIN_CANCELLED, SKEIN_RUNNING}));
  EXPECT_EQ(run.drain("reports").column("reports.what").rows, 1);
}

TEST(Arrow, GivesTheTablesOfARunAndOfItsRecording) {
  const std::string file = testing::TempDir() + "arrow-" + std::to_string(getpid());
  skein_options options = SKEIN_DEFAULTS;
  options.record = file.c_str();
  options.history = 1;
  Simulation zoo(kZoo, {}, options);
  zoo.set("animal/2/tame", "true");
  zoo.step(2);
  zoo.end_recording();

  std::map<std::string, Texts> animals = arrow_of(zoo, "animal");
  EXPECT_EQ(animals["id"], (Texts{"1", "2", "3"}));
  EXPECT_EQ(animals["pos.x"], (Texts{"3", "4", "5"}));
  EXPECT_EQ(animals["name"], (Texts{"a1", "a2", "a3"}));
  EXPECT_EQ(animals["mood"], (Texts{"calm", "calm", "calm"}));
  EXPECT_EQ(animals["tame"], (Texts{"no", "yes", "no"}));
  EXPECT_EQ(animals["meals.2"][2], "1");
  EXPECT_EQ(arrow_of(zoo, "births")["tick"], (Texts{"0", "0", "0", "2"}));

  for (const char* table : {"animal", "plot", "globals", "params", "births", "metrics"}) {
    ArrowArrayStream stream{};
    ArrowArrayStream copy{};
    ASSERT_EQ(skein_recording_arrow(file.c_str(), table, -1, &stream), SKEIN_OK);
    ASSERT_EQ(skein_copy_arrow(&stream, &copy), SKEIN_OK);
    EXPECT_EQ(read_all(stream), arrow_of(zoo, table)) << table;
    EXPECT_EQ(read_all(copy), arrow_of(zoo, table)) << table;
  }
  std::filesystem::remove(file);
}
