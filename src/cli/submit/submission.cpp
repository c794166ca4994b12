#include "cli/submit/submission.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "base/hostlist.h"
#include "base/process.h"
#include "base/time.h"
#include "cli/command.h"
#include "cli/query/clusters.h"
#include "cli/query/common.h"
#include "cli/submit/site_plugins.h"
#include "model/limits.h"

namespace sluice::cli {
namespace {

std::unexpected<int> report_error(std::string message, int status = 1) { return report({std::move(message), status}); }

// Splits at blanks, and at commas outside brackets.
std::vector<std::string_view> host_entries(std::string_view line) {
  std::vector<std::string_view> entries;
  std::size_t start = 0;
  bool in_brackets = false;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    const char next = at < line.size() ? line[at] : ' ';
    if (next == '[' || next == ']') in_brackets = next == '[';
    if (next != ' ' && next != '\t' && (next != ',' || in_brackets)) continue;
    if (at > start) entries.push_back(line.substr(start, at - start));
    start = at + 1;
  }
  return entries;
}

// "#" starts a comment, and "HOSTS*3" repeats each of those hosts.
Result<std::string> read_hosts(std::string_view text, std::string_view source) {
  std::vector<std::string> hosts;
  for (const auto line : split(text, "\r\n")) {
    for (const auto entry : host_entries(split_once(line, '#').before)) {
      const auto [list, count] = split_once(entry, '*');
      const auto names = expand_hostlist(list);
      const auto times = parse_number<std::uint32_t>(count.value_or("1"));
      if (!names || !times) return fail(format("{}: invalid host list: {}", source, printable(entry)));
      if (hosts.size() + *times * names->size() > kMaxHostsInList) {
        return fail(format("{} names more than {} hosts", source, kMaxHostsInList));
      }
      for (const auto& name : *names) hosts.insert(hosts.end(), *times, name);
    }
  }
  if (hosts.empty()) return fail(format("{} names no hosts", source));
  return fold_hostlist(hosts);
}

OrExit<> replace_with_file(std::string& list, const std::string& path) {
  const auto text = read_file(path);
  auto hosts = text ? read_hosts(*text, path) : fail(text.error());
  if (!hosts) return report_error(describe(hosts.error()));
  list = std::move(*hosts);
  return {};
}

OrExit<> look_up_identity(JobRequest& request) {
  auto& spec = request.spec;
  if (!request.user.empty()) {
    const auto* user = ::getpwnam(request.user.c_str());
    spec.run_as_user = user != nullptr ? user->pw_uid : parse_number<UserId>(request.user);
    if (!spec.run_as_user) return report({}, "uid");
  }
  if (!request.group.empty()) {
    const auto* group = ::getgrnam(request.group.c_str());
    spec.run_as_group = group != nullptr ? group->gr_gid : parse_number<GroupId>(request.group);
    if (!spec.run_as_group) return report({}, "gid");
  }
  return {};
}

OrExit<> note_origin(JobSpec& spec, const std::string& submit_line) {
  auto folder = current_folder();
  if (!folder) return report_error(describe(folder.error()));
  spec.submit_dir = std::move(*folder);
  spec.submit_host = full_host_name();
  spec.submit_session = ::getsid(0);
  spec.submit_line = submit_line;
  return {};
}

// Where several can start it now, the caller's own, or else the first. Says why each that refuses it does.
std::optional<wire::ClusterView> earliest_of(Clusters clusters, const std::vector<JobSpec>& components) {
  std::ranges::stable_partition(clusters, [](const auto& one) { return one.relation == wire::Relation::Self; });
  std::optional<wire::ClusterView> earliest;
  Instant earliest_start = kForever;
  std::vector<std::string> refusals;
  for (const auto& cluster : clusters) {
    const auto answer = client_for(cluster).ask<wire::Submitted>(Submit{.components = components, .test_only = true});
    if (!answer) refusals.push_back(format("cluster {}: {}", cluster.name, describe(answer.error())));
    if (!answer || (earliest && answer->expected_start >= earliest_start)) continue;
    earliest = cluster;
    earliest_start = answer->expected_start;
  }
  for (const auto& refusal : earliest ? std::vector<std::string>() : refusals) print_error(refusal);
  return earliest;
}

}  // namespace

std::string submit_line(int argc, char** argv) {
  auto line = join(std::vector<std::string>(argv, argv + argc), " ");
  // It is only a record, so its length is no reason to refuse a job.
  line.resize(std::min(line.size(), kMaxArgumentBytes));
  return line;
}

OrExit<> resolve_paths(JobRequest& request) {
  auto& resources = request.spec.resources;
  if (const auto host_file = environment_value("SLURM_HOSTFILE").value_or("");
      !host_file.empty() && resources.required_nodes.empty() && request.node_file.empty()) {
    request.node_file = host_file;
    if (resources.distribution.empty()) resources.distribution = "arbitrary";
  }
  if (!request.node_file.empty()) SLUICE_TRY(replace_with_file(resources.required_nodes, request.node_file));
  for (auto* list : {&resources.required_nodes, &resources.excluded_nodes}) {
    if (list->contains('/')) SLUICE_TRY(replace_with_file(*list, *list));
  }
  if (resources.required_nodes.contains('*')) {
    auto hosts = read_hosts(resources.required_nodes, "--nodelist");
    if (!hosts) return report_error(describe(hosts.error()));
    resources.required_nodes = std::move(*hosts);
  }
  auto& work_dir = request.spec.work_dir;
  if (work_dir.starts_with('/')) return {};
  const auto folder = current_folder();
  if (!folder) return report_error(describe(folder.error()));
  work_dir = work_dir.empty() || work_dir == "." ? *folder : resolve_path(*folder, work_dir);
  return {};
}

OrExit<> check_component_count(std::size_t count) {
  if (count <= kMaxComponents) return {};
  return report_error(format("a heterogeneous job may have at most {} components", kMaxComponents));
}

OrExit<std::vector<JobSpec>> finish_components(std::span<JobRequest> requests, const std::string& submit_line) {
  SLUICE_TRY(check_component_count(requests.size()));
  std::vector<JobSpec> specs;
  const JobRequest* previous = nullptr;
  for (auto& request : requests) {
    if (const auto inherited = previous == nullptr ? Verdict() : inherit_job_options(request, *previous); !inherited) {
      return report(inherited.error());
    }
    SLUICE_TRY(resolve_paths(request));
    const auto warnings = reconcile_job_options(request);
    if (!warnings) return report(warnings.error());
    for (const auto& warning : *warnings) {
      if (!request.quiet) print_notice(format("warning: {}", warning));
    }
    SLUICE_TRY(look_up_identity(request));
    SLUICE_TRY(note_origin(request.spec, submit_line));
    request.spec.spank_environment = control_environment();
    specs.push_back(request.spec);
    previous = &request;
  }
  return specs;
}

OrExit<> choose_cluster(Client& client, Submit& submit) {
  const auto& wanted = submit.components.back().clusters;
  if (wanted.empty()) return {};
  const auto list = list_clusters();
  const auto named = list ? clusters_named(*list, wanted) : fail(list.error());
  if (!named) return report_error(describe(named.error()));
  std::vector<std::string> names;
  names.reserve(named->size());
  for (const auto& cluster : *named) names.push_back(cluster.name);
  for (auto& spec : submit.components) spec.clusters = join(names);
  const auto chosen = named->size() == 1 ? named->front() : earliest_of(*named, submit.components);
  if (!chosen) return report_error("None of those clusters can run the job");
  client = client_for(*chosen);
  if (chosen->relation != wire::Relation::Self) working_cluster() = chosen->name;
  return {};
}

int report_refused_job(const Error& error, std::string_view lead) {
  if (error.code == ErrorCode::Other) {
    print_error(format("{}: {}", lead, describe(error)));
    return error_status();
  }
  for (const auto line : split(error.detail, "\n")) print_error(line);
  // Slurm's commands find this fault before they submit, and so say it without their own words.
  const bool alone = error.code == ErrorCode::InvalidGres;
  print_error(alone ? std::string(code_text(error.code)) : format("{}: {}", lead, code_text(error.code)));
  return error_status();
}

int run_test_only(Client& client, Submit submit) {
  submit.test_only = true;
  const auto answer = client.ask<wire::Submitted>(std::move(submit));
  if (!answer) {
    const auto& error = answer.error();
    const bool needs_detail = error.code == ErrorCode::Other || error.code == ErrorCode::TooLarge;
    // Slurm gives no detail here, but a filter's plain refusal says nothing without its words.
    if (error.code == ErrorCode::Unspecified) std::ranges::for_each(split(error.detail, "\n"), print_error);
    print_stderr(format("allocation failure: {}", needs_detail ? describe(error) : code_text(error.code)));
    return error_status();
  }
  for (const auto& warning : answer->warnings) print_notice(warning);
  const auto& allocation = answer->expected_allocation;
  print_notice(format("Job {} to start at {} using {} processors on nodes {} in partition {}", answer->id,
                      format_instant(answer->expected_start), allocated_cpus(allocation), allocation.node_list,
                      allocation.partition));
  return 0;
}

}  // namespace sluice::cli
