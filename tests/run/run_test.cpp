// The library under the front doors, called as a host would.
#include "run/run.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "data/text_file.h"
#include "platform/process.h"
#include "run/export.h"
#include "run/replay.h"
#include "run/resume.h"
#include "run/session.h"
#include "run/usage_error.h"

namespace skein::run {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCounter = R"(
local sk = require "skein"
local p = sk.params { by = 1 }
local g = sk.globals { total = 0 }
sk.module "count" { run = function() g.total = g.total + p.by end }
sk.metric("total", function() return g.total end)
)";
constexpr const char* kCommand = R"({"tick": 3, "set": "params/by", "value": 10})";

class RunLibrary : public testing::Test {
 protected:
  RunLibrary() {
    fs::create_directories(folder);
    std::ofstream(path("counter.lua")) << kCounter;
    std::ofstream(path("commands.jsonl")) << kCommand;
    request.model = {.model = path("counter.lua"), .threads = 1, .compile = false};
    request.commands_file = path("commands.jsonl");
    read_commands(request);
  }
  ~RunLibrary() override { fs::remove_all(folder); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder / name; }

  Summary run_to(int64_t tick) {
    request.plan.ticks = tick;
    run::Run job(request);
    job.prepare_outputs();
    return job.go(remote);
  }

  const fs::path folder = fs::temp_directory_path() / ("skein-run-test-" + std::to_string(platform::process_id()));
  Request request;
  Remote remote;
};

}  // namespace

TEST_F(RunLibrary, RecordsResumesReplaysAndExports) {
  const Summary unbroken = run_to(4);
  request.outputs.recording = path("run.db");
  ASSERT_NE(run_to(2).last->hash, unbroken.last->hash);

  std::optional<WayBack> way;
  const ResumeRequest more{path("run.db"), 4, request.model, [&](const WayBack& chosen) { way = chosen; }};
  EXPECT_EQ(resume(more, remote).last->hash, unbroken.last->hash);
  EXPECT_EQ(way.value().checkpoint, 2);

  const Replayed replayed = replay(path("run.db"), request.model, remote);
  EXPECT_EQ(replayed.summary.last->hash, unbroken.last->hash);
  EXPECT_EQ(replayed.other_release, std::nullopt);

  export_tables({.recording = path("run.db"), .metrics = path("m.csv")});
  EXPECT_EQ(read_text_file(path("m.csv")), "tick,total\n0,0\n1,1\n2,2\n3,12\n4,22\n");
}

TEST_F(RunLibrary, ASessionTicksAsARunDoes) {
  Session session(request.model, false);
  session.submit(protocol::parse_command(kCommand));
  session.step(4);
  EXPECT_EQ(session.get("globals/total"), "22");
  EXPECT_EQ(session.hash(), run_to(4).last->hash);
}

TEST_F(RunLibrary, AStopThatComesEarlyIsKeptAndWarningsGoToTheCaller) {
  std::string warning;
  request.model.warn = [&](const std::string& text) { warning = text; };
  request.outputs.metrics = path("m.csv");
  remote.stop();
  run::Run job(request);
  job.prepare_outputs();
  EXPECT_EQ(job.go(remote).last->tick, 0);
  EXPECT_EQ(read_text_file(path("m.csv")), "tick,total\n0,0\n");
  job.warn_of_unused_commands();
  EXPECT_TRUE(warning.ends_with("commands.jsonl:1: warning: the run ended at tick 0, before this command's turn"));
}

TEST_F(RunLibrary, RefusesToWriteOverItsCommands) {
  request.outputs.metrics = path("commands.jsonl");
  EXPECT_THROW(run_to(1), UsageError);
  EXPECT_EQ(read_text_file(path("commands.jsonl")), kCommand);
}

}  // namespace skein::run
