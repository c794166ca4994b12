// The checkers. They see what users were told, what was committed and what really ran, and no daemon's memory.
//
//   kept       No acknowledged job is lost, nor the result of one that ran.
//   once       No attempt starts twice or before it is durable, and a retried request takes effect once.
//   room       No CPU, memory or license is given out twice, in the store or on a node.
//   usage      Each attempt enters history once, and the balances are the sum of the attempts.
//   stages     A job's processes come after its Prolog and before its Epilog.
//   ends       All work ends once faults stop. Cluster::run() checks this.
//   repeats    A seed does the same each time. main.cpp checks this.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/batch.h"
#include "wire/requests.h"
#include "wire/supervisor.h"
#include "world.h"

namespace sluice::proof {

class Judge {
 public:
  // `parts` counts an array's tasks or a heterogeneous job's components.
  void answered(const std::string& name, std::uint32_t parts, const Result<wire::Reply>& reply);
  void committed(const Batch& batch);
  void started(const Machine& node, const wire::PlaceKey& key, const JobRecord& job);
  // Without a status, its supervisor died.
  void ended(const Machine& node, const wire::PlaceKey& key, std::optional<ExitStatus> exit);
  void notified(const Machine& node, const wire::PlaceKey& key, const std::string& message);
  void program_began(const Machine& machine, const std::string& name, Nanos end, bool succeeds);
  // Its supervisors' results may have gone, with a supervisor or the whole host.
  void lost_work_on(const Machine& node);
  void clock_was_set(Nanos step) { clock_steps_ += std::abs(step) / kSecond + 1; }
  // To the cluster, a leader with another clock is a step too.
  void leader_has_clock(Nanos offset) {
    if (const Nanos step = offset - std::exchange(leader_offset_, offset); step != 0) clock_was_set(step);
  }
  void check_the_end() const;

  const std::vector<JobId>& acknowledged() const { return acknowledged_; }
  bool has_running_work() const { return !running_.empty(); }

 private:
  struct Answer {
    std::optional<JobId> id;  // Unset: it was refused.
    std::uint32_t parts = 0;
  };
  struct Script {
    const Machine* node = nullptr;
    std::optional<ExitStatus> exit;
    bool may_be_lost = false;
  };
  struct Running {
    const Machine* node;
    wire::PlaceKey key;
    IndexSet cpus;
  };

  void check_room() const;
  void check_result(const JobRecord& job) const;
  void check_submissions() const;
  void check_usage() const;

  std::map<std::string, Answer> answers_;
  std::vector<JobId> acknowledged_;
  std::map<std::string, JobId> committed_ids_;  // By name.
  std::set<AttemptId> durable_;
  std::set<AttemptId> suspended_;  // At any time. It may have been resumed on CPUs that another job had by then.
  std::set<AttemptId> archived_;
  std::set<std::tuple<const Machine*, AttemptId, bool>> started_;  // The script, or the job's one step.
  std::map<AttemptId, Script> scripts_;
  std::vector<Running> running_;
  std::set<std::tuple<const Process*, AttemptId, std::string>> notices_;
  std::map<std::pair<const Machine*, std::string>, Nanos> programs_;  // When each first succeeds.
  Seconds clock_steps_ = 0;
  Nanos leader_offset_ = 0;
};

}  // namespace sluice::proof
