#include <csignal>

#include "cli/subcommands.h"

int main(int argc, char** argv) {
  using namespace skein::cli;
  (void)std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error to report, like a full disk.
  std::vector<Subcommand> subcommands{
      new_subcommand(),    run_subcommand(),    view_subcommand(),   explain_subcommand(),
      replay_subcommand(), resume_subcommand(), export_subcommand(), sweep_subcommand(),
  };
  subcommands.push_back(generate_subcommand(subcommands));
  return dispatch(subcommands, argc, argv);
}
