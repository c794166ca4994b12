// The waiting jobs, and their order within a shape, for finding those that fit a hole.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "scheduler/rank.h"
#include "scheduler/shape.h"

namespace sluice::scheduler {

// Where a figure is needed for a job without a time limit.
constexpr Seconds kYear = Seconds{365} * 24 * 60 * 60;

// One of a component's choices.
struct Request {
  Demand demand;
  Seconds time_limit = 0;
  Seconds shortest = 0;  // The least limit that it would start with.
};

// A heterogeneous job's component, other than the first.
struct Companion {
  JobKey key = JobKey::None;
  std::vector<Request> choices;
};

// Lower bounds on some entries of one shape.
struct Floor {
  Megabytes memory = 0;
  Seconds duration = 0;
  UserBits users = 0;  // Includes all of theirs.
};

// A size that did not fit. Nothing as large fits behind it in the queue, until room is gained.
struct Misfit {
  Megabytes memory = 0;
  Seconds duration = 0;
  UserBits except_users = 0;

  bool rules_out(const Floor& floor) const {
    return floor.memory >= memory && floor.duration >= duration && (floor.users & except_users) == 0;
  }
};

// Added to a tier, it puts jobs in reservations ahead of those of any partition.
constexpr std::uint32_t kReservedTier = 1 << 16;
constexpr std::uint32_t kLanesPerPartition = 2;

struct Entry;
struct QueuedJob;

struct Branches {
  Entry* left = nullptr;
  Entry* right = nullptr;
};

// A job waits once for each choice of its first component.
struct Entry {
  Rank rank;
  Request request;
  const QueuedJob* job = nullptr;
  // Its place in an EntryTree.
  Branches in_line;
  Floor subtree;
  const Entry* best = nullptr;  // Of the subtree.
  // If the subtree has several cohorts, the Drift::share_changes at which `best` was right; else kUnlimited.
  std::uint32_t sorted_at = 0;
  // Its place in a PartitionQueue.
  float subtree_work = 0;  // Only estimates read it, and a double would cost a million jobs 32 MB.
  Branches in_lane;

  const Shape& shape() const { return *request.demand.shape; }
  PartitionIndex partition() const { return shape().manners.partition; }
  // A partition's jobs in reservations queue apart, so that they do not use up the others' share of the plan.
  std::uint32_t lane() const { return partition() * kLanesPerPartition + (rank.tier >= kReservedTier ? 1 : 0); }
  Floor size() const;
  // For how many seconds its copies could keep the whole partition busy.
  double work() const;
};

struct QueuedJob {
  UserId user = 0;
  std::uint32_t copies = 0;
  bool gets_promises = true;
  std::vector<Entry> entries;
  std::unique_ptr<std::vector<Companion>> other_components;  // Rare, and so kept apart.

  std::span<const Companion> companions() const {
    return other_components ? *other_components : std::span<const Companion>();
  }
};

// Entries of one pace. It is a treap by cohort and then by rank, in which each subtree knows its floor and its best
// entry. So a search skips what cannot fit, and a change of shares moves no entry.
class EntryTree {
 public:
  bool empty() const { return root_ == nullptr; }
  const Floor& floor() const { return root_->subtree; }
  const Entry& front() const { return *root_->best; }
  // After shares have changed, it must not be searched until this has returned true. Each step costs one of `budget`.
  bool catch_up(std::size_t& budget);

  void insert(Entry& entry);
  void erase(const Entry& entry);
  // The first entry that is not ahead of `from`, and that no misfit rules out.
  const Entry* first(const Rank& from, std::span<const Misfit> misfits) const;

  // Of those, the shortest, if it is shorter than `limit`.
  const Entry* shortest(Rank from, std::vector<Misfit> misfits, Seconds limit) const;

 private:
  Entry* root_ = nullptr;
};

}  // namespace sluice::scheduler
