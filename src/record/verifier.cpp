#include "record/verifier.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "record/format.h"

namespace skein::record {
namespace {

using protocol::Element;
using protocol::FieldInfo;
using protocol::Frame;

template <class Info>
std::optional<size_t> index_of(const std::vector<Info>& infos, const std::string& name) {
  const auto found = std::ranges::find(infos, name, &Info::name);
  return found == infos.end() ? std::nullopt : std::optional<size_t>(found - infos.begin());
}

std::string value_text(const FieldInfo& field, const protocol::FieldValues& values, size_t at) {
  const double number = values.numbers[at];
  switch (field.element) {
    case Element::boolean: return number != 0 ? "true" : "false";
    case Element::string: return fmt::format("\"{}\"", values.strings[static_cast<size_t>(number)]);
    case Element::enumeration: return fmt::format("\"{}\"", field.names[static_cast<size_t>(number)]);
    case Element::ref: return number == 0 ? "nil" : "agent " + number_text(number);
    default: return number_text(number);
  }
}

std::string id_difference(const std::vector<double>& was, const std::vector<double>& now) {
  const auto [old_id, new_id] = std::ranges::mismatch(was, now);
  if (old_id == was.end() && new_id == now.end()) return "";
  const bool gone = new_id == now.end() || (old_id != was.end() && *old_id < *new_id);
  return gone ? fmt::format("agent {} was alive and now is not", *old_id)
              : fmt::format("agent {} is alive now and was not", *new_id);
}

// The lowest id that differs, and its first field that does.
std::string kind_difference(const protocol::KindInfo& old_info, const protocol::KindFrame& was,
                            const protocol::KindInfo& info, const protocol::KindFrame& now) {
  std::string found = id_difference(*was.ids, *now.ids);
  size_t rows = found.empty() ? was.count : 0;
  for (size_t old_index = 0; const FieldInfo& field : old_info.fields) {
    const protocol::FieldValues& old_values = *was.fields[old_index++];
    const std::optional<size_t> index = index_of(info.fields, field.name);
    if (!index || info.fields[*index].width() != field.width())
      return fmt::format("field '{}' is declared differently", field.name);
    const protocol::FieldValues& values = *now.fields[*index];
    const auto width = static_cast<size_t>(field.width());
    for (size_t at = 0; at < rows * width; ++at) {
      if (field.element != Element::string &&
          std::bit_cast<uint64_t>(old_values.numbers[at]) == std::bit_cast<uint64_t>(values.numbers[at]))
        continue;
      const std::string old_text = value_text(field, old_values, at);
      const std::string text = value_text(info.fields[*index], values, at);
      if (old_text == text) continue;
      rows = at / width;
      found = fmt::format("agent {}, field '{}' was {} and is now {}", (*was.ids)[rows],
                          number_names(field)[at % width], old_text, text);
    }
  }
  return found;
}

std::string param_text(const protocol::ParamValue& value) {
  return std::visit([](const auto& each) { return fmt::format("{}", each); }, value);
}

}  // namespace

std::string first_difference(const Frame& recorded, const Frame& now) {
  for (size_t kind = 0; kind < recorded.kinds.size(); ++kind) {
    const protocol::KindInfo& info = recorded.schema->kinds[kind];
    const std::optional<size_t> index = index_of(now.schema->kinds, info.name);
    if (!index || now.schema->kinds[*index].role != info.role)
      return fmt::format("kind '{}' is declared differently", info.name);
    const std::string found = kind_difference(info, recorded.kinds[kind], now.schema->kinds[*index], now.kinds[*index]);
    if (!found.empty()) return fmt::format("kind '{}', {}", info.name, found);
  }
  for (size_t param = 0; param < recorded.params.size(); ++param) {
    const std::string& name = recorded.schema->params[param].name;
    const std::optional<size_t> index = index_of(now.schema->params, name);
    const std::string was = param_text(recorded.params[param]);
    const std::string is = index ? param_text(now.params[*index]) : "gone";
    if (was != is) return fmt::format("param '{}' was {} and is now {}", name, was, is);
  }
  return "";
}

Verifier::Verifier(const Recording& recording, std::string release)
    : recording_(recording), release_(std::move(release)), hashes_(recording.hashes()) {}

bool Verifier::has_frame(int64_t tick) const { return std::ranges::binary_search(recording_.frame_ticks(), tick); }

std::optional<protocol::FrameRequest> Verifier::request(int64_t tick) {
  return protocol::FrameRequest{.all_fields = has_frame(tick), .hash = true};
}

void Verifier::observe(const protocol::Update& update) {
  const Frame& frame = *update.frame;
  seen_ = frame.tick;
  if (const uint64_t recorded = hashes_.at(static_cast<size_t>(seen_)); mismatch_.empty() && frame.hash != recorded) {
    mismatch_ = fmt::format("the replay first differs at tick {}: its hash was {} and is now {}", seen_,
                            hash_text(recorded), hash_text(frame.hash.value_or(0)));
  }
  if (mismatch_.empty()) return;
  if (has_frame(seen_)) {
    const std::string found = first_difference(*recording_.frame(seen_), frame);
    difference_ =
        fmt::format("At the next stored frame, tick {}, {}.", seen_, found.empty() ? "every field is the same" : found);
  } else if (seen_ > recording_.frame_ticks().back()) {
    difference_ = "No later frame is stored, so the field cannot be named.";
  }
  if (!difference_.empty()) throw Fault(mismatch_);
}

void Verifier::conclude(int64_t last_tick, const Fault* fault) const {
  if (mismatch_.empty() && fault == nullptr && seen_ >= last_tick) return;
  const bool same_release = release_ == recording_.origin().release;
  if (mismatch_.empty() && fault != nullptr && same_release) throw Fault(*fault);

  std::string report = mismatch_.empty() ? fmt::format("the replay does not reach tick {}", last_tick) : mismatch_;
  if (!difference_.empty()) {
    report += "\n" + difference_;
  } else {
    report +=
        fault != nullptr ? fmt::format("\nIt failed: {}", fault->what()) : fmt::format("\nIt ended at tick {}.", seen_);
  }
  if (!same_release) {
    report += fmt::format(
        "\nRelease {} made this recording, and it no longer replays in release {}. It can still be viewed and "
        "exported.",
        recording_.origin().release, release_);
  }
  throw Fault(report, {recording_.path()});
}

}  // namespace skein::record
