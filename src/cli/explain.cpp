#include <fmt/core.h>

#include <memory>

#include "cli/run_options.h"
#include "cli/subcommands.h"

namespace skein::cli {

Subcommand explain_subcommand() {
  struct Options {
    engine::Options model;
    bool dot = false;
  };
  const auto options = std::make_shared<Options>();
  Subcommand explain{"explain", "Show what each module touches, what it waits for and whether it is compiled"};
  add_model_options(explain, options->model);
  explain.add({{"--dot", "", "Print the graph of modules for Graphviz",
                [options](const std::string&) { options->dot = true; }}});
  explain.run = [options] {
    if (options->model.gpu == engine::GpuUse::run) options->model.gpu = engine::GpuUse::explain;
    const std::string text = engine::Simulation(options->model).explain(options->dot);
    fmt::print("{}{}", text, text.ends_with('\n') ? "" : "\n");
    return 0;
  };
  return explain;
}

}  // namespace skein::cli
