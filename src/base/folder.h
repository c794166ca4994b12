#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sluice {

// The names in a folder, in no order and without "." and "..". None if it cannot be read. Unlike std::filesystem, it
// adds no locale to a program's start.
std::vector<std::string> list_folder(const std::string& path);
// Sorted. `pattern` is relative to the folder, or absolute; the folder's own name is no pattern.
std::vector<std::string> matching_paths(std::string_view folder, const std::string& pattern);

}  // namespace sluice
