#include "platform/session.h"

#include <fstream>

namespace skein::platform {

// POSIX gives each process's own terminal this name. Opening it fails if there is none.
bool has_controlling_terminal() { return std::ifstream("/dev/tty").is_open(); }

}  // namespace skein::platform
