#pragma once

#include <string_view>

// For the program alone: the library leaves its host's signals as they are. The stop signals are Ctrl-C and SIGTERM.
namespace skein::platform {

/// Counts the stop signals that come while it lives, which then do nothing else.
/// Threads:  any may read it.
/// Lifetime: one at a time. It puts back the handlers that it found.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  [[nodiscard]] int count() const;
  /// Ends the process as the latest signal would have. Nothing is flushed or destroyed.
  [[noreturn]] void obey() const;

 private:
  using Handler = void (*)(int);
  Handler old_interrupt_;
  Handler old_terminate_;
};

/// From now on a stop signal writes `note` to standard error and then ends the process. The text must last for ever.
void leave_on_stop_signal(std::string_view note);

/// Makes a write past the limit on file size fail, as on a full disk. Otherwise it would end the process.
void survive_file_size_limit();

}  // namespace skein::platform
