// scrun.lua, which brings a container's files to where its job can read them, and back.
#pragma once

#include <functional>
#include <string>

#include "oci/children.h"

namespace sluice::oci {

struct Staged {
  std::string id;
  std::string bundle;  // The script may change these two.
  std::string root;
  std::string spool_folder;
  JobId job = 0;
  Words srun;
};

// Calls `run` between the script's two functions, or alone if there is no script.
Result<int> with_staging(const std::string& script, Staged& staged, const std::function<Result<int>()>& run);

}  // namespace sluice::oci
