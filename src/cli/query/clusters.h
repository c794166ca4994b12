// Which clusters a command is for: -M, --local, --federation and --sibling.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/client.h"
#include "cli/query/arguments.h"
#include "wire/clusters.h"

namespace sluice::cli {

using Clusters = std::vector<wire::ClusterView>;

Result<wire::Reply> ask_clusters(Client& client, const wire::ClusterQuestion& question);
// As the caller's own cluster knows them.
Result<wire::ClusterList> list_clusters();
Result<wire::ClusterList> list_clusters(Client& client);
// Those that a value of -M names, each once. "all" leaves out those that are no longer linked.
Result<Clusters> clusters_named(const wire::ClusterList& list, std::string_view wanted);
// The members of its federation; outside one, just itself.
Clusters federation_in(const wire::ClusterList& list);
Client client_for(const wire::ClusterView& cluster);

wire::FederationView federation_view(const Arguments& arguments);
// Those of -M; else the federation, if the options, fed_display or `by_default` say so; else the caller's own.
Result<Clusters> clusters_in_view(const Arguments& arguments, bool by_default = false);
// For a view that the controller puts together from those that answer.
void warn_of_silent_siblings(const Arguments& arguments);

// Runs the command once for each, as the working cluster. One that fails is reported, and the rest go on.
Result<int> on_each_cluster(const Clusters& clusters, const std::function<Result<int>()>& run);
// For those of -M, with an empty line between their listings. Without -M it asks nothing, and runs it once.
Result<int> list_each_cluster(const Arguments& arguments, const std::function<Result<int>()>& run);
// The same, again and again under --iterate.
Result<int> repeat_on_clusters(const Arguments& arguments, const std::function<Result<int>()>& run);

}  // namespace sluice::cli
