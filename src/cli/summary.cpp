#include "cli/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace skein::cli {
namespace {

using protocol::Frame;
using Json = nlohmann::ordered_json;

constexpr size_t kModulesShown = 6;
constexpr double kLargestExact = 0x1p53;
constexpr double kNanosecondsInMs = 1e6;

std::string hash_text(const Frame& frame) { return fmt::format("{:016x}", frame.hash.value_or(0)); }

std::vector<std::pair<std::string, size_t>> populations(const Frame& frame) {
  std::vector<std::pair<std::string, size_t>> counts;
  for (size_t kind = 0; kind < frame.kinds.size(); ++kind) {
    const protocol::KindInfo& info = frame.schema->kinds[kind];
    if (info.role == protocol::Role::agents || info.role == protocol::Role::cells) {
      counts.emplace_back(info.name, frame.kinds[kind].count);
    }
  }
  return counts;
}

// A count reads as 3, and not as 3.0.
Json number_json(double value) {
  const bool negative_zero = value == 0 && std::signbit(value);
  const bool whole = value == std::floor(value) && std::abs(value) < kLargestExact && !negative_zero;
  return whole ? Json(static_cast<int64_t>(value)) : Json(value);
}

double to_the_nanosecond(double ms) { return std::round(ms * kNanosecondsInMs) / kNanosecondsInMs; }

Json metrics_json(const Frame& frame) {
  Json metrics = Json::object();
  for (size_t index = 0; index < frame.metrics.size(); ++index) {
    const std::optional<double>& value = frame.metrics[index];
    metrics[frame.schema->metrics[index]] = value ? number_json(*value) : Json();
  }
  return metrics;
}

Json modules_json(const Frame& frame) {
  Json modules = Json::array();
  for (size_t index = 0; index < frame.modules.size(); ++index) {
    const protocol::ModuleStats& module = frame.modules[index];
    modules.push_back({{"name", frame.schema->modules[index]},
                       {"compiled", module.compiled},
                       {"gpu", module.gpu},
                       {"ms", to_the_nanosecond(module.total_ms)}});
  }
  return modules;
}

Json minds_json(const Frame& frame) {
  Json minds = Json::array();
  for (const protocol::MindStats& mind : frame.minds) {
    minds.push_back({{"name", frame.schema->kinds[mind.kind].name},
                     {"compiled", mind.compiled},
                     {"ms", to_the_nanosecond(mind.total_ms)}});
  }
  return minds;
}

std::string json_summary(const run::Summary& summary) {
  const Frame& frame = *summary.last;
  Json agents = Json::object();
  for (const auto& [name, count] : populations(frame)) agents[name] = count;

  const protocol::TickTimes& times = summary.stats.tick_ms;
  Json all{{"ticks", frame.tick},
           {"seed", summary.seed},
           {"hash", hash_text(frame)},
           {"agents", agents},
           {"metrics", metrics_json(frame)},
           {"compile_ms", to_the_nanosecond(summary.compile_ms)},
           {"run_ms", to_the_nanosecond(summary.stats.run_ms)},
           {"tick_ms", {{"p50", times.p50}, {"p95", times.p95}, {"p99", times.p99}, {"max", times.max}}},
           {"overruns", summary.stats.overruns},
           {"modules", modules_json(frame)},
           {"minds", minds_json(frame)},
           {"minds_ms", to_the_nanosecond(frame.minds_ms)},
           {"metrics_ms", to_the_nanosecond(frame.metrics_ms)}};
  if (summary.replay_ms) all["replay_ms"] = to_the_nanosecond(*summary.replay_ms);
  return all.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string metric_text(std::optional<double> value) {
  if (!value) return "blank";
  if (*value == std::floor(*value)) return number_text(*value);
  return fmt::format("{:.6g}", *value);
}

std::vector<std::string> slowest_modules(const Frame& frame) {
  std::vector<size_t> order(frame.modules.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](size_t index) { return frame.modules[index].total_ms; });
  std::vector<std::string> shown;
  for (const size_t index : order) {
    if (shown.size() == kModulesShown) {
      shown.push_back(fmt::format("and {} more", order.size() - kModulesShown));
      break;
    }
    const protocol::ModuleStats& module = frame.modules[index];
    const char* where = module.compiled ? "" : " (on LuaJIT)";
    if (module.gpu) where = " (on the GPU)";
    shown.push_back(fmt::format("{} {}{}", frame.schema->modules[index], duration_text(module.total_ms), where));
  }
  return shown;
}

// Where the time went that no module took.
std::vector<std::string> other_times(const run::Summary& summary) {
  const Frame& frame = *summary.last;
  std::vector<std::string> times;
  if (frame.minds_ms > 0) times.push_back("minds " + duration_text(frame.minds_ms));
  if (frame.metrics_ms > 0) times.push_back("metrics " + duration_text(frame.metrics_ms));
  if (summary.replay_ms) times.push_back("replay " + duration_text(*summary.replay_ms));
  return times;
}

std::string summary_for_people(const run::Summary& summary) {
  const Frame& frame = *summary.last;
  const protocol::RunStats& stats = summary.stats;
  const std::string ticks = summary.first_tick > 0 ? fmt::format("From tick {} to {}", summary.first_tick, frame.tick)
                                                   : fmt::format("{} tick{}", frame.tick, frame.tick == 1 ? "" : "s");
  std::string text =
      fmt::format("{} in {}, and {} compiling; seed {}, hash {}\n", ticks, duration_text(summary.total_ms),
                  duration_text(summary.compile_ms), summary.seed, hash_text(frame));
  const auto line = [&](std::string_view label, const std::vector<std::string>& items) {
    if (!items.empty()) text += fmt::format("  {:<9}{}\n", label, fmt::join(items, ", "));
  };

  std::vector<std::string> agents;
  for (const auto& [name, count] : populations(frame)) agents.push_back(fmt::format("{} {}", name, count));
  std::vector<std::string> metrics;
  for (size_t index = 0; index < frame.metrics.size(); ++index) {
    metrics.push_back(fmt::format("{} {}", frame.schema->metrics[index], metric_text(frame.metrics[index])));
  }

  line("agents", agents);
  line("metrics", metrics);
  line("modules", slowest_modules(frame));
  line("besides", other_times(summary));
  if (const protocol::TickTimes& times = stats.tick_ms; times.max > 0) {
    line("a tick", {"p50 " + duration_text(times.p50), "p95 " + duration_text(times.p95),
                    "p99 " + duration_text(times.p99), "max " + duration_text(times.max)});
  }
  if (stats.rate > 0) line("overruns", {fmt::format("{} at {} ticks a second", stats.overruns, stats.rate)});
  if (stats.held_ms > 0) line("held", {duration_text(stats.held_ms) + " waiting for output to keep up"});
  return text;
}

}  // namespace

std::string summary_text(const run::Summary& summary, bool json) {
  return json ? json_summary(summary) : summary_for_people(summary);
}

std::string duration_text(double ms) {
  constexpr double kRoundsTo1000 = 999.5;
  if (ms <= 0) return "0 ms";
  double amount = ms * kNanosecondsInMs;
  for (const std::string_view unit : {"ns", "µs", "ms"}) {
    if (amount < kRoundsTo1000) return fmt::format("{:.3g} {}", amount, unit);
    amount /= 1000;
  }
  const int64_t seconds = std::llround(amount);
  if (seconds < 100) return fmt::format("{:.3g} s", amount);
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {} min", seconds / 3600, seconds / 60 % 60);
}

}  // namespace skein::cli
