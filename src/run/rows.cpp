#include "run/rows.h"

#include <ranges>
#include <utility>

#include "platform/assert.h"

namespace skein::run {

struct Rows::Sealed {
  Sealed(std::shared_ptr<Sealed> before, Segment segment, size_t rows_so_far)
      : before(std::move(before)), segment(std::move(segment)), rows_so_far(rows_so_far) {}
  Sealed(const Sealed&) = delete;
  Sealed& operator=(const Sealed&) = delete;
  ~Sealed();

  std::shared_ptr<Sealed> before;
  Segment segment;
  size_t rows_so_far;  ///< With its own.
};

// Freeing a long chain by recursion would overflow the stack. So the outermost destructor lets go of one link after
// another, and those that it causes only hand it the next.
Rows::Sealed::~Sealed() {
  thread_local std::shared_ptr<Sealed>* next = nullptr;
  if (next != nullptr) {
    *next = std::move(before);
    return;
  }
  next = &before;
  while (before) std::exchange(before, nullptr).reset();
  next = nullptr;
}

size_t Rows::sealed_count() const { return sealed_ ? sealed_->rows_so_far : 0; }

void Rows::add(const std::function<void(Segment&)>& fill) {
  constexpr size_t kMostOpenNumbers = 256;
  fill(open_);
  SKEIN_ASSERT(open_.numbers.size() % width_ == 0);
  if (open_.numbers.size() < kMostOpenNumbers) return;
  const size_t rows = count();
  open_.numbers.shrink_to_fit();
  sealed_ = std::make_shared<Sealed>(sealed_, std::exchange(open_, {}), rows);
}

void Rows::for_each(size_t skipped, const Visitor& visit) const {
  std::vector<const Segment*> newest_first{&open_};
  size_t row = sealed_count();
  for (const Sealed* each = sealed_.get(); each != nullptr && row > skipped; each = each->before.get()) {
    newest_first.push_back(&each->segment);
    row -= each->segment.numbers.size() / width_;
  }

  for (const Segment* segment : newest_first | std::views::reverse) {
    for (size_t at = 0; at < segment->numbers.size(); at += width_) {
      if (row >= skipped) visit(std::span(segment->numbers).subspan(at, width_), segment->strings);
      ++row;
    }
  }
}

}  // namespace skein::run
