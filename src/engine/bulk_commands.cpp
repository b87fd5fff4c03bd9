// A BulkChange to and from the command that a recording keeps. Its JSON describes the arrays, and its data holds them:
// the ids, then each array's numbers and labels. Each of those is padded to a whole number of words.
#include <array>
#include <nlohmann/json.hpp>

#include "engine/bulk.h"

namespace skein::engine {
namespace {

using Json = nlohmann::json;

constexpr size_t kWord = 8;
// In the order of BulkChange::Verb and of world::NumberType.
constexpr auto kVerbs = std::to_array<const char*>({"set_column", "spawn", "kill"});
constexpr auto kTypes = std::to_array<const char*>({"f64", "f32", "i64", "i32", "u8"});

size_t padded(size_t bytes) { return (bytes + kWord - 1) / kWord * kWord; }

void append(std::string& data, const void* start, size_t bytes) {
  if (bytes > 0) data.append(static_cast<const char*>(start), bytes);
  data.resize(padded(data.size()));
}

Fault damaged() { return Fault("a recorded change of the host's is damaged"); }

// Takes the parts of a command's data in turn.
class DataReader {
 public:
  explicit DataReader(std::string_view data) : rest_(data) {}

  const void* take(size_t count, size_t item_bytes) {
    if (count > rest_.size() / item_bytes || padded(count * item_bytes) > rest_.size()) throw damaged();
    const char* const start = rest_.data();
    rest_.remove_prefix(padded(count * item_bytes));
    return start;
  }

  std::vector<std::string> take_labels(size_t count) {
    std::vector<std::string> labels;
    size_t at = 0;
    while (labels.size() < count) {
      const size_t end = rest_.find('\0', at);
      if (end == std::string_view::npos) throw damaged();
      labels.emplace_back(rest_.substr(at, end - at));
      at = end + 1;
    }
    take(at, 1);
    return labels;
  }

 private:
  std::string_view rest_;
};

BulkChange::Array read_array(const Json& json, DataReader& data) {
  const auto* const type = std::ranges::find(kTypes, json.at("type").get<std::string>());
  if (type == kTypes.end()) throw damaged();
  BulkChange::Array array{.field = json.at("field")};
  array.numbers.type = world::NumberType(type - kTypes.begin());
  array.numbers.count = json.at("count");
  array.numbers.data = data.take(array.numbers.count, world::bytes_of(array.numbers.type));
  if (json.contains("labels")) array.labels = data.take_labels(json.at("labels"));
  return array;
}

BulkChange read_change(const std::string& text, DataReader data) try {
  const Json json = Json::parse(text);
  const auto* const verb = std::ranges::find_if(kVerbs, [&](const char* name) { return json.contains(name); });
  if (verb == kVerbs.end()) throw damaged();
  BulkChange change{.verb = BulkChange::Verb(verb - kVerbs.begin()), .kind = json.at(*verb)};
  if (json.contains("births")) change.births = json.at("births");
  if (json.contains("ids")) {
    const size_t count = json.at("ids");
    change.ids.emplace(static_cast<const int64_t*>(data.take(count, sizeof(int64_t))), count);
  }
  for (const Json& array : json.at("arrays")) change.arrays.push_back(read_array(array, data));
  return change;
} catch (const Json::exception&) {
  throw damaged();
}

}  // namespace

protocol::Command as_command(const BulkChange& change) {
  Json json{{kVerbs.at(size_t(change.verb)), change.kind}, {"arrays", Json::array()}};
  const auto data = std::make_shared<std::string>();
  if (change.verb == BulkChange::Verb::spawn) json["births"] = change.births;
  if (change.ids) {
    json["ids"] = change.ids->size();
    append(*data, change.ids->data(), change.ids->size_bytes());
  }

  for (const auto& [field, numbers, labels] : change.arrays) {
    json["arrays"].push_back({{"field", field}, {"type", kTypes.at(size_t(numbers.type))}, {"count", numbers.count}});
    append(*data, numbers.data, numbers.count * world::bytes_of(numbers.type));
    if (!labels) continue;
    json["arrays"].back()["labels"] = labels->size();
    for (const std::string& label : *labels) data->append(label.c_str(), label.size() + 1);
    data->resize(padded(data->size()));
  }
  return {.json = json.dump(-1, ' ', false, Json::error_handler_t::replace), .data = [data] { return *data; }};
}

void apply_bulk_command(Simulation& simulation, const protocol::Command& command) {
  const std::string data = command.data();
  Bulk bulk(simulation);
  bulk.begin(read_change(command.json, DataReader(data)));
  bulk.end();
}

}  // namespace skein::engine
