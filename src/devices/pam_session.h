// UsePAM: a session of the service "slurm". A child holds it, since its modules set limits on whoever opens it.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/file.h"
#include "wire/attendant.h"

namespace sluice::devices {

class PamSession {
 public:
  PamSession() = default;
  PamSession(const PamSession&) = delete;
  PamSession& operator=(const PamSession&) = delete;
  ~PamSession();

  // The limits that it has changed.
  Result<std::vector<wire::SessionLimit>> open(const std::string& user);

 private:
  pid_t holder_ = 0;
  UniqueFd socket_;  // The holder closes the session when this closes.
};

}  // namespace sluice::devices
