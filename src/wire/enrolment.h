// What a host without a certificate and the controller say: one message each way.
#pragma once

#include <string>
#include <variant>

#include "model/cluster.h"
#include "model/roster.h"

namespace sluice::wire {

struct Enrol {
  std::string secret;
  std::string name;
  std::string public_key;
  std::string cluster_greeting;  // If set, it is another cluster, and wire/clusters.h has all that follows.
};

struct Enrolled {
  std::string name;  // What it goes by, which the token or slurm.conf may decide.
  HostRole role = HostRole::Compute;
  std::string certificates;
  std::string cluster_name;
  std::string controller;  // The SlurmctldHost that answers.
  DaemonSettings settings;
};

using EnrolAnswer = std::variant<Error, Enrolled>;

}  // namespace sluice::wire
