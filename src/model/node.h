// A node's life, beside its definition in cluster.h.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/tres.h"

namespace sluice {

struct HostDevices;

// What a node daemon finds on its host.
struct Hardware {
  std::uint32_t sockets = 0;
  std::uint32_t cores_per_socket = 0;
  std::uint32_t threads_per_core = 0;
  Megabytes memory = 0;
  Megabytes tmp_disk = 0;
  std::string architecture;
  std::string operating_system;
  Instant boot_time = 0;
  std::string machine;  // Stays over a reboot, and changes with the host. Empty if unknown.
  std::optional<std::shared_ptr<const HostDevices>> devices;  // Unset without GPUs, if the shape is the only one.
};

struct NodeTally;

enum class RebootStage : std::uint8_t { None, Requested, Issued };

enum class PowerStage : std::uint8_t { On, Off, Starting, Stopping };
enum class PowerDown : std::uint8_t { No, WhenIdle, Asap };
// What a cloud should know of why a VM goes.
enum class Parting : std::uint8_t { Plain, FaultyHost, Maintenance, NeverJoined };

// Where a node is in the life cycle of core/power.h.
struct NodePower {
  PowerStage stage = PowerStage::On;
  Instant since = 0;
  PowerDown wants_down = PowerDown::No;
  bool wants_up = false;  // Once it is off, if it is on its way down.
  std::string action;     // The PowerAction that was asked for.
  // What the machine is, until it is powered down.
  std::string instance_id;
  std::string instance_type;
  std::string host_name;
  // Only for a node of a CloudNodeSet.
  std::uint64_t launch = 0;  // That made its VM, or is making it.
  bool is_made = false;
  Parting parting = Parting::Plain;
  std::string place;  // Of its physical host: "cluster/block/subblock".
};

// The part of a node's state that is stored.
struct NodeRecord {
  std::string name;
  bool down = false;
  bool drain = false;
  bool fail = false;
  bool future = false;
  bool went_silent = false;  // Down only because it stopped answering, so ReturnToService=1 may lift it.
  std::string reason;
  std::string reason_user;
  UserId reason_uid = 0;
  Instant reason_time = 0;
  Instant resume_time = 0;
  std::string comment;
  std::string extra;
  // Set with scontrol; they last until the next reconfigure.
  std::optional<std::vector<std::string>> features;
  std::optional<std::uint32_t> weight;
  std::optional<std::string> topology;
  // Changes when the node forgets what it was running: after a reboot, or with a new spool folder.
  std::string incarnation;
  Hardware hardware;
  bool drained_from_itself = false;
  bool from_backup = false;  // Until it registers. An attempt that it lacks then may have run and been forgotten.
  // The NodeName line of a dynamic node, one that slurm.conf does not have. Empty for any other.
  std::vector<Setting> definition;
  std::string address;                                    // From which a dynamic node last registered.
  std::optional<std::shared_ptr<const NodeTally>> tally;  // Unset while there is nothing to tell.
  RebootStage reboot = RebootStage::None;
  std::optional<std::vector<std::string>> booted_features;  // The changeable ones that are active, once known.
  // Where other nodes last reached it, for launches that are repeated before it has found a new controller.
  std::string peer_address;
  std::uint16_t peer_port = 0;
  NodePower power;
};

struct NodeHealth {
  std::uint32_t load_hundredths = 0;
  Megabytes free_memory = 0;
  // With AcctGatherNodeFreq; the last two since the daemon started.
  std::uint32_t watts = 0;
  std::uint32_t average_watts = 0;
  std::uint64_t joules = 0;
};

struct NodeView {
  NodeIndex index = 0;  // What PartitionConfig::nodes holds.
  NodeConfig config;    // With the record's overrides and the reported memory applied.
  NodeRecord record;
  NodeHealth health;
  bool registered = false;  // Has ever been heard from; else UNKNOWN.
  bool responding = false;
  bool completing = false;
  bool invalid_registration = false;
  std::uint32_t allocated_cpus = 0;
  Megabytes allocated_memory = 0;
  std::optional<UserId> exclusive_owner;
  std::string mcs_label;
  std::string version;
  Instant daemon_start_time = 0;
  Instant last_busy_time = 0;
  std::string gres_used;
  TresList configured_tres;
  TresList allocated_tres;
  std::string reservation;  // An active one that has all of the node.
  bool maintenance = false;
  Seconds suspend_time = kForever;  // Its own, a partition's or the cluster's.
  std::string next_state;           // After its reboot: "RESUME", "DOWN" or empty.
};

}  // namespace sluice
