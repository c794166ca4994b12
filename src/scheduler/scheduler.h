// Decides which waiting job starts where. It does no I/O and reads no clock, and its work follows what changed, not the
// length of the queue. The core gives it only jobs that wait for nothing but room.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "model/cluster.h"
#include "model/explanation.h"
#include "model/job.h"
#include "model/reservation.h"

namespace sluice::accounting {
class Directory;
}

namespace sluice::scheduler {

// A job's request in one partition, with that partition's defaults for time and memory applied.
struct Choice {
  const PartitionConfig* partition = nullptr;  // Into the Scheduler's config.
  Resources resources;                         // With neither kind of memory set, the job takes none.
  Seconds time_limit = 0;
  Seconds time_min = 0;  // If set, the limit may be cut to this to start sooner.
  double points = 0;     // Adds to the candidate's priority. Only the first component's count.
  // If set, the association whose fair share adds to it too, and that share's present points.
  AssociationId association = 0;
  double share_points = 0;
};

struct Component {
  JobKey key = JobKey::None;
  std::vector<Choice> choices;  // At least one; each has passed check().
};

struct Candidate {
  // All start together, or none. The first one's key names the candidate.
  std::vector<Component> components;
  UserId user = 0;
  // The queue's order: the partition's tier, then higher priority, then lower sequence.
  std::int64_t priority = 0;
  std::uint64_t sequence = 0;
  // How many may start: the waiting tasks of an array, within its throttle.
  std::uint32_t copies = 1;
  std::optional<Instant> ageing_since;  // If set, its priority grows by PriorityWeightAge without end.
  bool gets_promises = true;
};

struct Placement {
  JobKey key = JobKey::None;
  std::size_t choice = 0;
  Allocation allocation;
  Seconds time_limit = 0;
};

struct Start {
  std::vector<Placement> components;
  Instant time = 0;
  bool backfilled = false;  // It passes another job of its partition.
};

// What must be done to a job that has started.
struct Intervention {
  enum Verb : std::uint8_t { Preempt, Suspend, Resume };
  JobKey job = JobKey::None;
  Verb verb = Preempt;
};

struct Waiting {
  Reason reason = Reason::None;  // Resources, Priority, ReqNodeNotAvail, NodesNotAvailable, ...
  std::string detail;            // As JobView::reason_detail.
  Instant expected_start = 0;
  std::string expected_nodes;
};

// How a job stands in one partition.
struct Standing {
  NodeCensus census;
  std::vector<JobKey> ahead;  // The first few.
  std::uint64_t copies_ahead = 0;
  bool more_ahead = false;  // Than were counted.
};

struct NodeLoad {
  std::uint32_t cpus = 0;
  Megabytes memory = 0;
  std::optional<UserId> exclusive_owner;
  std::vector<Gres> gres;
};

// What it has done since it was made, and what it holds now.
struct Effort {
  std::uint64_t trials = 0;   // Tries to start a job.
  std::uint64_t planned = 0;  // Searches for a later start.
  std::uint64_t queued = 0;
  std::uint64_t promises = 0;
};

class Scheduler {
 public:
  // Every node starts unusable. For a new configuration the core makes a new Scheduler. A node whose memory is 0 has
  // not reported yet: it passes check() for any size.
  // preempt/qos needs `directory`, and a new Scheduler whenever a QOS changes.
  explicit Scheduler(std::shared_ptr<const ClusterConfig> config, const accounting::Directory* directory = nullptr);
  ~Scheduler();

  // Whether the partition's nodes could ever hold the request, were they idle and up. The errors are Slurm's:
  // InvalidFeature, InvalidNodeName, InvalidGres, NodeConfigUnavailable with its detail line, and the like.
  Result<> check(const Choice& choice);

  void set_usable(NodeIndex node, bool usable);
  // Jobs get nodes of depth 0 first, which are up; then those that are on their way up; then those that are off.
  void set_sleep_depth(NodeIndex node, std::uint8_t depth);
  // Takes the place of the configuration's tree of that name. It has the same nodes, in other switches.
  void rearrange(std::shared_ptr<const Topology> topology);
  NodeLoad load(NodeIndex node) const;
  // `license` is into the configuration's, and `layer` into that one's.
  std::uint64_t licenses_used(std::uint32_t license, std::uint32_t layer) const;
  // Replaces them all. The core calls it again when a period begins or ends. A choice names at most one of them.
  void set_reservations(std::span<const Reservation> reservations);

  // Adds or replaces.
  void enqueue(const Candidate& candidate);
  void set_copies(JobKey key, std::uint32_t copies);
  // Does nothing if it is not queued.
  void dequeue(JobKey key);
  // Gives associations new points, which must be whole. It costs their number, and not that of their jobs.
  void set_shares(std::span<const std::pair<AssociationId, double>> points);

  // A job holds its allocation until release(). Called again, it takes the job's new end, state or nodes. A suspended
  // job keeps its memory and gives up its CPUs, so two jobs may hold a CPU after a resume. Unknown nodes are ignored.
  void occupy(const JobRecord& job);
  // For a job whose claims stay as they are, but which is now ending or has been preempted.
  void note_change(const JobRecord& job);
  void release(JobKey key);

  // To be asked before each next_start(). After Suspend or Resume the core must occupy() the job before it asks again.
  std::optional<Intervention> next_intervention(Instant now);
  void allow_preemption(bool allowed);
  // When the two should be asked again, if nothing happens before; kForever if never.
  Instant next_wake_time() const;

  // The next job to start, if there is one. The core must occupy() it, and dequeue it or lower its copies, before it
  // asks again. With nothing changed since the last empty answer, it returns at once.
  std::optional<Start> next_start(Instant now);
  // Whether next_start() stopped early to keep its work bounded, and should be called again soon.
  bool has_work() const;
  // Counts the nodes ever looked at.
  std::uint64_t work() const;
  Effort effort() const;

  // For a queued candidate. Cheap enough to ask for every job of a listing.
  Waiting waiting(JobKey key, Instant now);
  // When and where a job that is not queued would start: --test-only.
  std::optional<Start> estimate(const Candidate& candidate, Instant now);
  // The nodes of the partition that could take a part of the request, were they idle.
  std::uint32_t count_suitable(const Choice& choice);
  // Of `choice`, at the place that the candidate `key` has in its partition; if it has none, ahead of all.
  Standing standing(const Choice& choice, JobKey key, UserId user, Instant now);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sluice::scheduler
