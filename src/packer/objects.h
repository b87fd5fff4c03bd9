#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "codegen/generator.h"

namespace skein::packer {

/// The kernels of a pack so far, as objects for each instruction set of one family.
/// Threads: any number may `add`.
class Objects {
 public:
  struct OfSet {
    explicit OfSet(const platform::InstructionSet& set) : set(set), generator(set) {}

    const platform::InstructionSet& set;
    codegen::Generator generator;
    std::map<std::string, std::string> by_name;
  };

  explicit Objects(std::string_view family);

  /// A kernel of several lanes gets as many as each set has.
  void add(const ir::Kernel& kernel, kernels::Target target);
  [[nodiscard]] size_t count() const { return added_.size(); }
  [[nodiscard]] const std::deque<OfSet>& by_set() const { return sets_; }

 private:
  std::mutex mutex_;
  std::deque<OfSet> sets_;
  std::set<std::string> added_;
};

}  // namespace skein::packer
