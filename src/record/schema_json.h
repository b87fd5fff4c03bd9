#pragma once

#include <string>
#include <string_view>

#include "protocol/schema.h"

namespace skein::record {

/// A schema as recordings keep it. This form is part of the file format: add keys, but change none.
[[nodiscard]] std::string schema_to_json(const protocol::Schema& schema);

/// Throws std::invalid_argument unless the text is a schema whose sizes and references all make sense.
[[nodiscard]] protocol::Schema schema_from_json(std::string_view text);

}  // namespace skein::record
