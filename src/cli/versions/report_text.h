// What the controller reports of a version, for people and as JSON.
#pragma once

#include <string>
#include <string_view>

#include "wire/versions.h"

namespace sluice::cli {

// "1 node", "2 nodes"
std::string counted(std::uint64_t number, std::string_view noun);
std::string changes_text(const wire::VersionReport& report);
// Empty if the controller's own files rule.
std::string nodes_text(const wire::VersionReport& report);
std::string history_text(const wire::VersionReport& report);
std::string report_json(const wire::VersionReport& report);

}  // namespace sluice::cli
