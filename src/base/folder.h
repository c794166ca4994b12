#pragma once

#include <string>
#include <vector>

namespace sluice {

// The names in a folder, in no order and without "." and "..". None if it cannot be read. Unlike std::filesystem, it
// adds no locale to a program's start.
std::vector<std::string> list_folder(const std::string& path);

}  // namespace sluice
