// Keeps this node's jobs to what they hold, and leaves none of their processes behind. docs/confinement.md has the
// rules.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "confine/roots.h"
#include "node/job_groups.h"
#include "node/job_namespaces.h"
#include "node/journal.h"
#include "node/stage.h"

namespace sluice::node {

// Null if the journal has no such job.
JobPtr noted_job(const Journal& journal, AttemptId attempt);

class Confinement {
 public:
  explicit Confinement(Services& services);
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement();

  // Fills in what `context` says of confinement. It must have the rest.
  void configure(const wire::Welcome& welcome, const Hardware& found, wire::NodeContext& context);
  // Drains the node if it lacks what the site demands.
  void report_lack();
  void tidy();

  // These go before all other stages,
  void add_first_stages(std::vector<std::unique_ptr<Stage>>& stages);
  // and this after them, so that no process of the job is left when its Epilog runs.
  void add_last_stage(std::vector<std::unique_ptr<Stage>>& stages);

  // Moves a process into the job's extern step, with which it is killed. Gives the files of the namespaces that it is
  // to enter, in order.
  Result<std::vector<std::string>> adopt(const Job& job, pid_t pid);
  // For SiteProgram::cgroups. None if the job has no cgroup.
  std::vector<std::string> extern_files(const Job& job);

 private:
  class GroupStage;
  class NamespaceStage;
  class LeftoverStage;

  void choose_limits(const wire::Welcome& welcome, const Hardware& found);
  Result<> make_roots();
  Result<> make_usable_roots();
  void keep_daemon_apart(const NodeConfig& node) const;
  Result<> make_groups(const Job& job);
  // `on_end` hears whether all have gone.
  void kill_all(const JobPtr& job, std::function<void(bool)> on_end, Milliseconds since = now_ms());
  void give_up_on(const JobRecord& job, StepId step);

  Services& services_;
  NodeConfinement rules_;
  std::vector<std::uint32_t> os_cpus_;
  confine::RootsClaim claim_;
  std::uint64_t spawner_generation_ = 0;
  std::string lack_;
  JobGroups groups_;
  JobNamespaces namespaces_;
  std::set<AttemptId> with_guests_;  // Jobs that may have processes which no supervisor knows.
  std::set<AttemptId> given_up_;
  std::map<AttemptId, net::Handle> kill_rounds_;
};

}  // namespace sluice::node
