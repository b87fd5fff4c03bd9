#pragma once

#include <memory>
#include <mutex>

#include "live/live_host.h"
#include "record/recording.h"
#include "serve/playback.h"

namespace skein::live {

/// Plays a recording, which runs none of its model, until the user goes on live from one of its ticks. The recording
/// then stays among the futures.
/// Lifetime: the recording and the live host outlive it, and it outlives that host's `run`.
class RecordingHost final : public serve::Host {
 public:
  /// `live` must be one that starts when asked. Throws Fault if the recording is damaged.
  RecordingHost(const record::Recording& recording, LiveHost& live, serve::Feed& feed);

  void control(const serve::Control& control) override;
  void ask(serve::Question question, const std::string& key, serve::Answer answer) override;
  void submit(protocol::Command command, serve::Answer answer) override;
  void refresh() override;
  [[nodiscard]] std::optional<protocol::RunStats> stats() override;

 private:
  /// These need the lock.
  [[nodiscard]] serve::Host& in_charge();
  void play_from(int64_t tick);

  const record::Recording& recording_;
  const serve::Reel reel_;
  LiveHost& live_;
  serve::Feed& feed_;

  std::mutex mutex_;  // Guards the rest.
  std::unique_ptr<serve::Playback> playback_;
  uint64_t handovers_ = 0;
};

}  // namespace skein::live
