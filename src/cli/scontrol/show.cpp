// scontrol show, for the controller's records.
#include <pwd.h>

#include <algorithm>
#include <set>

#include "base/hostlist.h"
#include "base/process.h"
#include "base/time.h"
#include "cli/command.h"
#include "cli/query/common.h"
#include "cli/scontrol/shell.h"
#include "documents/jobs.h"
#include "render/node_fields.h"

namespace sluice::cli::scontrol {
namespace {

int show_jobs(Shell& shell, Words words) {
  const auto refs = parse_job_refs(join(words));
  if (!refs) return shell.complain("scontrol_print_job error", {ErrorCode::InvalidJobId});
  const wire::ListJobs request{
      .filter = {.jobs = whole_jobs(*refs)}, .with_hidden = shell.with_hidden, .view = shell.view};
  std::optional<render::Context> context;
  auto listed = documents::for_each_job(shell.client, {request}, [&](const JobView& view, const wire::JobPage&) {
    // A job that started while the pages came must not seem to start in the future.
    if (!context || view.job->start_time > context->now) context = make_context();
    print(render::job_details({view, *context}, shell.style));
    return true;
  });
  if (listed && !context && refs->size() == 1 && !refs->front().tasks.empty()) return shell.not_found("Job", words[0]);
  if (listed && !context && !refs->empty()) listed = fail(ErrorCode::InvalidJobId);
  if (!listed) return shell.complain("slurm_load_jobs error", listed.error());
  return context ? 0 : say_none(shell, "jobs");
}

int show_steps(Shell& shell, Words words) {
  constexpr std::string_view kFailure = "slurm_get_job_steps error";
  const auto refs = parse_job_refs(join(words));
  if (!refs) return shell.complain(kFailure, {ErrorCode::InvalidJobId});
  auto page = shell.client.list_jobs(wire::ListJobs{
      .filter = {.jobs = whole_jobs(*refs)}, .with_hidden = shell.with_hidden, .with_steps = true, .view = shell.view});
  if (!page) return shell.complain(kFailure, page.error());
  render::sort_steps(page->steps);
  const auto context = make_context();
  bool any = false;
  for (const auto& view : page->jobs) {
    for (const auto& step : render::steps_of(*view.job, page->steps)) {
      if (!render::names_step(*refs, *view.job, step)) continue;
      print(render::step_details({{view, context}, step}, shell.style));
      any = true;
    }
  }
  if (any) return 0;
  return words.empty() ? say_none(shell, "job steps") : shell.not_found("Job step", words[0]);
}

std::string owner_name(const NodeView& node) {
  const auto* user = node.exclusive_owner ? ::getpwuid(*node.exclusive_owner) : nullptr;
  return user == nullptr ? "nobody" : user->pw_name;
}

int show_nodes(Shell& shell, Words words) {
  const auto list = join(words);
  const auto names = expand_hostlist(list);
  if (!names) return shell.complain("scontrol: error", names.error());
  const auto page = shell.client.list_nodes({.nodes = list, .with_hidden = shell.with_hidden, .needs_states = true});
  if (!page) return shell.complain("slurm_load_node error", page.error());
  const auto memberships = render::partitions_of_nodes(page->partitions, page->nodes);
  std::set<std::string_view> shown;
  for (std::size_t at = 0; at < page->nodes.size(); ++at) {
    const auto& node = page->nodes[at];
    if (node.record.future && !shell.with_future && list.empty()) continue;
    std::vector<std::string> partitions;
    for (const auto position : memberships[at]) partitions.push_back(page->partitions[position].name);
    print(render::node_details(node, join(partitions), owner_name(node), shell.style));
    shown.insert(node.config.name);
  }
  if (list.empty()) return shown.empty() ? say_none(shell, "nodes") : 0;
  int status = 0;
  // One word that found nodes under other names is a node set.
  if (names->size() == 1 && !shown.empty()) return status;
  for (const auto& name : *names) {
    if (!shown.contains(name)) status = shell.not_found("Node", name);
  }
  return status;
}

int show_partitions(Shell& shell, Words words) {
  const auto page =
      shell.client.list_nodes({.with_hidden = shell.with_hidden, .partitions_only = true, .needs_partitions = true});
  if (!page) return shell.complain("slurm_load_partitions error", page.error());
  bool any = false;
  for (const auto& partition : page->partitions) {
    if (!words.empty() && partition.name != words[0]) continue;
    print(render::partition_details(partition, page->cluster_memory, shell.style));
    any = true;
  }
  if (any) return 0;
  return words.empty() ? say_none(shell, "partitions") : shell.not_found("Partition", words[0]);
}

// A controller of an earlier release lists none.
std::string controller_lines(const Shell& shell, const std::string& host, std::vector<wire::ControllerStatus> all) {
  if (all.empty()) all = {{host, true, true}};
  std::string lines;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const auto role = index == 0 ? "primary" : all.size() == 2 ? "backup" : format("backup{}", index);
    lines += format("Slurmctld({}) at {} is {}{}\n", role, all[index].host, all[index].is_up ? "UP" : "DOWN",
                    shell.style.more && all[index].leads ? " and in control" : "");
  }
  return lines;
}

int show_config(Shell& shell, Words /*words*/) {
  const auto config = shell.client.ask<wire::ConfigText>(wire::ShowConfig{});
  if (!config) return shell.complain("slurm_load_ctl_conf error", config.error());
  print(format("Configuration data as of {}\n", format_instant(wall_clock())));
  for (const auto& [key, value] : config->settings) print(format("{:23} = {}\n", key, printable(value)));
  print("\n" + controller_lines(shell, config->controller_host, config->controllers));
  return 0;
}

// As Slurm answers where the feature is not configured.
constexpr Action kEntities[] = {
    {{"aliases", 1}, show_aliases, 0, 1, "[HOST]", "the nodes that a host has"},
    {{"assoc_mgr", 2}, show_limits, 0, 4, "[KEY=LIST...]", "limits, and what counts against them"},
    {{"bbstat", 2}, show_buffer_status, 0, kAnyNumber, "[WORD...]", "what burst_buffer.lua says of itself"},
    {{"burstbuffer", 2}, show_buffers, 0, 1, "", "pools, and the jobs that have space in them"},
    {{"config", 1}, show_config, 0, 1, "", "every configuration key"},
    {{"daemons", 1}, show_daemons, 0, 0, "", "the daemons that this host should run"},
    {{"dwstat", 2}, show_buffer_status, 0, kAnyNumber},
    {{"federation", 1}, show_federation, 0, 0, "", "the clusters of the federation"},
    {{"hostnames", 5}, show_host_names, 0, 1, "[LIST]", "a host list as one name to a line"},
    {{"hostlist", 5}, show_host_list, 1, 1, "NAMES | FILE", "names as a host list"},
    {{"hostlistsorted", 9}, show_sorted_host_list, 1, 1, "NAMES | FILE", "the same, sorted"},
    {{"jobs", 1}, show_jobs, 0, 1, "[JOBS]", "jobs' records"},
    {{"jobid", 1}, show_jobs, 0, 1},
    {{"licenses", 1}, show_licenses, 0, 1, "[NAME]", "licenses, and how many are in use"},
    {{"nodes", 1}, show_nodes, 0, 1, "[LIST]", "nodes' records"},
    {{"nodename", 1}, show_nodes, 0, 1},
    {{"partitions", 1}, show_partitions, 0, 1, "[NAME]", "partitions' records"},
    {{"partitionname", 1}, show_partitions, 0, 1},
    {{"reservations", 1}, show_reservations, 0, 1, "[NAME]", "reservations' records"},
    {{"reservationname", 1}, show_reservations, 0, 1},
    {{"resources", 4}},
    {{"slurmd", 2}, show_node_daemon, 0, 1, "[NODE]", "what this host's node daemon found, and its steps"},
    {{"steps", 2}, show_steps, 0, 1, "[JOB[.STEP]]", "running steps' records"},
    {{"stepid", 2}, show_steps, 0, 1},
    {{"topology", 1}, show_topology, 0, 3, "[NAME] [unit=NAME] [node=NAME]", "switches or blocks"},
    {{"topoconf", 5}},
};

}  // namespace

std::span<const Action> entities() { return kEntities; }

int say_none(const Shell& shell, std::string_view what) {
  if (!shell.quiet) print(format("No {} in the system\n", what));
  return 0;
}

int show(Shell& shell, Words words) {
  const auto [name, value] = split_once(words[0], '=');
  const auto* entity = find_action(kEntities, name);
  if (entity == nullptr) return shell.complain(format("invalid entity:{} for keyword:show", name));
  std::vector<std::string> rest(words.begin() + 1, words.end());
  if (value) rest.emplace(rest.begin(), *value);
  return perform(shell, *entity, "show", rest);
}

int show_completing(Shell& shell, Words /*words*/) {
  const auto page = shell.client.list_jobs(wire::ListJobs{
      .filter = {.states = {JobState::Completing}}, .with_hidden = shell.with_hidden, .view = shell.view});
  if (!page) return shell.complain("slurm_load_jobs error", page.error());
  const auto context = make_context();
  for (const auto& view : page->jobs) {
    const render::JobRow row(view, context);
    print(format("JobId={} EndTime={} CompletingTime={} Nodes(COMPLETING)={}\n", row.job.id,
                 format_instant(row.job.end_time),
                 format_duration_padded(std::max<Seconds>(context.now - row.job.end_time, 0)), row.node_list()));
  }
  return 0;
}

int ping(Shell& shell, Words /*words*/) {
  const auto pong = shell.client.ping();
  if (!pong) {
    print(controller_lines(shell, "", {{short_host_name()}}));
    return 1;
  }
  print(controller_lines(shell, pong->controller_host, pong->controllers));
  return 0;
}

}  // namespace sluice::cli::scontrol
