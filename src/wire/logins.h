// What the PAM module asks of its node's daemon.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"

namespace sluice::wire {

// A TCP connection, as the end that made it sees it.
struct Origin {
  std::string address;  // Numeric. Empty if it is not known.
  std::uint16_t port = 0;
  std::uint16_t remote_port = 0;
};

struct Login {
  UserId user = 0;
  std::uint32_t pid = 0;
  Origin origin;
  bool guess = false;  // Of several jobs, none of which made the connection, take the newest.
};

enum class LoginVerdict : std::uint8_t { NoJob, SeveralJobs, NotAdopted, Adopted };

struct Adoption {
  LoginVerdict verdict = LoginVerdict::NoJob;
  JobId job = 0;
  std::string failure;
  std::vector<std::string> display_variables;
  std::vector<std::string> namespaces;  // Files that the login is to enter.
};

}  // namespace sluice::wire
