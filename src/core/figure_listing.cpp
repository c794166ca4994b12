#include "core/figure_listing.h"

#include <algorithm>

#include "core/activity.h"
#include "core/mcs.h"
#include "core/node_figures.h"

namespace sluice::core {
namespace {

using Jobs = wire::FigureQuery::Jobs;

constexpr std::size_t kCohortsPerPage = 1024;
constexpr std::size_t kNodesPerPage = 1024;
// Looking at a busy node costs a look at each of its jobs.
constexpr std::size_t kJobsOfNodesPerPage = 8192;

}  // namespace

FigureListing::FigureListing(const State& state, Sight sight, const wire::FigureQuery& query)
    : sight_(std::move(sight)), query_(query), config_(state.config) {}

Result<bool> FigureListing::next_page(State& state, wire::Figures& page) {
  if (query_.nodes && state.config != config_) return fail(ErrorCode::Unreachable);
  if (std::exchange(first_, false)) add_partitions(page);
  if (query_.jobs != Jobs::None && add_jobs(state.activity->census, page)) return true;
  query_.jobs = Jobs::None;
  return query_.nodes && add_nodes(state, page);
}

void FigureListing::add_partitions(wire::Figures& page) const {
  if (sight_.hidden().partitions) return;
  page.partitions.reserve(config_->partitions.size());
  for (const auto& partition : config_->partitions) {
    page.partitions.push_back(
        {partition.name, partition.state, query_.nodes ? partition.nodes : std::vector<NodeIndex>{}});
  }
}

bool FigureListing::add_jobs(const Census& census, wire::Figures& page) {
  const auto shown = [&](const std::string& partitions) { return sight_.hidden().partitions ? "" : partitions; };
  if (query_.jobs == Jobs::ByPartition && !sight_.hidden().jobs && census.partitions().size() <= kCohortsPerPage &&
      !last_cohort_) {
    for (const auto& [names, count] : census.partitions()) page.jobs.push_back({shown(names), "", "", count.sums});
    return false;
  }
  const auto& cohorts = census.cohorts();
  auto it = last_cohort_ ? cohorts.upper_bound(*last_cohort_) : cohorts.begin();
  for (std::size_t seen = 0; it != cohorts.end() && seen < kCohortsPerPage; ++it, ++seen) {
    last_cohort_ = it->first;
    const auto cohort = Census::names_of(it->first);
    if (it->second.records == 0 || !sight_.sees_job(cohort.uid, cohort.account, cohort.mcs_label)) continue;
    page.jobs.push_back({shown(cohort.partitions), cohort.user, cohort.account, it->second.sums()});
  }
  return it != cohorts.end();
}

bool FigureListing::add_nodes(State& state, wire::Figures& page) {
  std::size_t jobs = 0;
  for (std::size_t seen = 0; next_node_ < config_->nodes.size(); ++next_node_, ++seen) {
    if (seen == kNodesPerPage || jobs >= kJobsOfNodesPerPage) return true;
    const Node& node = state.nodes[next_node_];
    jobs += node.jobs.size();
    if (sight_.hidden().nodes && !sight_.sees_node(label_of(state, node))) continue;
    page.nodes.push_back(figures_of(state, node));
  }
  return false;
}

Result<Actor> metrics_reader(const ClusterConfig& config, Actor actor) {
  const auto& readers = config.metrics.readers;
  if (!readers.empty() && !actor.is_superuser() && std::ranges::count(readers, actor.identity.user) == 0) {
    return fail(ErrorCode::AccessDenied, "MetricsAuthUsers does not name this user");
  }
  if (!readers.empty() || config.metrics.ignore_private_data) actor.is_operator = true;
  return actor;
}

}  // namespace sluice::core
