// The files that a Site was made from: the controller's own, or those of a version.
#pragma once

#include <string>

#include "controller/site.h"
#include "versions/definition.h"

namespace sluice::controller {

struct Origin {
  config::Reading reading;
  versions::Declarations declared;
  bool is_version = false;
  std::string digest;        // Of all its files.
  std::string files_digest;  // Without accounts and reservations, as the controller reads its own.
  std::string scripts_digest;
  std::string scripts_folder;
};

// Neither is for the loop.
Result<Site> read_version_to_serve(const Options& options, Sources sources);
// As Origin::files_digest, even if they have errors.
std::string own_files_digest(const Options& options);

}  // namespace sluice::controller
