// Skein for C++17 and later: skein.h with owners for its handles and exceptions for its errors. The meanings are there.
#ifndef SKEIN_HPP
#define SKEIN_HPP

#include <skein.h>

#include <memory>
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

class Simulation {
 public:
  /// `params` are such as "birds=1000", and stand in for those of `options`.
  explicit Simulation(const std::string& model, const std::vector<std::string>& params = {},
                      skein_options options = SKEIN_DEFAULTS) {
    const std::vector<const char*> pointers = detail::list(params);
    if (!params.empty()) options.params = pointers.data();
    simulation_.reset(detail::fetch<skein_simulation*>(skein_open, model.c_str(), &options));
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

  [[nodiscard]] skein_simulation* handle() const { return simulation_.get(); }

 private:
  std::unique_ptr<skein_simulation, void (*)(skein_simulation*)> simulation_{nullptr, skein_close};
};

}  // namespace v1
}  // namespace skein

#endif
