#pragma once

#include <mutex>

#include "sweep/ranks.h"
#include "sweep/run_source.h"

// Rank 0 keeps the journal. The others ask it for a run whenever a thread is free, and send it the result.
namespace skein::sweep {

/// Rank 0's journal, as another rank sees it. Its destructor tells rank 0 that this rank is done.
class RemoteSource final : public RunSource {
 public:
  explicit RemoteSource(Ranks& ranks) : ranks_(ranks) {}
  ~RemoteSource() override;

  /// Waits for what rank 0 gave to `Dispatcher::begin`. Nothing if the sweep could not begin. Call it once, first.
  [[nodiscard]] std::optional<std::string> await_beginning();
  [[nodiscard]] std::optional<size_t> take() override;
  void give(size_t run, const Result& result) override;

 private:
  [[nodiscard]] std::string next_message();

  Ranks& ranks_;
  std::mutex mutex_;  // Keeps a question and its answer together.
};

/// Rank 0's side. Its destructor sends the others home, so that they end even if the sweep could not begin.
class Dispatcher {
 public:
  /// No ranks: there is nobody to answer.
  explicit Dispatcher(Ranks* ranks) : ranks_(ranks), working_(ranks == nullptr ? 0 : ranks->size() - 1) {}
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher();

  /// Lets the others start, and tells them `news`. Call it once, first.
  void begin(std::string_view news);
  /// Answers a message, or rests for a moment if none has come. With no source there is nothing to do.
  void serve(RunSource* source);
  /// Whether any other rank is still at work.
  [[nodiscard]] bool busy() const { return working_ > 0; }

 private:
  void tell_all(std::string_view message);

  Ranks* ranks_;
  int working_;
  bool begun_ = false;
};

}  // namespace skein::sweep
