#pragma once

#include <cstdint>

#include "protocol/frame.h"
#include "record/database.h"

namespace skein::record {

/// One kind's agents, with every field, at a tick that has a stored frame.
/// Throws a Fault unless the ids rise and every string, enumeration and ref is in range.
[[nodiscard]] protocol::KindFrame read_kind(const Database& database, const protocol::KindInfo& info, int64_t tick);

}  // namespace skein::record
