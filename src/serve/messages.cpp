#include "serve/messages.h"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

namespace skein::serve {
namespace {

using Json = nlohmann::json;

// In the order of their enums.
constexpr std::array kElements{"number", "number", "integer", "integer", "number", "boolean", "string", "enum", "ref"};
constexpr std::array kRoles{"agents", "cells", "globals", "log"};
constexpr std::array kPhases{"loading", "running", "paused", "ended", "failed"};
constexpr std::array kModes{"live", "recording", "hosted"};

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

template <class Item, class Convert>
Json list_of(const std::vector<Item>& items, const Convert& convert) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

Json value_json(const protocol::ParamValue& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json param_json(const protocol::ParamInfo& param, const ParamNotes& notes) {
  const auto in_file = notes.defaults.find(param.name);
  return {{"name", param.name},
          {"default", value_json(in_file == notes.defaults.end() ? param.initial : in_file->second)},
          {"initial", value_json(param.initial)},
          {"min", or_null(param.min)},
          {"max", or_null(param.max)},
          {"step", or_null(param.step)},
          {"choices", list_of(param.choices, value_json)},
          {"doc", param.doc},
          {"fixed", param.read_while_loading.has_value() || notes.read_by_setup_alone.contains(param.name)}};
}

Json space_json(const protocol::SpaceInfo& space) {
  return {{"dimensions", space.dimensions},
          {"size", space.size},
          {"wraps", space.wraps},
          {"origin", space.origin},
          {"northUp", space.north_up}};
}

Json field_json(const protocol::FieldInfo& field) {
  return {{"name", field.name},
          {"element", kElements.at(static_cast<size_t>(field.element))},
          {"components", field.components},
          {"length", field.length},
          {"names", field.names},
          {"target", field.target}};
}

Json kind_json(const protocol::KindInfo& kind) {
  return {{"name", kind.name},
          {"role", kRoles.at(static_cast<size_t>(kind.role))},
          {"fields", list_of(kind.fields, field_json)},
          {"space", kind.space},
          {"position", kind.position},
          {"squares", kind.squares},
          {"side", kind.side}};
}

Json fault_json(const Fault& fault) {
  std::vector<std::string> parts;
  if (!fault.rule.empty()) parts.push_back(fault.rule);
  if (fault.tick >= 0) parts.push_back(fmt::format("tick {}", fault.tick));
  const std::string context = fmt::format("{}", fmt::join(parts, ", "));
  return {{"cause", fault.cause},        {"file", fault.place.file}, {"line", fault.place.line},
          {"source", fault.source_line}, {"context", context},       {"traceback", fault.traceback},
          {"agent", fault.agent}};
}

Json future_json(const FutureInfo& future) {
  return {{"number", future.number}, {"cause", future.cause},
          {"fork", future.fork},     {"first", future.first ? Json(*future.first) : Json()},
          {"last", future.last},     {"edits", future.edits}};
}

// The values that keys are about to get. Of several for one key, the last counts.
Json pending_json(const std::vector<protocol::Command>& commands) {
  Json pending = Json::object();
  for (const protocol::Command& command : commands) {
    const Json json = Json::parse(command.json);
    if (!json.contains("set")) continue;
    pending[json["set"].get<std::string>()] = {{"value", json["value"]}, {"tick", command.tick.value_or(0)}};
  }
  return pending;
}

Json times_json(const protocol::TickTimes& times) {
  return {{"p50", times.p50}, {"p95", times.p95}, {"p99", times.p99}, {"max", times.max}};
}

Json row_json(const History::Row& row) {
  Json json = list_of(row.metrics, or_null);
  json.insert(json.begin(), row.tick);
  return json;
}

Json column_json(const std::shared_ptr<const Column>& column) {
  return {{"kind", column->kind},
          {"field", column->field},
          {"type", column->type},
          {"length", column->length},
          {"strings", column->strings}};
}

Json module_json(const protocol::ModuleStats& stats) {
  return {{"compiled", stats.compiled}, {"gpu", stats.gpu}, {"ms", stats.total_ms}};
}

}  // namespace

std::string run_message(uint64_t run, const protocol::Schema& schema, const ParamNotes& notes) {
  const auto noted = [&](const protocol::ParamInfo& param) { return param_json(param, notes); };
  const Json view = Json::parse(schema.view, nullptr, /*allow_exceptions=*/false);
  return text_of({{"type", "run"},
                  {"run", run},
                  {"params", list_of(schema.params, noted)},
                  {"spaces", list_of(schema.spaces, space_json)},
                  {"kinds", list_of(schema.kinds, kind_json)},
                  {"metrics", schema.metrics},
                  {"modules", schema.modules},
                  {"view", view.is_object() ? view : Json::object()}});
}

std::string state_message(const State& state) {
  return text_of({{"type", "state"},
                  {"title", state.title},
                  {"seed", std::to_string(state.seed)},
                  {"phase", kPhases.at(static_cast<size_t>(state.phase))},
                  {"rate", state.rate},
                  {"mode", kModes.at(static_cast<size_t>(state.mode))},
                  {"futures", list_of(state.futures, future_json)},
                  {"future", state.future},
                  {"seeking", state.seeking ? Json(*state.seeking) : Json()},
                  {"pending", pending_json(state.pending)},
                  {"tried", std::map<std::string, std::string>(state.tried.begin(), state.tried.end())},
                  {"offer", state.offer},
                  {"isSetAside", state.is_set_aside},
                  {"isOutdated", state.is_outdated},
                  {"isFromSave", state.is_from_save},
                  {"recording", state.recording ? Json(*state.recording) : Json()},
                  {"fault", state.fault ? fault_json(*state.fault) : Json()},
                  {"notice", {{"serial", state.notices}, {"text", state.notice}}}});
}

std::string pieces_message(size_t count) { return text_of({{"type", "pieces"}, {"count", count}}); }

std::string frame_head(const protocol::Frame& frame, const FrameParts& parts) {
  Json kinds = Json::array();
  for (size_t kind = 0; kind < frame.kinds.size(); ++kind) {
    kinds.push_back({{"count", frame.kinds[kind].count}, {"stride", parts.strides[kind]}});
  }
  Json plots = Json::array();
  for (const auto& [future, news] : parts.plots) {
    plots.push_back(
        {{"future", future}, {"from", news.from}, {"names", news.names}, {"rows", list_of(news.rows, row_json)}});
  }
  Json timing;
  if (parts.stats) {
    timing = times_json(parts.stats->tick_ms);
    timing["overruns"] = parts.stats->overruns;
  }
  const std::string json = text_of({{"run", parts.run},
                                    {"tick", frame.tick},
                                    {"params", list_of(frame.params, value_json)},
                                    {"metrics", list_of(frame.metrics, or_null)},
                                    {"modules", list_of(frame.modules, module_json)},
                                    {"timing", timing},
                                    {"kinds", kinds},
                                    {"plots", plots},
                                    {"columns", list_of(parts.columns, column_json)}});

  const auto length = static_cast<uint32_t>(json.size());
  std::string head(sizeof length, '\0');
  std::memcpy(head.data(), &length, sizeof length);
  head += json;
  head.resize(padded_size(head.size()));
  return head;
}

std::string status_json(const Feed::Snapshot& now, const std::optional<protocol::RunStats>& stats) {
  const State& state = *now.state;
  Json status{{"tick", now.frame ? now.frame->tick : 0},
              {"state", kPhases.at(static_cast<size_t>(state.phase))},
              {"seed", state.seed},
              {"rate", state.rate},
              {"agents", Json::object()},
              {"metrics", Json::object()},
              {"tick_ms", stats ? times_json(stats->tick_ms) : Json()},
              {"overruns", stats ? stats->overruns : 0},
              {"error", state.fault ? Json(Fault(*state.fault).what()) : Json()}};
  if (!now.frame) return text_of(status);

  for (size_t kind = 0; kind < now.frame->kinds.size(); ++kind) {
    const protocol::KindInfo& info = now.schema->kinds[kind];
    const bool counted = info.role == protocol::Role::agents || info.role == protocol::Role::cells;
    if (counted) status["agents"][info.name] = now.frame->kinds[kind].count;
  }
  for (size_t metric = 0; metric < now.frame->metrics.size(); ++metric) {
    status["metrics"][now.schema->metrics[metric]] = or_null(now.frame->metrics[metric]);
  }
  return text_of(status);
}

std::string error_json(std::string_view reason) { return text_of({{"error", reason}}); }

std::string quoted_json(std::string_view text) { return text_of(text); }

}  // namespace skein::serve
