#include "cli/query/json.h"

#include <grp.h>
#include <pwd.h>

#include <set>

#include "base/hostlist.h"
#include "cli/command.h"
#include "cli/query/common.h"
#include "render/job_json.h"

namespace sluice::cli {
namespace {

// For more nodes than this, all are asked for.
constexpr std::size_t kMaxNodesNamed = 1000;

Result<render::JsonSite> site_of(Client& client, std::span<const JobView> jobs, render::JsonVersion version) {
  render::JsonSite site{version};
  std::set<std::string> used;
  for (const auto& view : jobs) {
    for (const auto& share : view.job->allocation.shares) used.insert(share.node);
    if (used.size() > kMaxNodesNamed) break;
  }
  if (used.empty()) return site;
  const std::vector<std::string> names(used.begin(), used.end());
  auto page =
      client.list_nodes({.nodes = names.size() > kMaxNodesNamed ? "" : fold_hostlist(names), .with_hidden = true});
  SLUICE_TRY(page);
  for (const auto& node : page->nodes) {
    site.layouts[node.config.name] = {node.config.sockets, node.config.cores_per_socket, node.config.threads_per_core};
  }
  auto config = client.ask<wire::ConfigText>(wire::ShowConfig{});
  SLUICE_TRY(config);
  for (const auto& [key, value] : config->settings) {
    if (key == "SelectTypeParameters" && value != "(null)") site.select_parameters = value;
  }
  return site;
}

}  // namespace

Result<render::JsonOrigin> json_origin(Client& client, const Arguments& arguments) {
  auto version = render::parse_json_version(arguments.value("json"));
  SLUICE_TRY(version);
  auto pong = client.ask<wire::Pong>(wire::Ping{});
  SLUICE_TRY(pong);
  const auto* user = ::getpwuid(pong->caller.uid);
  const auto* group = ::getgrgid(pong->caller.gid);
  return render::JsonOrigin{*version, user == nullptr ? "" : user->pw_name, group == nullptr ? "" : group->gr_name,
                            arguments.command_line, std::move(pong->cluster_name)};
}

Result<> print_jobs_json(Client& client, std::span<const JobView> jobs, const render::JsonOrigin& origin) {
  auto site = site_of(client, jobs, origin.version);
  SLUICE_TRY(site);
  auto context = make_context();
  context.cluster = origin.cluster;
  context.max_task_list = 0;
  print(R"({"jobs":[)");
  for (const auto& view : jobs) {
    print(&view == jobs.data() ? "\n" : ",\n");
    print(render::job_json({view, context}, *site));
  }
  // The plan is repaired as events come, so it is as new as the listing.
  print(format("\n],\"last_backfill\":{0},\"last_update\":{0},{1}}}\n", render::json_number(context.now),
               render::json_closing_members(origin)));
  return {};
}

}  // namespace sluice::cli
