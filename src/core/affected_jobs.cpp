// Which jobs each change of a plan touches.
#include "core/transition.h"
#include "versions/declared_accounts.h"
#include "wire/packed_job.h"

namespace sluice::core {
namespace {

constexpr std::size_t kMaxJobsNamed = 20;
// A plan must not stall the controller.
constexpr std::size_t kMaxJobsSearched = 50'000;

class Tally {
 public:
  Tally(const State& state, std::vector<PlannedChange>& changes) : state_(state) {
    for (auto& change : changes) {
      if (change.verb == PlannedChange::Verb::Add) continue;
      if (change.kind == "node") {
        for (const auto node : resolve_nodes(state.site, change.nodes).value_or(std::vector<NodeIndex>())) {
          for (const auto key : state.nodes[node].jobs) on_nodes_[key].insert(&change);
        }
      } else if (change.kind != "setting" && change.kind != "file" && change.kind != "script") {
        by_name_[{change.kind, change.name}] = &change;
      }
    }
  }

  bool wants(JobKey key) const { return !by_name_.empty() || on_nodes_.contains(key); }

  void count(const JobRecord& job) {
    auto touched = on_nodes_.contains(job.key) ? on_nodes_.at(job.key) : std::set<PlannedChange*>();
    const auto add = [&](std::string_view kind, std::string_view names) {
      for (const auto name : split(names)) {
        if (const auto found = by_name_.find({kind, name}); found != by_name_.end()) touched.insert(found->second);
      }
    };
    add("partition", holds_nodes(job) ? job.allocation.partition : job.spec->partitions);
    add("reservation", holds_nodes(job) ? job.allocation.reservation : job.spec->resources.reservation);
    const auto& directory = state_.directory;
    if (const auto* qos = directory.qos(job.qos)) add("QOS", qos->name);
    for (const auto* at = directory.association(job.association); at != nullptr; at = directory.parent(*at))
      add("association", versions::name_of(*at));
    for (auto* change : touched) {
      if (++change->job_count <= kMaxJobsNamed) change->jobs.push_back(display_id(job));
    }
  }

 private:
  const State& state_;
  std::map<JobKey, std::set<PlannedChange*>> on_nodes_;
  std::map<std::pair<std::string_view, std::string_view>, PlannedChange*> by_name_;
};

}  // namespace

void name_affected_jobs(State& state, Transition& transition) {
  if (transition.changes.empty()) return;
  Tally tally(state, transition.changes);
  std::size_t searched = 0;
  for (const auto& [key, job] : state.jobs.all()) {
    if (job.summary.finished || !tally.wants(key)) continue;
    transition.has_more_jobs = ++searched > kMaxJobsSearched;
    if (transition.has_more_jobs) return;
    tally.count(*wire::unpack(job));
  }
}

}  // namespace sluice::core
