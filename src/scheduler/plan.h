// The promises that keep backfill from delaying the jobs at the front of each partition's queue.
//
// The plan is lazy: it reaches only as far as a job that wants to pass, or whose start someone asks for. When jobs end
// early it stays true but grows outdated, and is then made anew: at once if that is cheap, else once the events since
// and the time that has passed have paid for it. Until then, defend() repairs it where a job would pass.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "scheduler/agenda.h"
#include "scheduler/job_placer.h"
#include "scheduler/partition_queue.h"

namespace sluice::scheduler {

class Plan {
 public:
  Plan(Ledger& ledger, Placer& placer, Agenda& agenda);

  // Keep the partitions' queues.
  void add(Entry& entry);
  // Its number of copies has changed.
  void recount(Entry& entry);
  void remove(const Entry& entry);
  const PartitionQueue& queue(std::uint32_t lane) const { return partitions_[lane].queue; }
  void each_queue(auto visit) {
    for (auto& partition : partitions_) visit(partition.queue);
  }

  // Takes back the job's promises. It gets new ones if it goes on waiting.
  void revoke(JobKey job);
  // For a job that has room kept for it, and so needs no promise.
  void leave_out(JobKey job);
  void take_back(const Entry& entry);
  // A promise might now be made for an earlier time.
  void outdate();
  // A promise might now be impossible to keep.
  void discard();
  // To be called before the plan is used.
  void refresh(Instant now);

  enum class Progress : std::uint8_t { Unchanged, Extended, OutOfWork };
  // Plans for the entries ahead of `rank`, until the placer's work reaches `work_limit`.
  Progress extend(const Rank& rank, Instant now, std::uint64_t work_limit);

  // Offers the nodes that a job is about to get to the jobs ahead of it that gather several. Returns whether the plan
  // changed, so that the job must be placed again.
  bool defend(const Entry& passer, const PlacedJob& placed, Instant now);

  struct Promise {
    Rank rank;
    const Entry* entry = nullptr;
    std::uint32_t lane = 0;
    std::uint32_t copies = 0;
    Instant begin = 0;              // Of the first copy.
    std::vector<Position> nodes;    // Of all copies and components.
    std::size_t leading_nodes = 0;  // So many of them are the first copy's first component's.
    Piece least;                    // The smallest of those.
    std::uint64_t made_in = 0;      // A value of changes_.
    std::uint64_t unpaid = 0;       // Of the work that bringing it forward last took.
    bool wanted_last = false;       // Whether it then took the node that it was offered.
  };
  const Promise* promise_of(JobKey job) const;
  // For an entry behind the plan: when the work between the last promise and it would be done. 0 if unknown.
  Instant forecast(const Entry& entry) const;
  bool has_promise_ahead(const Entry& entry) const;

  // Whether the entry could run, were the usable nodes idle.
  bool could_run(const Entry& entry);
  void usable_nodes_changed() { ++usable_version_; }
  std::uint64_t searches() const { return searches_; }
  std::size_t promise_count() const { return promises_.size(); }

 private:
  struct Partition {
    PartitionQueue queue;
    std::optional<Rank> next;  // All ahead of it have been planned for. Unset: none has.
    std::optional<Rank> furthest;
    // The latest begin of any promise; the last entry to get one, and the work of its copies before the last promised.
    Instant last_begin = 0;
    Rank last_promised;
    double last_work = 0;
    std::uint32_t promises = 0;
    std::uint32_t passed_over = 0;
  };

  // No later entry of the shape that is as large can begin earlier.
  struct Precedent {
    Rank rank;
    Misfit size;
    Instant begin = 0;
  };

  bool is_worth_making_anew(Instant now) const;
  const Entry* next_to_plan(const Partition& partition) const;
  void plan_for(const Entry& entry, Instant now);
  std::optional<PlacedJob> earliest(const Entry& entry, Instant now);
  void make(Promise& promise, PlacedJob placed, Instant now);
  bool offer(Promise& promise, Position node, Instant now);
  void withdraw(const Promise& promise);
  void rewind_to(const Entry& entry);

  Ledger& ledger_;
  Placer& placer_;
  JobPlacer job_placer_;
  Agenda& agenda_;
  std::uint32_t depth_;  // Promises in each partition. More protects deeper into the queue, and makes each plan dearer.
  std::vector<Partition> partitions_;  // By lane.
  std::map<JobKey, Promise> promises_;
  std::vector<Promise*> gatherers_;  // Those for several nodes, by rank.
  std::set<JobKey> left_out_;
  std::unordered_map<std::shared_ptr<const Shape>, Precedent> precedents_;
  std::optional<Rank> furthest_;  // Unset while there is no plan.
  Instant made_at_ = 0;
  Instant first_begin_ = kNever;
  std::uint64_t cost_ = 0;
  std::uint64_t changes_ = 0;  // Since it was made.
  std::uint32_t repairs_left_ = 0;
  bool outdated_ = false;
  std::uint64_t usable_version_ = 1;
  std::uint64_t searches_ = 0;
};

}  // namespace sluice::scheduler
