// sacctmgr modify job: what may change in a job's record, even after it has ended.
#pragma once

#include <optional>
#include <string>

#include "model/job.h"

namespace sluice {

struct Amendment {
  std::optional<std::string> comment;
  std::optional<std::string> extra;
  std::optional<ExitStatus> derived_exit;
  // These are for operators.
  std::optional<std::string> admin_comment;
  std::optional<std::string> system_comment;
  std::optional<std::string> wckey;
};

void amend(JobRecord& job, const Amendment& amendment);

}  // namespace sluice
