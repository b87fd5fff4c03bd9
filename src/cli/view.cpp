#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <thread>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include "data/text_file.h"
#include "live/recording_host.h"
#include "platform/memory.h"
#include "platform/process.h"
#include "run/trace.h"
#include "serve/guard.h"
#include "serve/server.h"

namespace skein::cli {
namespace {

namespace fs = std::filesystem;
using Text = const std::string&;

constexpr double kDefaultRate = 60;
constexpr std::chrono::milliseconds kAskEvery{50};

constexpr size_t kMegabyte = size_t{1} << 20U;
constexpr size_t kDefaultTimelineMegabytes = 512;
constexpr size_t kMostTimelineMegabytes = size_t{1} << 30U;

struct ViewOptions {
  RunOptions run;
  serve::ServerOptions server;
  std::optional<size_t> timeline_megabytes;
  bool open = true;
};

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// From the environment, or else a new one if other machines can reach the server.
std::string token_for(const serve::ServerOptions& server) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  std::string token = environment("SKEIN_TOKEN");
  if (token.find_first_not_of(kAllowed) != std::string::npos) {
    throw UsageError("SKEIN_TOKEN goes into an address, so it may hold only letters, digits, - and _");
  }
  if (token.empty() && serve::needs_token(server)) return serve::make_token();
  return token;
}

void print_now(std::FILE* stream, const std::string& text) {
  (void)std::fputs(text.c_str(), stream);
  (void)std::fflush(stream);
}

// The model, the recording that is played, or the save that the run starts from.
const std::string& viewed_file(const run::Request& request) {
  return request.model.model.empty() ? request.from.file : request.model.model;
}

// The model's file if it is beside a save and just as that has it, so that it can be edited. Otherwise "".
std::string model_beside(const record::Recording& recording) {
  const fs::path folder = fs::path(recording.path()).parent_path();
  try {
    for (const auto& [name, bytes] : recording.files()) {
      if (read_file(folder / name) != bytes) return "";
    }
  } catch (const Fault&) {
    return "";
  }
  return folder / recording.origin().model;
}

void announce(const serve::Server& server, const ViewOptions& options) {
  const std::string& model = viewed_file(options.run.request);
  print_now(options.run.message_stream(), fmt::format("Viewing {} at {} (Ctrl-C stops)\n", model, server.url()));
  if (options.open) platform::open_in_browser(server.url());
}

void keep_polling(const std::stop_token& over, live::LiveHost& host, const run::Remote& remote) {
  while (!over.stop_requested()) {
    if (remote.was_stopped()) host.quit();
    host.poll();
    std::this_thread::sleep_for(kAskEvery);
  }
}

size_t timeline_bytes(const ViewOptions& options) {
  constexpr size_t kShareOfMemory = 4;
  if (options.timeline_megabytes) return *options.timeline_megabytes * kMegabyte;
  return std::min(kDefaultTimelineMegabytes * kMegabyte, platform::available_memory() / kShareOfMemory);
}

// `recording` is null for a run that is live from the start. True unless the run ends at a fault.
bool host(const run::Request& request, const record::Recording* recording, const ViewOptions& options,
          serve::Feed& feed, run::Remote& remote) {
  using Start = live::LiveHost::Start;
  // Whoever asks for a summary of so many ticks is a script, and nobody would come to end it.
  Start start = options.run.json && request.plan.ticks ? Start::only_once : Start::at_once;
  if (recording != nullptr) start = Start::when_asked;

  const serve::Server* listening = nullptr;
  const auto on_ready = [&] {
    remote.begin();
    announce(*listening, options);
  };
  const auto on_summary = [&](const run::Summary& summary) {
    print_now(options.run.summary_stream(), summary_text(summary, options.run.json));
  };
  live::LiveHost live(request, {start, timeline_bytes(options), {on_ready, on_summary}}, feed, remote);
  std::optional<live::RecordingHost> played;
  if (recording != nullptr) played.emplace(*recording, live, feed);
  const serve::Server server(feed, played ? static_cast<serve::Host&>(*played) : live, options.server);
  listening = &server;

  const std::jthread poller([&](const std::stop_token& over) { keep_polling(over, live, remote); });
  return live.run();
}

int view_model(const ViewOptions& options, serve::Feed& feed) {
  Terminal terminal(Terminal::Bar::hidden);
  run::Request given = options.run.request;
  run::read_commands(given);
  if (given.model.model.empty()) given.model.model = model_beside(record::Recording(given.from.file));
  bool ended_well = false;
  run::with_trace(given, [&](const run::Request& request) {
    ended_well = host(request, nullptr, options, feed, terminal.remote());
  });
  return ended_well ? 0 : 1;
}

int view_recording(const ViewOptions& options, serve::Feed& feed) {
  run::Request request = options.run.request;
  const bool steers = !request.model.settings.empty() || request.plan.ticks || !request.commands_file.empty();
  const bool writes = !request.outputs.names().empty() || options.run.json;
  if (steers || writes) {
    throw UsageError(
        "a recording is only played, so it takes just --rate, --port, --listen, --public-url and --no-open; to run "
        "on from it, give it as --from");
  }

  const record::Recording recording(request.model.model);
  request.model.model = model_beside(recording);
  Terminal terminal(Terminal::Bar::hidden);
  return host(request, &recording, options, feed, terminal.remote()) ? 0 : 1;
}

int view(ViewOptions& options) {
  check_start(options.run.request);
  const fs::path file = fs::absolute(viewed_file(options.run.request));
  options.server.folder = file.parent_path();
  options.server.token = token_for(options.server);
  serve::Feed feed;
  feed.update([&](serve::State& state) { state.title = file.filename(); });
  const bool is_played = options.run.request.from.file.empty() && record::is_recording(file);
  return is_played ? view_recording(options, feed) : view_model(options, feed);
}

}  // namespace

Subcommand view_subcommand() {
  const auto options = std::make_shared<ViewOptions>();
  options->run.request.plan.rate = kDefaultRate;
  Subcommand subcommand{"view", "Run a model, or play a recording, in the browser"};
  add_run_options(subcommand, options->run);
  std::ranges::find(subcommand.options, "MODEL", &Option::names)->help =
      "The model's Lua file, its pack, or a recording";
  serve::ServerOptions& server = options->server;
  subcommand.add({
      {"--port", "P", fmt::format("The port, or 0 for any (default: the first free from {})", serve::kDefaultPort),
       [&](Text text) { server.port = whole_number(text, 0, std::numeric_limits<uint16_t>::max()); }},
      {"--listen", "ADDRESS", "The IP address to serve on; any but loopback needs the token that is printed",
       [&](Text text) { server.address = text == "localhost" ? "127.0.0.1" : text; }},
      {"--public-url", "URL", "The address at which a proxy, such as Jupyter or Open OnDemand, shows the viewer",
       [&](Text text) { server.public_url = text; }},
      {"--timeline", "MB",
       fmt::format("The memory for ticks to rewind to, or 0 for none (default: {})", kDefaultTimelineMegabytes),
       [&megabytes = options->timeline_megabytes](Text text) {
         megabytes = whole_number(text, 0, kMostTimelineMegabytes);
       }},
      {"--no-open", "", "Do not open a browser", [&open = options->open](Text) { open = false; }},
  });
  subcommand.run = [options] { return view(*options); };
  return subcommand;
}

}  // namespace skein::cli
