#include "cli/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace skein::cli {
namespace {

using protocol::Frame;
using protocol::RunStats;
using Json = nlohmann::ordered_json;

constexpr size_t kModulesShown = 6;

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
  const bool whole = value == std::floor(value) && std::abs(value) < 0x1p53 && !(value == 0 && std::signbit(value));
  return whole ? Json(static_cast<int64_t>(value)) : Json(value);
}

std::string json_summary(const Frame& frame, uint64_t seed, double compile_ms, const RunStats& stats) {
  const auto ms = [](double time) { return std::round(time * 1e6) / 1e6; };
  Json agents = Json::object(), metrics = Json::object(), modules = Json::array();
  for (const auto& [name, count] : populations(frame)) agents[name] = count;
  for (size_t index = 0; const std::optional<double>& value : frame.metrics) {
    metrics[frame.schema->metrics[index++]] = value ? number_json(*value) : Json();
  }
  for (size_t index = 0; const protocol::ModuleStats& module : frame.modules) {
    modules.push_back(
        {{"name", frame.schema->modules[index++]}, {"compiled", module.compiled}, {"ms", ms(module.total_ms)}});
  }
  const protocol::TickTimes& times = stats.tick_ms;
  const Json all{{"ticks", frame.tick},
                 {"seed", seed},
                 {"hash", hash_text(frame)},
                 {"agents", agents},
                 {"metrics", metrics},
                 {"compile_ms", ms(compile_ms)},
                 {"run_ms", ms(stats.run_ms)},
                 {"tick_ms", {{"p50", times.p50}, {"p95", times.p95}, {"p99", times.p99}, {"max", times.max}}},
                 {"overruns", stats.overruns},
                 {"modules", modules}};
  return all.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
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
    shown.push_back(fmt::format("{} {}{}", frame.schema->modules[index], duration_text(module.total_ms),
                                module.compiled ? "" : " (on LuaJIT)"));
  }
  return shown;
}

std::string text_summary(const Frame& frame, uint64_t seed, double compile_ms, const RunStats& stats) {
  std::string text =
      fmt::format("{} tick{} in {}, and {} compiling; seed {}, hash {}\n", frame.tick, frame.tick == 1 ? "" : "s",
                  duration_text(stats.run_ms), duration_text(compile_ms), seed, hash_text(frame));
  const auto line = [&](std::string_view label, const std::vector<std::string>& items) {
    if (!items.empty()) text += fmt::format("  {:<9}{}\n", label, fmt::join(items, ", "));
  };
  std::vector<std::string> agents, metrics;
  for (const auto& [name, count] : populations(frame)) agents.push_back(fmt::format("{} {}", name, count));
  for (size_t index = 0; const std::optional<double>& value : frame.metrics) {
    const std::string shown = !value                         ? "blank"
                              : *value == std::floor(*value) ? number_text(*value)
                                                             : fmt::format("{:.6g}", *value);
    metrics.push_back(fmt::format("{} {}", frame.schema->metrics[index++], shown));
  }
  line("agents", agents);
  line("metrics", metrics);
  line("modules", slowest_modules(frame));
  if (const protocol::TickTimes& times = stats.tick_ms; times.max > 0) {
    line("a tick", {"p50 " + duration_text(times.p50), "p95 " + duration_text(times.p95),
                    "p99 " + duration_text(times.p99), "max " + duration_text(times.max)});
  }
  if (stats.rate > 0) line("overruns", {fmt::format("{} at {} ticks a second", stats.overruns, stats.rate)});
  if (stats.held_ms > 0) line("held", {duration_text(stats.held_ms) + " waiting for output to keep up"});
  return text;
}

}  // namespace

std::string summary(engine::Simulation& simulation, uint64_t seed, const RunStats& stats, bool json) {
  const std::shared_ptr<const Frame> frame = simulation.frame({.hash = true});
  return (json ? json_summary : text_summary)(*frame, seed, simulation.compile_ms(), stats);
}

std::string duration_text(double ms) {
  constexpr double kRoundsTo1000 = 999.5;
  if (ms <= 0) return "0 ms";
  double amount = ms * 1e6;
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
