// A node's folder. docs/node.md lists what is in it.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/file.h"
#include "node/journal.h"

namespace sluice::node {

constexpr std::string_view kJournalName = "journal";
constexpr std::string_view kScriptFolder = "scripts";

struct OpenSpool {
  UniqueFd lock;
  SpoolNote note;
};

// Takes the folder for this process alone, and loads `journal`. After a reboot that has no job left.
Result<OpenSpool> open_spool(const std::string& folder, Journal& journal);

// A file name that no daemon has given out before.
std::string fresh_name();
// Spares the names in `wanted`, and each with any suffix after a dot.
void remove_files_except(const std::string& folder, const std::set<std::string>& wanted);

}  // namespace sluice::node
