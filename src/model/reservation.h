// Nodes, cores and licenses that are set aside for some users, once or again and again.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/index_set.h"
#include "model/cluster.h"
#include "model/license.h"

namespace sluice {

constexpr std::size_t kMaxReservations = 1024;

enum class ReservationFlag : std::uint8_t {
  Maintenance,
  Flex,
  Overlap,
  IgnoreJobs,
  Hourly,
  Daily,
  Weekday,
  Weekend,
  Weekly,
  NamedNodes,
  AllNodes,
  AnyNodes,
  StaticNodes,
  PartitionNodes,
  Floating,
  Replace,
  ReplaceDown,
  PurgeIdle,
  NoHoldJobs,
  Magnetic,
  UserDelete,
  ForceStart,
};

struct Period {
  Instant begin = 0;
  Instant end = 0;
};

struct ReservedCores {
  std::string node;
  IndexSet cpu_ids;  // As NodeShare::cpu_ids.
};

struct ReservedDevices {
  std::string node;
  std::vector<Gres> gres;
};

struct Membership {
  std::string group;
  std::string user;
  auto operator<=>(const Membership&) const = default;
};

struct Reservation {
  std::string name;
  Period period;  // The present one, or the next.
  std::uint32_t flags = 0;
  // Of a floating one: how far its start keeps ahead of the present, and whether its end stays put.
  Seconds lead = 0;
  bool fixed_end = false;
  Seconds purge_after = 0;
  Seconds max_start_delay = 0;
  // Who may use it. Either none or all of a list's names begin with "-", which shuts them out.
  std::vector<std::string> users;
  std::vector<std::string> groups;
  std::vector<std::string> accounts;
  std::vector<std::string> qos;
  std::vector<std::string> allowed_partitions;
  std::vector<Membership> members;  // Of `groups`, as far as is known. Ascending.
  // What was asked for.
  std::string partition;
  std::string features;
  std::uint32_t node_count = 0;
  std::vector<std::uint32_t> core_counts;  // One total, or one for each node.
  // What it holds.
  std::string nodes;
  std::vector<ReservedCores> cores;  // If there are none, it holds its nodes whole.
  std::vector<LicenseCount> licenses;
  std::string comment;
  // Of TRES and TRESPerNode, as "gres/gpu=2".
  std::string gres_in_all;
  std::string gres_per_node;
  std::uint32_t cores_per_node = 0;
  std::vector<ReservedDevices> devices;  // Those that they come to.

  bool has(ReservationFlag flag) const { return (flags >> static_cast<unsigned>(flag) & 1) != 0; }
  void set(ReservationFlag flag, bool on) {
    flags = (flags & ~(1U << static_cast<unsigned>(flag))) | static_cast<unsigned>(on) << static_cast<unsigned>(flag);
  }
};

struct StoredReservations {
  std::vector<Reservation> all;
  std::uint64_t made = 0;  // Numbers those that are not given a name.
};

struct ReservationView {
  Reservation reservation;  // With a floating one's period as it is now, and without members.
  bool active = false;
  std::uint32_t nodes = 0;
  std::uint64_t cores = 0;
  std::uint64_t cpus = 0;
};

enum class ReservationVerb : std::uint8_t { Create, Update, Delete };

struct EditReservation {
  ReservationVerb verb = ReservationVerb::Create;
  std::string name;
  std::vector<Setting> changes;  // From read_reservation_setting().
  Instant asked_at = 0;          // What "now" meant in them.
};

// From "user+=bob" to {"Users+", "bob"}. Times become numbers here, since they are in the caller's zone.
Result<Setting> read_reservation_setting(const Setting& given, Instant now);

// Applies "MAINT,PURGE_COMP=5" or "-DAILY,+WEEKLY".
Result<> edit_flags(Reservation& reservation, std::string_view list, bool removing);
std::string flag_names(const Reservation& reservation);

// Those of its nodes that the configuration has, ascending.
std::vector<NodeIndex> nodes_of(const ClusterConfig& config, const Reservation& reservation);
std::uint32_t reserved_count(const Reservation& reservation, std::string_view license, std::string_view layer);

// Its period, which for a floating one moves with the present.
Period present_period(const Reservation& reservation, Instant now);
// How many of the flags of recurrence it has.
int recurrences(const Reservation& reservation);
// Whether its flags let it begin on the day of `time`.
bool suits_day(const Reservation& reservation, Instant time);
// The first period that ends after `time`, if there is one. Repeats keep the local time of day.
std::optional<Period> period_after(const Reservation& reservation, Instant time);
bool overlap_in_time(const Reservation& a, const Reservation& b);
bool is_in_force(const Reservation& reservation, Instant now);

}  // namespace sluice
