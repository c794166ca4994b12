// The store's file: its tables, its version and how it is written.
#pragma once

#include <string>

#include "base/file.h"
#include "store/migration.h"

namespace sluice::store {

Migrations migrations();

bool exists(const std::string& path);
// A file or a folder.
Result<> sync_to_disk(const std::string& path);
// Makes the file if there is none. Nobody else can claim it while the descriptor is open.
Result<UniqueFd> claim_file(const std::string& path);
// Opens a claimed file for writing, with its tables brought up to this release.
Result<Database> open_for_writing(const std::string& path);

}  // namespace sluice::store
