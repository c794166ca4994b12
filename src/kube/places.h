// Where things are in a pod: what the operator mounts and the pod's first process looks for.
#pragma once

namespace sluice::kube {

constexpr const char* kProgramsFolder = "/opt/sluice";
constexpr const char* kStateFolder = "/var/lib/sluice";
constexpr const char* kConfigFolder = "/etc/slurm";
constexpr const char* kKeysFolder = "/etc/sluice/keys";
constexpr const char* kJoinFolder = "/etc/sluice/join";
constexpr const char* kHostKeysFolder = "/etc/sluice/ssh";
constexpr const char* kPostgresFolder = "/etc/sluice/postgres";
constexpr const char* kRestFolder = "/etc/sluice/rest";
constexpr const char* kLogHeadersFolder = "/etc/sluice/log-headers";
constexpr const char* kSharedRoot = "/mnt/shared-root";
// Within the shared root, once it may be used.
constexpr const char* kFilledMark = ".sluice/filled";
// Making this file restarts a worker's container.
constexpr const char* kRebootFile = "/run/sluice/reboot";
// It holds the pod's settings, as JSON.
constexpr const char* kPodVariable = "SLUICE_POD";
constexpr int kRestPort = 6820;

}  // namespace sluice::kube
