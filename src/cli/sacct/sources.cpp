#include "cli/sacct/sources.h"

#include <algorithm>

#include "cli/command.h"
#include "cli/query/clusters.h"

namespace sluice::cli::sacct {
namespace {

Result<Clusters> read_clusters(const Arguments& arguments, const JobFilter& filter) {
  if (!arguments.has("allclusters")) {
    return clusters_in_view(
        arguments, std::ranges::any_of(filter.jobs, [](const JobRef& ref) { return origin_index(ref.id) != 0; }));
  }
  const auto list = list_clusters();
  return list ? Result<Clusters>(list->clusters) : fail(list.error());
}

}  // namespace

Result<int> from_each_cluster(const Arguments& arguments, const documents::HistorySelection& selection,
                              const std::function<Result<int>(Client&, const documents::HistorySelection&)>& list) {
  const auto clusters = read_clusters(arguments, selection.query().filter);
  if (!clusters) return fail(clusters.error());
  return on_each_cluster(*clusters, [&] {
    const auto& cluster = *std::ranges::find(*clusters, working_cluster(), &wire::ClusterView::name);
    const bool from_copy = !cluster.is_up && cluster.has_sent_records;
    auto client = from_copy ? Client::of("") : client_for(cluster);
    auto own = selection;
    if (from_copy) {
      print_notice(format("warning: cluster {} does not answer; these are the records that it has sent", cluster.name));
      own.ask_for_records_of(cluster.name);
    }
    return list(client, own);
  });
}

}  // namespace sluice::cli::sacct
