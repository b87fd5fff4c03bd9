#include "sweep/held_sweep.h"

#include "platform/cpus.h"

namespace skein::sweep {

HeldSweep::HeldSweep(Plan plan) : plan_(std::move(plan)) {
  plan_.model.interrupt = stop_.get_token();
  plan_.model.warn = [this](const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    warnings_.push_back(warning);
  };
  survey_ = survey_model(plan_);
  results_.resize(plan_.runs());
  progress_.total = plan_.runs();
  const int threads = plan_.model.threads > 0 ? plan_.model.threads : platform::usable_cpus();
  workers_.emplace(plan_, static_cast<RunSource&>(*this), threads, plan_.runs());
}

HeldSweep::~HeldSweep() {
  stop_.request_stop();
  workers_.reset();
}

Progress HeldSweep::wait(std::chrono::duration<double> longest) {
  std::unique_lock lock(mutex_);
  all_done_.wait_for(lock, longest, [&] { return progress_.done == progress_.total; });
  return progress_;
}

const std::vector<Result>& HeldSweep::results() {
  std::unique_lock lock(mutex_);
  all_done_.wait(lock, [&] { return progress_.done == progress_.total; });
  return results_;
}

std::optional<std::string> HeldSweep::next_warning() {
  const std::scoped_lock lock(mutex_);
  if (warnings_.empty()) return std::nullopt;
  std::string oldest = std::move(warnings_.front());
  warnings_.pop_front();
  return oldest;
}

std::optional<size_t> HeldSweep::take() {
  const std::scoped_lock lock(mutex_);
  if (next_ == results_.size() || stop_.stop_requested()) return std::nullopt;
  ++next_;
  return next_ - 1;
}

void HeldSweep::give(size_t run, const Result& result) {
  const std::scoped_lock lock(mutex_);
  results_[run] = result;
  results_[run].files = {};
  ++progress_.done;
  if (!result.error.empty()) ++progress_.failed;
  if (progress_.done == progress_.total) all_done_.notify_all();
}

}  // namespace skein::sweep
