// scontrol under --json and --yaml.
#include <algorithm>

#include "base/process.h"
#include "cli/query/common.h"
#include "cli/scontrol/shell.h"
#include "documents/configuration.h"
#include "documents/licenses.h"
#include "documents/nodes.h"
#include "documents/partitions.h"
#include "documents/pings.h"
#include "documents/reservations.h"
#include "documents/steps.h"

namespace sluice::cli::scontrol {
namespace {

using render::Reply;

Result<documents::JobsQuery> jobs_query(const Shell& shell, std::string_view list) {
  auto refs = parse_job_refs(list);
  if (!refs) return fail(ErrorCode::InvalidJobId);
  return documents::JobsQuery{.request = {{.jobs = std::move(*refs)}, shell.with_hidden}, .must_find = !list.empty()};
}

Result<> write_jobs(Shell& shell, std::string_view list, Reply& reply) {
  auto query = jobs_query(shell, list);
  SLUICE_TRY(query);
  query->request.filter.jobs = whole_jobs(query->request.filter.jobs);
  return documents::write_jobs(shell.client, *query, reply);
}

Result<> write_steps(Shell& shell, std::string_view list, Reply& reply) {
  auto query = jobs_query(shell, list);
  SLUICE_TRY(query);
  const auto refs = query->request.filter.jobs;
  query->request.filter.jobs = whole_jobs(refs);
  const auto is_named = [&](const JobRecord& job, const StepRecord& step) {
    return render::names_step(refs, job, step);
  };
  return documents::write_steps(shell.client, *query, is_named, reply);
}

Result<> write_nodes(Shell& shell, std::string_view list, Reply& reply) {
  return documents::write_nodes(shell.client,
                                {.names = std::string(list),
                                 .with_hidden = shell.with_hidden,
                                 .with_future = shell.with_future,
                                 .must_find = !list.empty()},
                                reply);
}

Result<> write_partitions(Shell& shell, std::string_view name, Reply& reply) {
  return documents::write_partitions(shell.client, name, shell.with_hidden, reply);
}

Result<> write_configuration(Shell& shell, std::string_view /*name*/, Reply& reply) {
  return documents::write_configuration(shell.client, reply);
}

template <auto kWrite>
Result<> write_named(Shell& shell, std::string_view name, Reply& reply) {
  return kWrite(shell.client, name, reply);
}

struct Entity {
  std::string_view keywords;
  std::string_view call;  // That Slurm names in its message.
  Result<> (*write)(Shell&, std::string_view name, Reply&);
};

constexpr Entity kDataEntities[] = {
    {"jobs,jobid", "slurm_load_jobs", write_jobs},
    {"steps,stepid", "slurm_get_job_steps", write_steps},
    {"nodes,nodename", "slurm_load_node", write_nodes},
    {"partitions,partitionname", "slurm_load_partitions", write_partitions},
    {"reservations,reservationname", "slurm_load_reservations", write_named<documents::write_reservations>},
    {"config", "slurm_load_ctl_conf", write_configuration},
    {"licenses", "slurm_load_licenses", write_named<documents::write_licenses>},
};

// These look at Shell::data themselves, or only set a mode.
constexpr std::string_view kRunAsUsual =
    "show,listjobs,listpids,liststeps,all,cluster,exit,help,hide,quiet,quit,verbose";

bool is_among(std::string_view keywords, const Action& action) {
  return std::ranges::count(split(keywords), action.keyword.name) != 0;
}

}  // namespace

int perform_as_data(Shell& shell, const Action& action, Words words) {
  if (is_among(kRunAsUsual, action)) return action.run(shell, words);
  auto reply = shell.data->reply();
  if (action.run == ping) return documents::write_pings(shell.client, short_host_name(), reply).value_or(false) ? 0 : 1;
  const auto* entity =
      std::ranges::find_if(kDataEntities, [&](const Entity& row) { return is_among(row.keywords, action); });
  if (entity == std::end(kDataEntities)) {
    return shell.complain(format("scontrol: error: {} has no --json or --yaml", action.keyword.name));
  }
  auto cluster = confirm_cluster(shell.client, Arguments(), true);
  if (cluster) reply.meta.cluster = std::move(*cluster);
  const auto written = cluster ? entity->write(shell, join(words), reply) : fail(cluster.error());
  return written ? 0 : shell.complain(format("{} error", entity->call), written.error());
}

}  // namespace sluice::cli::scontrol
