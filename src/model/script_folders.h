// Where a host keeps the scripts that came with versions: a folder for each set, named by its digest.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/versions.h"

namespace sluice {

// Whether a file of that name stays inside the folder that it is put in.
bool stays_inside(std::string_view name);
// Passes over other kinds of file, and scripts that are there already.
Result<> install_scripts(const std::string& folder, std::span<const SourceFile> files);
void remove_other_scripts(const std::string& root, std::string_view kept_digest);

}  // namespace sluice
