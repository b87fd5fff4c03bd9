#include "live/brake.h"

#include <algorithm>
#include <exception>

#include "platform/assert.h"

namespace skein::live {

Brake::Stretch::Stretch(Brake& brake, Work work, std::stop_source& interrupter) : brake_(brake) {
  const std::scoped_lock lock(brake_.mutex_);
  SKEIN_ASSERT(brake_.interrupter_ == nullptr);
  brake_.interrupter_ = &interrupter;
  brake_.work_ = work;
  brake_.begun_ = Clock::now();
}

Brake::Stretch::~Stretch() {
  const std::scoped_lock lock(brake_.mutex_);
  brake_.interrupter_ = nullptr;
  if (brake_.work_ == Work::tick && std::uncaught_exceptions() == 0)
    brake_.longest_tick_ = std::max(brake_.longest_tick_, Clock::now() - brake_.begun_);
}

void Brake::pull(Work work, Clock::duration after) {
  const std::scoped_lock lock(mutex_);
  if (interrupter_ != nullptr && work == work_ && Clock::now() - begun_ >= after) interrupter_->request_stop();
}

Brake::Clock::duration Brake::longest_tick() const {
  const std::scoped_lock lock(mutex_);
  return longest_tick_;
}

}  // namespace skein::live
