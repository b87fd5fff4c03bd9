// Skein for C++17 and later: skein.h with owners for its handles and exceptions for its errors. The meanings are there.
#ifndef SKEIN_HPP
#define SKEIN_HPP

#include <skein.h>

#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace skein {
inline namespace v1 {

class Error : public std::runtime_error {
 public:
  Error(skein_status code, const skein_error& error)
      : std::runtime_error(error.message), status(code), file(error.file), line(error.line) {}

  skein_status status;
  std::string file;
  int line;
};

namespace detail {

inline void check(skein_status status) {
  if (status != SKEIN_OK) throw Error(status, *skein_last_error());
}

// Calls a function whose last parameter is its result.
template <class Result, class Function, class... Arguments>
Result fetch(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

inline std::vector<const char*> list(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].c_str();
  return pointers;
}

inline skein_type type_of(double /*any*/) { return SKEIN_F64; }
inline skein_type type_of(float /*any*/) { return SKEIN_F32; }
inline skein_type type_of(int64_t /*any*/) { return SKEIN_I64; }
inline skein_type type_of(int32_t /*any*/) { return SKEIN_I32; }
inline skein_type type_of(uint8_t /*any*/) { return SKEIN_U8; }

inline std::vector<int64_t> counting_from(int64_t first, size_t count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

}  // namespace detail

/// Copies share one picture, which may outlive its simulation.
class Frame {
 public:
  explicit Frame(skein_frame* owned) : frame_(owned, skein_release_frame) {}

  [[nodiscard]] int64_t tick() const { return detail::fetch<int64_t>(skein_frame_tick, frame_.get()); }
  [[nodiscard]] const skein_column& column(const std::string& name) const {
    return *detail::fetch<const skein_column*>(skein_frame_column, frame_.get(), name.c_str());
  }
  [[nodiscard]] const skein_frame* handle() const { return frame_.get(); }

 private:
  std::shared_ptr<skein_frame> frame_;
};

/// Copies share one state, which may outlive its simulation.
class Snapshot {
 public:
  explicit Snapshot(skein_snapshot* owned) : snapshot_(owned, skein_release_snapshot) {}

  [[nodiscard]] const skein_snapshot* handle() const { return snapshot_.get(); }

 private:
  std::shared_ptr<skein_snapshot> snapshot_;
};

struct Difference {
  std::string where;
  std::string first;
  std::string second;
};

/// One field's values, for `set_column` and `spawn`. The name and the values must outlive it.
template <class Number>
skein_array array(const char* field, const std::vector<Number>& values) {
  return {field, detail::type_of(Number{}), values.data(), values.size(), nullptr};
}

class Simulation {
 public:
  /// `params` are such as "birds=1000", and stand in for those of `options`.
  explicit Simulation(const std::string& model, const std::vector<std::string>& params = {},
                      skein_options options = SKEIN_DEFAULTS) {
    const std::vector<const char*> pointers = detail::list(params);
    if (!params.empty()) options.params = pointers.data();
    simulation_.reset(detail::fetch<skein_simulation*>(skein_open, model.c_str(), &options));
  }

  /// From a save or a recording, and from the bytes of one.
  [[nodiscard]] static Simulation load(const std::string& file, skein_options options = SKEIN_DEFAULTS) {
    return {Owned{}, detail::fetch<skein_simulation*>(skein_load, file.c_str(), &options)};
  }
  [[nodiscard]] static Simulation load_bytes(const std::string& bytes, skein_options options = SKEIN_DEFAULTS) {
    return {Owned{}, detail::fetch<skein_simulation*>(skein_load_bytes, bytes.data(), bytes.size(), &options)};
  }

  void step(int64_t ticks = 1) { detail::check(skein_step(handle(), ticks)); }
  [[nodiscard]] int64_t tick() const { return detail::fetch<int64_t>(skein_tick, handle()); }
  [[nodiscard]] bool stopped() const { return detail::fetch<int>(skein_stopped, handle()) != 0; }
  [[nodiscard]] uint64_t hash() const { return detail::fetch<uint64_t>(skein_hash, handle()); }
  [[nodiscard]] std::optional<std::string> next_warning() {
    const char* const warning = detail::fetch<const char*>(skein_next_warning, handle());
    return warning != nullptr ? std::optional<std::string>(warning) : std::nullopt;
  }

  void command(const std::string& json) { detail::check(skein_command(handle(), json.c_str())); }
  [[nodiscard]] std::string get(const std::string& key) const {
    return detail::fetch<const char*>(skein_get, handle(), key.c_str());
  }
  void set(const std::string& key, const std::string& json) {
    detail::check(skein_set(handle(), key.c_str(), json.c_str()));
  }
  [[nodiscard]] std::vector<double> get_numbers(const std::string& key, size_t count = 1) const {
    std::vector<double> values(count);
    detail::check(skein_get_numbers(handle(), key.c_str(), values.data(), count));
    return values;
  }
  void set_numbers(const std::string& key, const std::vector<double>& values) {
    detail::check(skein_set_numbers(handle(), key.c_str(), values.data(), values.size()));
  }

  /// No names takes everything.
  [[nodiscard]] Frame frame(const std::vector<std::string>& names = {}) const {
    const std::vector<const char*> pointers = detail::list(names);
    return Frame(detail::fetch<skein_frame*>(skein_take_frame, handle(), names.empty() ? nullptr : pointers.data()));
  }
  [[nodiscard]] std::vector<double> column(const std::string& name) const {
    const Frame taken = frame({name});
    const skein_column& found = taken.column(name);
    return {found.values, found.values + found.rows * found.width};
  }

  /// `values` must be as long as the column.
  template <class Number>
  void copy_column(const std::string& name, std::vector<Number>& values) const {
    detail::check(skein_copy_column(handle(), name.c_str(), detail::type_of(Number{}), values.data(), values.size()));
  }
  [[nodiscard]] Frame drain(const std::string& log) {
    return Frame(detail::fetch<skein_frame*>(skein_drain, handle(), log.c_str()));
  }

  void set_column(const std::string& kind, const skein_array& values) {
    detail::check(skein_set_column(handle(), kind.c_str(), &values, nullptr, 0));
  }
  void set_column(const std::string& kind, const skein_array& values, const std::vector<int64_t>& ids) {
    const int64_t nobody = 0;
    detail::check(skein_set_column(handle(), kind.c_str(), &values, ids.empty() ? &nobody : ids.data(), ids.size()));
  }
  /// Gives their ids.
  std::vector<int64_t> spawn(const std::string& kind, size_t agents, const std::vector<skein_array>& fields = {}) {
    const auto first =
        detail::fetch<int64_t>(skein_spawn, handle(), kind.c_str(), agents, fields.data(), fields.size());
    return detail::counting_from(first, agents);
  }
  void kill(const std::string& kind, const std::vector<int64_t>& ids) {
    detail::check(skein_kill(handle(), kind.c_str(), ids.data(), ids.size()));
  }

  /// Gives their tickets.
  std::vector<int64_t> order(const std::string& kind, const std::vector<int64_t>& ids, const std::string& name,
                             const std::string& options = "{}") {
    const auto first = detail::fetch<int64_t>(skein_order, handle(), kind.c_str(), ids.data(), ids.size(), name.c_str(),
                                              options.c_str());
    return detail::counting_from(first, ids.size());
  }
  [[nodiscard]] std::vector<skein_ticket_state> ticket_states(const std::vector<int64_t>& tickets) const {
    std::vector<skein_ticket_state> states(tickets.size());
    detail::check(skein_ticket_states(handle(), tickets.data(), tickets.size(), states.data()));
    return states;
  }
  void cancel(const std::vector<int64_t>& tickets) {
    detail::check(skein_cancel(handle(), tickets.data(), tickets.size()));
  }

  /// Gives the address to open.
  std::string view(int port = 0) { return detail::fetch<const char*>(skein_view, handle(), port, nullptr); }

  [[nodiscard]] Snapshot snapshot() const {
    return Snapshot(detail::fetch<skein_snapshot*>(skein_take_snapshot, handle()));
  }
  void restore(const Snapshot& snapshot) { detail::check(skein_restore(handle(), snapshot.handle())); }
  void reset(std::optional<uint64_t> seed = {}, const std::vector<std::string>& params = {}) {
    const std::vector<const char*> pointers = detail::list(params);
    detail::check(skein_reset(handle(), seed ? &*seed : nullptr, pointers.data()));
  }
  [[nodiscard]] Simulation clone(std::optional<uint64_t> seed = {}, const std::vector<std::string>& params = {}) const {
    const std::vector<const char*> pointers = detail::list(params);
    return {Owned{}, detail::fetch<skein_simulation*>(skein_clone, handle(), seed ? &*seed : nullptr, pointers.data())};
  }
  void save(const std::string& file) const { detail::check(skein_save(handle(), file.c_str())); }
  [[nodiscard]] std::string save_bytes() const {
    const void* bytes = nullptr;
    const auto size = detail::fetch<size_t>(skein_save_bytes, handle(), &bytes);
    const std::unique_ptr<const void, void (*)(const void*)> owned(bytes, skein_release_bytes);
    return {static_cast<const char*>(bytes), size};
  }
  [[nodiscard]] uint64_t state_hash() const { return detail::fetch<uint64_t>(skein_state_hash, handle()); }
  [[nodiscard]] std::vector<Difference> diff(const Simulation& other) const {
    const skein_difference* found = nullptr;
    std::vector<Difference> all(detail::fetch<size_t>(skein_diff, handle(), other.handle(), &found));
    for (size_t i = 0; i < all.size(); ++i) all[i] = {found[i].where, found[i].first, found[i].second};
    return all;
  }
  void reload() { detail::check(skein_reload(handle(), nullptr)); }
  void reload(const std::string& model) { detail::check(skein_reload(handle(), model.c_str())); }
  /// Closing ends it too, but cannot say if that failed.
  void end_recording() { detail::check(skein_record(handle(), nullptr, 0, 0)); }

  [[nodiscard]] skein_simulation* handle() const { return simulation_.get(); }

 private:
  struct Owned {};
  Simulation(Owned /*tag*/, skein_simulation* owned) : simulation_(owned, skein_close) {}

  std::unique_ptr<skein_simulation, void (*)(skein_simulation*)> simulation_{nullptr, skein_close};
};

}  // namespace v1
}  // namespace skein

#endif
