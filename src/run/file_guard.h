#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace skein::run {

/// Throws if one of `files` cannot be written, is named twice, or is one of the `inputs`.
void check_output_files(const std::vector<std::string>& files, const std::vector<std::filesystem::path>& inputs);

}  // namespace skein::run
