#pragma once

#include <skein.h>

#include <deque>
#include <memory>
#include <span>

#include "capi/catalogue.h"
#include "run/history.h"

namespace skein::capi {

/// Some columns of one tick, laid out for C. Immutable, and independent of the simulation that it came from.
class Picture {
 public:
  /// What to ask the simulation for, so that its frame holds these columns.
  [[nodiscard]] static protocol::FrameRequest request_for(const std::vector<Offer>& offers);

  Picture(std::vector<Offer> offers, std::shared_ptr<const protocol::Frame> frame, const run::History& history);
  Picture(const Picture&) = delete;
  Picture& operator=(const Picture&) = delete;

  [[nodiscard]] int64_t tick() const { return frame_->tick; }
  [[nodiscard]] std::span<const skein_column> columns() const { return columns_; }
  /// Throws Fault if it was not taken.
  [[nodiscard]] const skein_column& column(const std::string& name) const;
  /// Of a column's arrays, as `protocol::sides_of` gives it. Throws as `column` does.
  [[nodiscard]] std::span<const size_t> shape(const std::string& name) const;

 private:
  skein_column describe(const Offer& offer, const run::History& history);
  skein_column centres_column(int kind);
  skein_column field_column(const protocol::FieldInfo& field, const protocol::FieldValues& values);
  skein_column param_column(const protocol::ParamValue& value);
  const protocol::FieldValues& keep(protocol::FieldValues values);

  std::vector<Offer> offers_;
  std::shared_ptr<const protocol::Frame> frame_;
  std::deque<protocol::FieldValues> kept_;  // What the frame itself does not hold.
  std::deque<std::vector<const char*>> labels_;
  std::vector<skein_column> columns_;
  std::vector<std::vector<size_t>> shapes_;  // By column.
};

}  // namespace skein::capi
