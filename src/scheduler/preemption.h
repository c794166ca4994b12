// Makes room for jobs that may preempt others, and keeps it for them while their victims end.
//
// None of this is stored. Jobs that are ending are the first choice of victims, so after a restart the same room is
// kept again and nobody else is harmed.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "scheduler/agenda.h"
#include "scheduler/job_placer.h"
#include "scheduler/plan.h"
#include "scheduler/tenants.h"

namespace sluice::scheduler {

class Preemption {
 public:
  Preemption(Ledger& ledger, Placer& placer, Agenda& agenda, Plan& plan, const accounting::Directory* directory);

  // For the job's claims; null where nothing is ever preempted.
  const Yield* occupy(const JobRecord& job, std::span<const std::pair<Position, Claim>> claims);
  void note_change(const JobRecord& job);
  void release(JobKey key);
  // Keeps room for at most so many of the waiting job's copies.
  void limit_rooms(JobKey job, std::uint32_t copies);
  void node_lost(Position node);
  void allow(bool allowed);

  // The view in which the entry may displace others now, if there is one.
  std::optional<View> view_of(const Entry& entry, Instant now) const;
  bool has_all_rooms(const Entry& entry) const { return rooms_of(entry.rank.job) >= entry.job->copies; }
  // `witness` is a fit in that view. Returns the job if it can start at once, on the CPUs of jobs that Turns will
  // suspend. Otherwise victims must end first.
  std::optional<PlacedJob> make_room(const Entry& entry, const View& view, PlacedJob witness);

  std::optional<JobKey> next_victim();
  // Acts on some of the exempt times that are over.
  void keep_time(Instant now);
  Instant next_wake_time() const { return tenants_.next_exposure(); }
  bool has_work() const { return !victims_.empty(); }

 private:
  using RoomId = std::pair<JobKey, std::uint64_t>;
  struct KeptRoom {
    const Entry* entry = nullptr;
    Rank rank;
    PlacedJob placed;
    std::size_t awaited = 0;
  };
  using Rooms = std::map<RoomId, KeptRoom>;

  std::size_t rooms_of(JobKey job) const;
  Rooms::iterator give_up(Rooms::iterator room);

  Ledger& ledger_;
  Placer& placer_;
  JobPlacer job_placer_;
  Agenda& agenda_;
  Plan& plan_;
  bool enabled_;
  bool allowed_ = true;
  Tenants tenants_;
  Rooms rooms_;
  std::map<JobKey, std::size_t> room_counts_;
  std::uint64_t rooms_made_ = 0;
  std::multimap<JobKey, RoomId> awaited_;  // By victim. The room may be gone.
  std::deque<JobKey> victims_;
};

}  // namespace sluice::scheduler
