// How versions are stored. Only the book and the version in force are read at a start.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "model/versions.h"
#include "store/location.h"

namespace sluice::controller {

constexpr std::string_view kVersionBookName = "versions/book";
constexpr std::string_view kVersionInForceName = "versions/in-force";
inline std::string version_record_name(std::uint64_t number) { return format("version-{}", number); }

Result<Sources> read_version(const store::Location& location, std::uint64_t number);
// As a controller with `config_path` would run it. Nothing if there is none, or it cannot be read.
std::optional<ClusterConfig> read_configuration_in_force(const store::Location& location,
                                                         const std::string& config_path);

}  // namespace sluice::controller
