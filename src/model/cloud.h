// The CloudProvider, CloudNodeSet and CloudMount lines of slurm.conf.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

namespace sluice {

// In millionths of the site's currency.
using Money = std::uint64_t;
constexpr Money kMoneyUnit = 1'000'000;
// "0.19", up to a billion.
std::optional<Money> parse_money(std::string_view text);
// With at least two decimals, and at most four.
std::string format_money(Money amount);

enum class SetKind : std::uint8_t { Managed, SelfRegistering, Login };
enum class Provisioning : std::uint8_t { AsTemplate, Standard, Spot, FlexStart };

struct CloudNodeSet {
  std::string name;
  SetKind kind = SetKind::Managed;
  std::string instance_template;
  std::uint32_t max_nodes = 0;
  std::uint32_t static_nodes = 0;
  std::vector<std::string> zones;
  std::vector<std::string> machine_types;  // Empty: the template's.
  std::vector<Money> prices;               // For an hour: none, one for all, or one for each machine type.
  Provisioning provisioning = Provisioning::AsTemplate;
  Seconds run_duration = 0;
  bool exclusive = false;
  bool placement = false;
  std::uint32_t max_distance = 0;
  std::uint32_t placement_limit = 0;
  std::string reservation;
  std::string future_reservation;
  std::string maintenance_interval;
  bool reports_faults = false;
  std::string domain;
  std::string startup_script;  // Its text.
  std::optional<Seconds> resume_timeout;
  std::string service_account;
  std::string tpu_type;
  std::string tpu_runtime;
  std::uint32_t slice_hosts = 1;
  std::string subnetwork;
  std::vector<Setting> node_keys;
  std::string node_prefix;  // "CLUSTER-SET-"

  bool is_tpu() const { return !tpu_type.empty(); }
  bool is_queued() const { return provisioning == Provisioning::FlexStart; }
  std::string node_name(std::uint32_t position) const { return node_prefix + std::to_string(position); }
};

struct CloudMount {
  std::string path;
  std::string source;
  std::string type;
  std::string options;
  std::vector<std::string> sets;  // Empty: all.
};

struct CloudSettings {
  std::string project;
  std::vector<std::string> zones;
  std::string package;
  std::string package_digest;
  std::string controller_address;
  std::string key_file;
  std::string metadata_host;
  std::string compute_url;
  std::string tpu_url;
  std::string storage_url;
  std::string startup_script;  // Its text.
  Seconds startup_timeout = 0;
  Seconds sync_interval = 0;
  Seconds rest_time = 0;
  std::uint32_t max_vms = kUnlimited;
  std::optional<Money> max_hourly_cost;
  std::optional<Money> monthly_budget;
  std::vector<CloudNodeSet> sets;
  std::vector<CloudMount> mounts;

  const CloudNodeSet* find_set(std::string_view name) const;
};

// What a set's VMs offer to jobs.
struct MachineShape {
  std::uint32_t sockets = 0;
  std::uint32_t cores_per_socket = 0;
  std::uint32_t threads_per_core = 0;
  Megabytes memory = 0;
  std::uint32_t gpus = 0;
  std::string gpu_type;
  bool operator==(const MachineShape&) const = default;

  std::uint32_t threads() const { return sockets * cores_per_socket * threads_per_core; }
};

// Whether Compute Engine lets a VM, and most other things, be called that.
bool is_resource_name(std::string_view name);
// "us-central1" for "us-central1-a".
std::string region_of(std::string_view zone);

}  // namespace sluice
