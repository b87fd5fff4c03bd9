#pragma once

#include <memory>
#include <string>

#include "protocol/frame.h"
#include "record/origin.h"

namespace skein::record {

/// The bytes of a save: a recording of one tick, with a checkpoint. The frame has every field, its hash and that
/// checkpoint. Throws Fault if it is past a limit of the format.
[[nodiscard]] std::string save_bytes(const Origin& origin, const Files& files,
                                     const std::shared_ptr<const protocol::Frame>& frame);

/// Takes away what SQLite may have left beside a recording, and would apply to the next file of that name.
void remove_journals(const std::string& path);

}  // namespace skein::record
