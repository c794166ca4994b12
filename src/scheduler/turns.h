// Gang scheduling: of the jobs that hold a CPU, which runs. A job is suspended while one of a higher tier runs on any
// of its CPUs, and the jobs of one partition take turns.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "scheduler/ledger.h"
#include "scheduler/scheduler.h"

namespace sluice::scheduler {

class Turns {
 public:
  Turns(const Ledger& ledger, const accounting::Directory* directory)
      : ledger_(ledger), config_(ledger.inventory().config()), directory_(directory) {}

  // Before the job's claims leave the ledger, whether for good or to be replaced.
  void vacate(JobKey key);
  // After they have entered it.
  void occupy(const JobRecord& job, std::span<const Position> nodes);
  void note_change(const JobRecord& job);
  void release(JobKey key);

  // The job must be occupied in its new state before the next call.
  std::optional<Intervention> next(Instant now);
  bool has_work() const { return !unsettled_.empty(); }
  Instant next_wake_time() const { return turn_ends_.empty() ? kForever : turn_ends_.begin()->first; }

 private:
  // The lesser goes first: by falling tier, then by when it last joined the back of the line.
  using Place = std::tuple<std::int64_t, Instant, std::uint64_t, JobKey>;

  struct Player {
    Place place;
    std::vector<Position> nodes;
    const PartitionConfig* partition = nullptr;
    Instant since = 0;     // When its turn began.
    Instant turn_end = 0;  // Set only while another waits for it.
    bool paused = false;
    bool gives_way = false;  // To a higher tier.
    bool movable = false;    // Not heterogeneous, ending or suspended by an administrator.
  };

  template <class Visit>
  void for_each_rival(JobKey key, const Player& player, Visit visit);
  void end_turn(JobKey key, Instant now);
  bool must_wait(JobKey key, const Player& player, Instant now);

  const Ledger& ledger_;
  const ClusterConfig& config_;
  const accounting::Directory* directory_;
  std::unordered_map<JobKey, Player> players_;
  std::set<Place> unsettled_;
  std::set<std::pair<Instant, JobKey>> turn_ends_;
  std::uint64_t turns_ended_ = 0;
};

}  // namespace sluice::scheduler
