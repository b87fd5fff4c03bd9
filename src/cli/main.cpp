#include <csignal>

#include "cli/subcommands.h"

int main(int argc, char** argv) {
  using namespace skein::cli;
  (void)std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error to report, like a full disk.
  const std::vector<Subcommand> subcommands{
      run_subcommand(),    explain_subcommand(), replay_subcommand(),
      resume_subcommand(), export_subcommand(),  sweep_subcommand(),
  };
  return dispatch(subcommands, argc, argv);
}
