#pragma once

#include <memory>
#include <stop_token>

#include "engine/simulation.h"
#include "serve/feed.h"

namespace skein::live {

/// A simulation, and the means to cut it short. One that has been cut short is of no more use.
struct Stage {
  std::stop_source interrupter;
  std::unique_ptr<engine::Simulation> simulation;

  [[nodiscard]] bool is_spoiled() const { return interrupter.stop_requested(); }
};

/// One form of the model: its files as they were when it was loaded, and the params that loading read. Only one is
/// loaded at a time, so that memory does not grow with each edit.
struct Edition {
  engine::Options options;                         ///< They load it again.
  std::weak_ptr<Stage> stage;                      ///< While it is loaded.
  std::shared_ptr<const protocol::Schema> schema;  ///< With the latest view.
  serve::ParamNotes notes;
  int version = 0;  ///< How many times the files had been saved when they last meant the same as this.

  /// What its files take.
  [[nodiscard]] size_t bytes() const {
    size_t sum = 0;
    for (const auto& [name, text] : options.files) sum += text.size();
    return sum;
  }
};

/// An edition, loaded.
struct Production {
  std::shared_ptr<Edition> edition;
  std::shared_ptr<Stage> stage;

  [[nodiscard]] engine::Simulation& simulation() const { return *stage->simulation; }
};

}  // namespace skein::live
