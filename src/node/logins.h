// Finds the job that a login belongs to, and adopts the login into it.
#pragma once

#include "node/jobs.h"
#include "node/peer_messages.h"
#include "wire/logins.h"

namespace sluice::node {

// Answers `command` with a LoginAdopted.
void adopt_login(Services& services, Jobs& jobs, const net::ConnectionPtr& command, const wire::Login& login);
// Answers another of the job's nodes, named `peer`.
void find_connection(Services& services, const Jobs& jobs, const net::ConnectionPtr& channel, const std::string& peer,
                     const FindConnection& question);

}  // namespace sluice::node
