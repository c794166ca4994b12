// Where jobs wait for limits, outside the scheduler.
//
// Jobs that are alike to the limits share a ticket, which passes or is blocked as a whole. A blocked ticket waits at
// one gauge, among others in the order of their first jobs. When the gauge gains room, only as many jobs as could use
// it are offered to the scheduler; when it fills, those on offer are taken back. Further jobs are offered on a small
// credit, since one behind may fit the cluster where the first does not. So an event costs a few jobs, however many
// wait.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "accounting/rules.h"

namespace sluice::accounting {

struct Claim {
  const Rule* rule = nullptr;
  double need = 0;
  double least = 0;  // Less than the need where the job may share nodes with others of the tally.
};

// What one job, in one partition, asks of the limits.
struct Petition {
  std::vector<std::shared_ptr<const JobTerms>> terms;  // Of each component. They own the rules.
  std::vector<Claim> claims;
  std::optional<Claim> breach;  // A limit that no end of other jobs can lift.
  bool for_accrual = false;     // It asks to age, not to start.
  // Offering it may cost other jobs their lives, so no more are offered than could all start.
  bool preempts = false;
  // Jobs that differ in these never share a ticket.
  std::uint32_t tier = 0;
  bool ages = false;
  std::uint64_t kind = 0;
};

// Among the jobs of a ticket.
struct Place {
  double points = 0;  // Without those that the whole ticket has.
  std::uint64_t sequence = 0;
  JobKey job = JobKey::None;
  bool operator<(const Place& other) const {
    return std::tie(other.points, sequence, job) < std::tie(points, other.sequence, other.job);
  }
};

class Waitlist {
 public:
  struct Readings {
    std::function<double(const Rule&)> level;
    // What all jobs of a ticket have beside their places' points. After it changes, call begin_sweep().
    std::function<double(const Petition&)> points;
  };
  Waitlist(Readings readings, const Instant& now) : readings_(std::move(readings)), now_(now) {}

  // Returns how many copies may go on. They count as on offer, unless the job asks to age.
  std::uint32_t enter(Petition petition, const Place& place, std::uint32_t copies);
  void leave(JobKey job, bool for_accrual);
  // Returns how many of them stay on offer. `leaving` of those on offer are about to start.
  std::uint32_t set_copies(JobKey job, std::uint32_t copies, std::uint32_t leaving);
  // The job's real allocation broke the rule. Its like are held back until a job leaves that tally, or for a while.
  // Returns false if none of its tickets knows the rule.
  bool stall(JobKey job, const Rule& rule);
  // What blocks the job now, for each of its tickets that is blocked.
  std::vector<Claim> obstacles(JobKey job) const;
  bool empty() const { return members_.empty(); }

  void note_change(const Tally& tally);
  // After levels have changed in some other way than by jobs' coming and going.
  void note_change_of_all() { next_tick_ = 0; }
  // Orders the tickets anew, and drops those that are unused.
  void begin_sweep() { sweep_from_.emplace(); }

  // A job that these two return has left the list, and must be reviewed before the next call.
  bool has_work() const;
  std::optional<JobKey> work();
  // For when the scheduler has nothing to start.
  bool has_spare_work() const { return !roomy_.empty() && credit() >= 1; }
  std::optional<JobKey> spare_work();
  Instant next_wake_time() const;

 private:
  struct Gauge;
  struct Ticket;
  using Head = std::tuple<std::int64_t, Place, std::uint64_t, Ticket*>;  // The negated tier first; then with its id.
  using Threshold = std::tuple<double, std::uint64_t, Ticket*>;

  struct Ticket {
    std::uint64_t id = 0;
    Petition petition;
    std::vector<Gauge*> gauges;  // By claim.
    absl::btree_set<Place> parked;
    absl::btree_set<JobKey> offered;
    std::optional<std::size_t> stalled_by;  // These two are claims.
    std::size_t waits_for = 0;
    std::optional<Head> head;  // As its gauge has it.
    bool closing = false;
    bool rationed = false;  // Its gauge has room, but all of it is meant for other jobs that preempt.

    // The highest level at which the claim passes.
    double threshold(std::size_t claim) const {
      return petition.claims[claim].rule->cap - petition.claims[claim].least;
    }
  };

  // One measure of one tally.
  struct Gauge {
    Rule rule;
    double on_offer = 0;
    double for_preemptors = 0;  // Of that.
    std::vector<Ticket*> rationed;
    std::set<Threshold> open;                  // Tickets with jobs on offer.
    std::map<double, std::set<Head>> waiting;  // By threshold.
    std::vector<Ticket*> stalled;
    double last_level = 0;
    std::uint64_t last_ends = 0;
    bool gained = false;
    bool dirty = false;
    bool roomy = false;

    // So that a fall from it counts as a gain.
    void note(double level) { last_level = std::max(last_level, level); }
  };

  struct Member {
    Ticket* ticket = nullptr;
    double points = 0;
    std::uint64_t sequence = 0;
    std::uint32_t copies = 0;
    bool parked = false;
  };

  Ticket& ticket_for(Petition petition);
  Gauge& gauge_for(const Rule& rule);
  std::optional<std::size_t> blocker(const Ticket& ticket) const;
  std::pair<std::uint32_t, std::size_t> ration(const Ticket& ticket, std::uint32_t copies) const;
  void end_rationing(Gauge& gauge);
  void file(Ticket& ticket, std::size_t claim);
  void count_offer(Ticket& ticket, double copies);
  void remove(JobKey job, const Member& member);
  void mark(Gauge& gauge);
  void close(Ticket& ticket);
  void unstall(Gauge& gauge);
  std::optional<JobKey> take_back();
  std::optional<JobKey> settle(Gauge& gauge);
  Ticket* best_passing(const Gauge& gauge, double level) const;
  std::optional<JobKey> release(Ticket& ticket);
  void tick();
  void sweep();
  double credit() const;
  void add_credit(double amount);

  Readings readings_;
  const Instant& now_;
  std::map<std::string, Ticket> tickets_;
  std::uint64_t tickets_made_ = 0;
  std::map<std::tuple<std::uint64_t, Measure, Slot, bool>, Gauge> gauges_;  // By tally first.
  absl::btree_multimap<JobKey, Member> members_;
  std::deque<Gauge*> dirty_;
  std::deque<Gauge*> roomy_;
  std::deque<Ticket*> closing_;
  std::optional<std::string> sweep_from_;
  Instant next_tick_ = kForever;
  double credit_ = 0;
  Instant credit_time_ = 0;
};

}  // namespace sluice::accounting
