#include "cli/subcommands.h"
#include "platform/signals.h"

int main(int argc, char** argv) {
  using namespace skein::cli;
  skein::platform::survive_file_size_limit();
  std::vector<Subcommand> subcommands{
      new_subcommand(),    run_subcommand(),    view_subcommand(), explain_subcommand(), replay_subcommand(),
      resume_subcommand(), export_subcommand(), diff_subcommand(), sweep_subcommand(),   build_subcommand(),
  };
  subcommands.push_back(generate_subcommand(subcommands));
  return dispatch(subcommands, argc, argv);
}
