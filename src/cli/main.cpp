#include "cli/subcommands.h"

int main(int argc, char** argv) {
  using namespace skein::cli;
  const std::vector<Subcommand> subcommands{
      run_subcommand(),
      explain_subcommand(),
  };
  return dispatch(subcommands, argc, argv);
}
