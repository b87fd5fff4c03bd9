#include "kernels/release.h"

namespace skein::kernels {

std::string release() { return SKEIN_RELEASE; }

}  // namespace skein::kernels
