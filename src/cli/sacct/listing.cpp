#include "cli/sacct/listing.h"

#include "cli/query/common.h"
#include "documents/account_listing.h"

namespace sluice::cli::sacct {

using documents::HistoryRequest;

Result<> check_names(Client& client, const JobFilter& filter) {
  if (const auto stranger = unknown_user(filter.users)) return fail(format("Invalid user id: {}", *stranger));
  if (filter.qos.empty()) return {};
  const auto known = documents::fetch_accounts(client, {.entity = Entity::Qos});
  SLUICE_TRY(known);
  for (const auto& name : filter.qos) {
    if (known->directory.id_of(Qos{.name = to_lower(name)}) == 0)
      return fail(format("Unknown qos '{}'", printable(name)));
  }
  return {};
}

Result<documents::HistorySelection> read_selection(const Arguments& arguments, HistoryRequest::Reach reach) {
  if (!arguments.operands.empty())
    return fail(format("Unknown arguments: {}", printable(join(arguments.operands, " "))));
  const auto all = [&](std::string_view flag) { return arguments.all_values(flag); };
  const auto last = [&](std::string_view flag) {
    return arguments.has(flag) ? HistoryRequest::Text(arguments.value(flag)) : std::nullopt;
  };
  auto nodes = arguments.has("nodelist") ? read_node_filter(arguments.value("nodelist")) : std::vector<std::string>();
  SLUICE_TRY(nodes);
  const bool completed = arguments.has("completion");
  const bool all_users = arguments.prefers("allusers", "user");
  return documents::HistorySelection::read({.reach = reach,
                                            .jobs = all("jobs"),
                                            .users = all_users ? "" : all("user"),
                                            .groups = all("group"),
                                            .names = all("name"),
                                            .partitions = all("partition"),
                                            .accounts = all("accounts"),
                                            .qos = all("qos"),
                                            .wckeys = all("wckeys"),
                                            .states = all("state"),
                                            .constraints = all("constraints"),
                                            .reasons = all("reason"),
                                            .flags = all("flags"),
                                            .associations = all("associations"),
                                            .start = last("starttime"),
                                            .end = last("endtime"),
                                            .cpus = last("ncpus"),
                                            .node_count = last("nnodes"),
                                            .least_time_limit = last("timelimit-min"),
                                            .most_time_limit = last("timelimit-max"),
                                            .whole_hetjob = last("whole-hetjob"),
                                            .nodes = std::move(*nodes),
                                            .all_users = all_users,
                                            .duplicates = arguments.has("duplicates") || completed,
                                            .with_steps = !arguments.has("allocations") && !completed,
                                            .each_task = arguments.has("array"),
                                            .truncates = arguments.has("truncate")});
}

Result<> list_rows(Client& client, const documents::HistorySelection& selection, render::Context& context,
                   const std::function<void(const render::AccountingRow&)>& visit) {
  const auto clip = selection.clip();
  const auto show = [&](const render::JobRow& job, std::span<const StepRecord> steps) -> Result<> {
    if (selection.shows_job(job.job)) visit({job, steps, nullptr, clip});
    for (const auto& step : steps) {
      if (selection.shows_step(job.job, step)) visit({job, steps, &step, clip});
    }
    return output_has_failed() ? fail("the output cannot be written") : Result<>();
  };
  const auto listed = documents::list_history(client, selection, context, show);
  if (output_has_failed()) return {};  // That is reported when the command ends.
  SLUICE_TRY(listed);
  return listed->found ? Result<>() : check_names(client, selection.query().filter);
}

}  // namespace sluice::cli::sacct
