#include "runtime/routing.h"

#include "runtime/maps.h"
#include "runtime/networks.h"

namespace skein::runtime {

Routing::Routing() = default;

Routing::~Routing() = default;

}  // namespace skein::runtime
