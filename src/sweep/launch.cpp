#include "sweep/launch.h"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

#include "platform/process.h"
#include "platform/session.h"

namespace skein::sweep {
namespace {

constexpr const char* kFromMpirun = "OMPI_COMM_WORLD_SIZE";
// The step in which `salloc` runs its shell. It is always one process.
constexpr std::string_view kInteractiveStep = "4294967290";

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// `srun -n 4 --pty bash` gives a terminal to task 0 alone, and the other three shells end at once. But the tasks of a
// second srun, typed into that shell, inherit SLURM_PTY_PORT, and they do come together. They are told apart by being
// the very process that Slurm started or, if a script stands in between, by having no terminal.
bool is_typed_in_a_shell(bool offers_pmix) {
  if (variable("SLURM_STEP_ID") == kInteractiveStep) return true;
  if (variable("SLURM_PTY_PORT").empty()) return false;
  const std::string_view task = variable("SLURM_PROCID");
  if (!task.empty() && task != "0") return false;
  if (variable("SLURM_TASK_PID") == std::to_string(platform::process_id())) return false;
  return !offers_pmix || platform::has_controlling_terminal();
}

}  // namespace

std::optional<Launch> find_launch() {
  // The first that is set decides. Not SLURM_NTASKS, which a batch script has too, though it is one process.
  for (const char* name : {kFromMpirun, "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* const count = std::getenv(name);
    if (count == nullptr) continue;
    constexpr int kDecimal = 10;
    if (std::strtol(count, nullptr, kDecimal) <= 1) return std::nullopt;

    const bool from_mpirun = std::string_view(name) == kFromMpirun;
    Launch launch{.evidence = fmt::format("{}={}", name, count)};
    launch.offers_pmix = from_mpirun || !variable("PMIX_RANK").empty();
    launch.is_typed_in_a_shell = !from_mpirun && is_typed_in_a_shell(launch.offers_pmix);
    return launch;
  }
  return std::nullopt;
}

}  // namespace skein::sweep
