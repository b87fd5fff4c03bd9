#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <thread>

#include "cli/live_host.h"
#include "cli/subcommands.h"
#include "record/recording.h"
#include "serve/guard.h"
#include "serve/playback.h"
#include "serve/server.h"

namespace skein::cli {
namespace {

namespace fs = std::filesystem;
using Text = const std::string&;

constexpr double kDefaultRate = 60;
constexpr std::chrono::milliseconds kLookEvery{50};
constexpr int kLooksBeforeGivingUp = 100;

struct ViewOptions {
  RunOptions run;
  serve::ServerOptions server;
  bool open = true;
};

std::atomic<int> signal_caught{0};

void catch_signals() {
  for (const int number : {SIGINT, SIGTERM})
    std::ignore = std::signal(number, [](int caught) { signal_caught = caught; });
}

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Without a desktop, xdg-open would start a text browser on our terminal.
void open_browser(std::string url) {
  if (environment("DISPLAY").empty() && environment("WAYLAND_DISPLAY").empty() && environment("BROWSER").empty())
    return;
  std::string program = "xdg-open";
  const std::array<char*, 3> arguments{program.data(), url.data(), nullptr};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int stream : {0, 1, 2}) posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, 3);
  // A session of its own keeps our Ctrl-C from closing the browser.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t child = 0;
  if (posix_spawnp(&child, program.c_str(), &files, &attributes, arguments.data(), environ) == 0) {
    std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
}

void announce(const serve::Server& server, const ViewOptions& options) {
  std::FILE* const stream = outputs_use_stdout(options.run) ? stderr : stdout;
  fmt::print(stream, "Viewing {} at {} (Ctrl-C stops)\n", options.run.model.model, server.url());
  std::ignore = std::fflush(stream);
  if (options.open) open_browser(server.url());
}

int view_model(const ViewOptions& options, serve::Feed& feed) {
  LiveHost host(options.run, feed);
  const serve::Server server(feed, host, options.server);
  const std::jthread watcher([&](const std::stop_token& over) {
    for (int looks = 0; !over.stop_requested(); std::this_thread::sleep_for(kLookEvery)) {
      host.poll();
      if (signal_caught == 0) continue;
      host.quit();
      if (++looks < kLooksBeforeGivingUp) continue;
      // Stuck where it cannot be interrupted, as in a load that never ends.
      std::ignore = std::signal(signal_caught, SIG_DFL);
      std::ignore = std::raise(signal_caught);
    }
  });
  return host.run([&] {
    catch_signals();
    announce(server, options);
  });
}

int view_recording(const ViewOptions& options, serve::Feed& feed) {
  const RunOptions& run = options.run;
  if (!run.model.settings.empty() || run.plan.ticks || !run.commands_file.empty() || !run.record_file.empty() ||
      !run.metrics_file.empty() || !run.dumps.empty() || !run.logs.empty() || run.json) {
    throw UsageError("a recording is only played, so it takes just --rate, --port, --listen and --no-open");
  }
  const record::Recording recording(run.model.model);
  serve::Reel reel{recording.schema(), recording.frame_ticks(), [&](int64_t tick) { return recording.frame(tick); }};
  recording.for_each_metrics([&](const protocol::Frame& frame) { reel.history.add(frame.tick, frame.metrics); });
  feed.update([&](serve::State& state) { state.seed = recording.origin().seed; });
  serve::Playback playback(feed, std::move(reel), run.plan.rate);
  const serve::Server server(feed, playback, options.server);
  catch_signals();
  announce(server, options);
  while (signal_caught == 0) std::this_thread::sleep_for(kLookEvery);
  return 0;
}

int view(ViewOptions& options) {
  const fs::path file = fs::absolute(options.run.model.model);
  options.server.folder = file.parent_path();
  std::string& token = options.server.token;
  token = environment("SKEIN_TOKEN");
  if (token.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") !=
      std::string::npos) {
    throw UsageError("SKEIN_TOKEN goes into an address, so it may hold only letters, digits, - and _");
  }
  if (token.empty() && !serve::is_loopback(options.server.address)) token = serve::make_token();
  serve::Feed feed;
  feed.update([&](serve::State& state) { state.title = file.filename(); });
  return record::is_recording(file) ? view_recording(options, feed) : view_model(options, feed);
}

}  // namespace

Subcommand view_subcommand() {
  const auto options = std::make_shared<ViewOptions>();
  options->run.plan.rate = kDefaultRate;
  Subcommand subcommand{"view", "Run a model, or play a recording, in the browser"};
  add_run_options(subcommand, options->run);
  std::ranges::find(subcommand.options, "MODEL", &Option::names)->help = "The model's Lua file, or a recording";
  serve::ServerOptions& server = options->server;
  subcommand.options.insert(
      subcommand.options.end(),
      {
          {"--port", "P", fmt::format("The port, or 0 for any (default: the first free from {})", serve::kDefaultPort),
           [&](Text text) { server.port = whole_number(text, 0, std::numeric_limits<uint16_t>::max()); }},
          {"--listen", "ADDRESS", "The IP address to serve on; any but loopback needs the token that is printed",
           [&](Text text) { server.address = text == "localhost" ? "127.0.0.1" : text; }},
          {"--no-open", "", "Do not open a browser", [&open = options->open](Text) { open = false; }},
      });
  subcommand.run = [options] { return view(*options); };
  return subcommand;
}

}  // namespace skein::cli
