#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "base/error.h"

namespace sluice {

constexpr uid_t kFirstOrdinaryUser = 1000;

// Whether `path` is `folder` or lies beneath it, by their names alone.
bool is_within(std::string_view path, std::string_view folder);

// Like mkdir -p, for root: it fails if an ordinary user could put a link in the place of any part of the path.
Result<> make_guarded_folders(const std::string& path);

}  // namespace sluice
