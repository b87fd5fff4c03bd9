#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/observer.h"
#include "record/difference.h"
#include "record/recording.h"

namespace skein::record {

/// Checks each tick's hash against a recording. After a mismatch it lets the run go on to the next stored frame, and
/// ends it there with a Fault that says what differs. The run must keep to the ticks from `first` to `last`.
class Verifier final : public protocol::Observer {
 public:
  /// `release` is this program's. The recording outlives the verifier.
  Verifier(const Recording& recording, std::string release, int64_t first, int64_t last);

  [[nodiscard]] protocol::Delivery delivery() const override { return protocol::Delivery::immediate; }
  [[nodiscard]] std::optional<protocol::FrameRequest> request(int64_t tick) override;
  void observe(const protocol::Update& update) override;

  /// Call when the run is over, with its fault if it had one. Throws unless every tick up to `last_tick` matched.
  void conclude(int64_t last_tick, const Fault* fault) const;

 private:
  [[nodiscard]] bool has_frame(int64_t tick) const;

  const Recording& recording_;
  std::string release_;
  int64_t first_;
  std::vector<uint64_t> hashes_;
  int64_t seen_ = -1;
  std::string mismatch_;
  std::string difference_;
};

}  // namespace skein::record
