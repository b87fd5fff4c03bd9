#pragma once

#include <optional>
#include <string>

namespace skein::sweep {

/// What a launcher such as `mpirun` or `srun` has left in the environment, to say that it started several processes.
struct Launch {
  std::string evidence;              ///< The variable and its value, such as "SLURM_STEP_NUM_TASKS=4".
  bool offers_pmix = false;          ///< Whether the launcher has set up what Open MPI finds the others by.
  bool is_typed_in_a_shell = false;  ///< Slurm started a shell for a person, and this process only inherits from it.
};

/// Nothing if no variable says that there are several.
[[nodiscard]] std::optional<Launch> find_launch();

}  // namespace skein::sweep
