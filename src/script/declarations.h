#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/schema.h"

namespace skein::script {

/// A module, a setup step or a metric, as the model declared it.
struct RuleInfo {
  enum class Role : uint8_t { module, setup, metric };
  enum class Turns : uint8_t { none, id, random, by_field };
  /// A field in one of the lists that a module may give.
  struct Entry {
    int resource;
    bool per_element;
  };
  using List = std::optional<std::vector<Entry>>;
  static constexpr int kUntilStable = 0;

  int index = 0;  ///< Among all the rules, in the order declared.
  std::string name;
  Role role = Role::module;
  Place place;
  int kind = -1;  ///< -1 for a rule that runs once.
  Turns turns = Turns::none;
  int turn_field = -1;  ///< The resource of the field that orders the turns, if one does.
  bool in_setup = false;
  bool shares_draws = false;  ///< A step of setup that draws from one stream with the others, and so keeps its turn.
  int every = 1;
  bool stagger = false;
  int passes = 1;
  std::optional<bool> compiled;
  List reads;
  List writes;
  List modifies;
  std::vector<int> creates;  ///< The resources of fields.

  [[nodiscard]] bool all_at_once() const { return kind >= 0 && turns == Turns::none; }
  /// What its random numbers are keyed by.
  [[nodiscard]] std::string luck_name() const { return shares_draws ? title() : title() + name; }
  /// "module 'fly'"
  [[nodiscard]] std::string title() const {
    if (role == Role::setup) return "setup";
    return (role == Role::module ? "module '" : "metric '") + name + "'";
  }
};

/// What the engine does not already know of a kind's mind.
struct MindInfo {
  int kind = 0;
  std::optional<bool> compiled;
  Place place;
};

struct Declarations {
  std::vector<protocol::ParamInfo> params;
  std::vector<RuleInfo> rules;
  std::vector<MindInfo> minds;
  std::string view;  ///< As JSON.
};

}  // namespace skein::script
