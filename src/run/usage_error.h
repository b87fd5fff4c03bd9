#pragma once

#include <stdexcept>

namespace skein::run {

/// What was asked for makes no sense, whatever the model holds. The program's exit status is then 2; a Fault's is 1.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace skein::run
