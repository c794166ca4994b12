// Who holds what on each node and until when: running jobs, and the promises made to waiting ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/job_spec.h"
#include "scheduler/cpu_mask.h"
#include "scheduler/inventory.h"
#include "scheduler/license_book.h"
#include "scheduler/rank.h"
#include "scheduler/room_index.h"

namespace sluice::scheduler {

// A set of users that may hold others too: a bit stands for many.
using UserBits = std::uint64_t;
inline UserBits user_bit(UserId user) { return UserBits{1} << (user % 64); }

// How a job lives with others on a node.
struct Manners {
  PartitionIndex partition = 0;
  bool keeps_out_other_users = false;
  bool keeps_out_other_labels = false;
  std::uint32_t jobs_per_cpu = 1;  // Above 1, it shares CPUs with like-minded jobs of its partition.
  std::uint32_t partition_cpus_per_node = kUnlimited;
  std::uint32_t partition_cpus_per_socket = kUnlimited;
  std::uint64_t label = 0;  // A hash of its MCS label.

  bool is_plain() const {
    return !keeps_out_other_users && !keeps_out_other_labels && jobs_per_cpu == 1 &&
           partition_cpus_per_node == kUnlimited && partition_cpus_per_socket == kUnlimited;
  }
};

Manners manners_of(const Inventory& inventory, const PartitionConfig& partition, const Resources& asked);

// How a running job gives way to those of a higher level.
struct Yield {
  std::uint32_t level = kUnlimited;
  bool only_cpus = false;  // It is suspended, and keeps the rest.
  Instant from = 0;
  QosId qos = 0;  // Set under preempt/qos, where the level only orders victims.
  std::uint32_t priority = 0;
};

// Whom a job may preempt under preempt/qos.
struct Prey {
  std::vector<QosId> qos;  // Ascending.
  QosId within = 0;        // And this one's jobs, if their priority is lower.
};

struct Claim {
  JobKey job = JobKey::None;
  UserId user = 0;
  Manners manners;
  Portion portion;
  Instant begin = 0;
  Instant end = 0;
  const Rank* rank = nullptr;  // Of a promise. It binds only those that are not ahead of it.
  const Yield* yield = nullptr;
};

// Keeps all other jobs off a node, and takes nothing of it: it is for a user that no job has.
constexpr UserId kFenceUser = kUnlimited;
constexpr Manners kFenceManners{.partition = kUnlimited, .keeps_out_other_users = true};

// Who asks for room, and for when.
struct View {
  enum class Basis : std::uint8_t {
    Configured,  // Were every node up and idle.
    Usable,      // Were the usable nodes idle.
    Present,     // A job that has outlived its end still counts.
    Future,
  };
  Basis basis = Basis::Configured;
  Instant begin = 0;
  Seconds duration = 0;
  UserId user = 0;
  Rank rank;
  std::optional<JobKey> ignored;  // Whose promises do not count.
  const Rank* behind = nullptr;   // If set, all promises ahead of it do. It only saves work.
  // Reservations count in any view that has a begin.
  const Booking* booking = nullptr;  // The one that the job would run in.
  Seconds yields_within = kForever;
  std::uint32_t level = 0;  // What running jobs of a lower one would give up counts as free.

  const Prey* prey = nullptr;

  bool displaces(const Yield& yield) const {
    if (yield.level >= level || yield.from > begin) return false;
    if (yield.qos == 0) return true;
    return prey != nullptr && (std::ranges::binary_search(prey->qos, yield.qos) ||
                               (yield.qos == prey->within && yield.priority + 1.0 <= rank.present_points()));
  }
  bool displaces(const Claim& claim) const { return level != 0 && claim.yield != nullptr && displaces(*claim.yield); }
  // An unlimited job must not stand in the way of any promise, however distant.
  Instant end() const { return duration >= kForever ? kNever : begin + duration; }
  bool heeds(const Claim& promise) const { return promise.job != ignored && *promise.rank <= rank; }
};

// What is free throughout a view's period.
struct Room {
  Portion free;
  std::uint32_t cpu_allowance = kUnlimited;
  UserBits reserved_for = 0;  // If set there is no room, but these users might have found some.
};

class Ledger {
 public:
  explicit Ledger(const Inventory& inventory);

  const Inventory& inventory() const { return inventory_; }
  const RoomIndex& index() const;
  // No view begins earlier. The index rules out more if it knows.
  void set_time(Instant now) { now_ = now; }
  Bookings& bookings() { return bookings_; }
  const Bookings& bookings() const { return bookings_; }
  LicenseBook& licenses() { return licenses_; }
  const LicenseBook& licenses() const { return licenses_; }

  bool usable(Position node) const { return nodes_[node].usable; }
  void set_usable(Position node, bool usable);
  std::uint8_t depth(Position node) const { return nodes_[node].depth; }
  void set_depth(Position node, std::uint8_t depth);
  bool has_sleepers() const { return sleepers_ != 0; }

  void add_running(Position node, Claim claim);
  void remove_running(Position node, JobKey job);
  void add_promise(Position node, Claim claim);
  void remove_promises(Position node, const Rank* rank);

  std::span<const Claim> running(Position node) const { return nodes_[node].running; }
  const Portion& free_now(Position node) const { return nodes_[node].free; }
  // Whether running jobs alone keep every other off it.
  bool is_full(Position node) const;
  bool has_promise(Position node, const Rank* rank) const;
  // The CPUs are left out.
  Portion in_use(Position node) const;
  std::optional<UserId> owner(Position node) const;

  Room room(Position node, const View& view, const Manners& manners) const;
  // Whether no job has anything of it in the view's period.
  bool is_vacant(Position node, const View& view) const;
  // The first later begin at which the view would see the node differently, or kNever.
  Instant next_change(Position node, const View& view) const;

 private:
  struct Node {
    std::vector<Claim> running;  // The last to end comes first.
    std::vector<Claim> promised;
    Portion free;
    bool usable = false;
    bool owned = false;
    std::uint8_t depth = 0;
    mutable bool unindexed = false;
  };

  Claim counted(Claim claim) const;
  Room room_beside_jobs(Position node, const View& view, const Manners& manners) const;
  void gather_in_view(const Node& node, const View& view) const;
  void summarise(Position position);
  void reindex(Position position);

  const Inventory& inventory_;
  std::vector<Node> nodes_;
  mutable RoomIndex index_;
  mutable std::vector<Position> unindexed_;  // Nodes that have changed since the index was last used.
  Instant now_ = 0;
  std::uint32_t sleepers_ = 0;
  Bookings bookings_{inventory_};
  LicenseBook licenses_{inventory_, bookings_};
  mutable std::vector<const Claim*> in_view_;  // Scratch.
  mutable std::vector<Claim> suspended_;       // Scratch.
};

}  // namespace sluice::scheduler
