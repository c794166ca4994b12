#include "cli/query/clusters.h"

#include <algorithm>

#include "base/text.h"
#include "cli/command.h"
#include "cli/query/common.h"
#include "wire/codec.h"

namespace sluice::cli {
namespace {

int status_of(const Result<int>& outcome) {
  if (!outcome) print_error(describe(outcome.error()));
  return outcome.value_or(1);
}

}  // namespace

Result<wire::Reply> ask_clusters(Client& client, const wire::ClusterQuestion& question) {
  return client.exchange(wire::AskClusters{wire::encode(question)});
}

Result<wire::ClusterList> list_clusters() {
  auto client = Client::of("");
  return list_clusters(client);
}

Result<wire::ClusterList> list_clusters(Client& client) {
  const auto answer = Client::as<wire::ClustersAnswer>(ask_clusters(client, wire::ListClusters{}));
  auto list = answer ? wire::decode<wire::ClusterList>(answer->answer) : fail(answer.error());
  if (list && list->clusters.empty()) return fail(ErrorCode::Malformed);
  return list;
}

Result<Clusters> clusters_named(const wire::ClusterList& list, std::string_view wanted) {
  Clusters named;
  for (const auto name : split(wanted, ", ")) {
    const bool is_all = iequals(name, "all") || name == "-1";
    bool is_known = is_all;
    for (const auto& cluster : list.clusters) {
      if (is_all ? cluster.relation == wire::Relation::Unlinked : !iequals(name, cluster.name)) continue;
      is_known = true;
      if (std::ranges::count(named, cluster.name, &wire::ClusterView::name) == 0) named.push_back(cluster);
    }
    if (!is_known) return fail(format("No cluster '{}' known by database.", printable(name)));
  }
  if (named.empty()) named.push_back(list.clusters.front());
  return named;
}

Clusters federation_in(const wire::ClusterList& list) {
  auto members = list.clusters;
  std::erase_if(members,
                [](const auto& one) { return one.federation_index == 0 && one.relation != wire::Relation::Self; });
  return members;
}

Client client_for(const wire::ClusterView& cluster) {
  return Client::of(cluster.relation == wire::Relation::Self ? "" : cluster.name);
}

wire::FederationView federation_view(const Arguments& arguments) {
  using enum wire::FederationView;
  if (arguments.has("local") || arguments.has("clusters")) return Local;
  return arguments.has("sibling") ? Siblings : arguments.has("federation") ? Merged : Usual;
}

Result<Clusters> clusters_in_view(const Arguments& arguments, bool by_default) {
  const auto list = list_clusters();
  if (!list) return fail(list.error());
  const auto view = federation_view(arguments);
  const bool is_local = view == wire::FederationView::Local ||
                        (view == wire::FederationView::Usual && !by_default && !list->federated_view);
  return is_local ? clusters_named(*list, arguments.value("clusters")) : federation_in(*list);
}

void warn_of_silent_siblings(const Arguments& arguments) {
  if (federation_view(arguments) < wire::FederationView::Merged) return;
  for (const auto& cluster : clusters_in_view(arguments).value_or(Clusters())) {
    if (!cluster.is_up) print_notice(format("warning: cluster {} does not answer", cluster.name));
  }
}

Result<int> on_each_cluster(const Clusters& clusters, const std::function<Result<int>()>& run) {
  int status = 0;
  for (const auto& cluster : clusters) {
    working_cluster() = cluster.name;
    status = std::max(status, status_of(run()));
  }
  working_cluster().clear();
  return status;
}

Result<int> list_each_cluster(const Arguments& arguments, const std::function<Result<int>()>& run) {
  if (!arguments.has("clusters")) return run();
  const auto clusters = clusters_in_view(arguments);
  if (!clusters) return fail(clusters.error());
  const bool is_data = arguments.has("json") || arguments.has("yaml");
  bool is_first = true;
  return on_each_cluster(*clusters, [&] {
    if (!std::exchange(is_first, false) && !arguments.has("noheader") && !is_data) print("\n");
    return run();
  });
}

Result<int> repeat_on_clusters(const Arguments& arguments, const std::function<Result<int>()>& run) {
  return repeat_listing(arguments, [&] { return status_of(list_each_cluster(arguments, run)); });
}

}  // namespace sluice::cli
