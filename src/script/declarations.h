#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/schema.h"

namespace skein::script {

/// A module, a setup step or a metric, as the model declared it.
struct RuleInfo {
  enum class Role : uint8_t { module, setup, metric };
  enum class Turns : uint8_t { none, id, random };
  struct Entry {
    int resource;
    bool per_element;
  };
  using List = std::optional<std::vector<Entry>>;
  static constexpr int kUntilStable = 0;

  int index = 0;
  std::string name;
  Role role = Role::module;
  Place place;
  int kind = -1;
  Turns turns = Turns::none;
  bool in_setup = false;
  int every = 1;
  bool stagger = false;
  int passes = 1;
  std::optional<bool> compiled;
  List reads, writes, modifies;
  std::vector<int> creates;

  [[nodiscard]] bool all_at_once() const { return kind >= 0 && turns == Turns::none; }
  /// "module 'fly'"
  [[nodiscard]] std::string title() const {
    return role == Role::setup ? "setup" : (role == Role::module ? "module '" : "metric '") + name + "'";
  }
};

struct Declarations {
  std::vector<protocol::ParamInfo> params;
  std::vector<RuleInfo> rules;
  std::string view;
};

}  // namespace skein::script
