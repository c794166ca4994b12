// scontrol's questions for a node's daemon.
#include "documents/processes.h"

#include <algorithm>
#include <set>

#include "base/process.h"
#include "base/time.h"
#include "cli/command.h"
#include "cli/scontrol/shell.h"

namespace sluice::cli::scontrol {
namespace {

Result<std::vector<wire::JobProcess>> ask_node(Shell& shell, Words node, wire::ListProcesses request) {
  if (!node.empty() && node[0] != environment_value("SLURMD_NODENAME")) request.node = node[0];
  auto reply = shell.client.exchange(request);
  if (const auto* redirect = reply ? std::get_if<wire::Redirect>(&*reply) : nullptr) {
    request.node.clear();
    reply = Client(redirect->socket).exchange(request);
  }
  auto list = Client::as<wire::ProcessList>(std::move(reply));
  if (!list) return fail(list.error());
  return std::move(list->processes);
}

std::string rank_text(std::optional<std::uint32_t> rank) { return rank ? std::to_string(*rank) : "-"; }

int write_processes(const Shell& shell, Result<> (*write)(const documents::Processes&, render::Reply&),
                    const documents::Processes& processes) {
  auto reply = shell.data->reply();
  return write(processes, reply) ? 0 : 1;
}

int print_owners(Shell& shell, Words node, bool with_steps) {
  const auto processes = ask_node(shell, node, {});
  if (!processes) return shell.complain("scontrol: error", processes.error());
  if (shell.data)
    return write_processes(shell, with_steps ? documents::write_local_steps : documents::write_local_jobs, *processes);
  if (processes->empty()) return shell.complain("No job steps exist on this node.");
  std::set<std::pair<JobId, StepId>> owners;
  for (const auto& process : *processes) owners.emplace(process.job, with_steps ? process.step : 0);
  print(with_steps ? "STEPID\n" : "JOBID\n");
  for (const auto& [job, step] : owners)
    print(with_steps ? format("{}.{}\n", job, step_name(step)) : format("{}\n", job));
  return 0;
}

}  // namespace

int list_processes(Shell& shell, Words words) {
  wire::ListProcesses request;
  if (!words.empty() && words[0] != "*" && !(request.job = parse_job_ref(words[0]))) {
    return shell.complain(format("\"{}\" does not look like a jobid", words[0]));
  }
  const auto processes = ask_node(shell, words.empty() ? words : words.subspan(1), request);
  if (!processes) return shell.complain("scontrol: error", processes.error());
  if (shell.data) return write_processes(shell, documents::write_local_processes, *processes);
  if (processes->empty()) {
    return shell.complain(request.job ? format("There are no steps for job {}", words[0])
                                      : "No job steps exist on this node.");
  }
  print("PID      JOBID    STEPID   LOCALID GLOBALID\n");
  for (const auto& process : *processes) {
    print(format("{:<8} {:<8} {:8} {:7} {:8}\n", process.pid, process.job, step_name(process.step),
                 rank_text(process.local_rank), rank_text(process.rank)));
  }
  return 0;
}

int list_local_jobs(Shell& shell, Words words) { return print_owners(shell, words, false); }
int list_local_steps(Shell& shell, Words words) { return print_owners(shell, words, true); }

int show_node_daemon(Shell& shell, Words words) {
  constexpr std::string_view kFailure = "slurm_load_slurmd_status";
  const std::string name = !words.empty() ? words[0] : std::string(environment_value("SLURMD_NODENAME").value_or(""));
  const auto page = shell.client.list_nodes({.nodes = name, .with_hidden = true});
  if (!page) return shell.complain(kFailure, page.error());
  const auto node = std::ranges::find_if(page->nodes, [&, host = short_host_name()](const NodeView& view) {
    return !name.empty() || view.config.host_name == host;
  });
  if (node == page->nodes.end()) return shell.complain(kFailure, {ErrorCode::InvalidNodeName});
  const auto processes = ask_node(shell, {&node->config.name, 1}, {});
  if (!processes) return shell.complain(kFailure, processes.error());
  std::set<std::string> steps;
  for (const auto& process : *processes) steps.insert(format("{}.{}", process.job, step_name(process.step)));
  const auto& found = node->record.hardware;
  const auto line = [](std::string_view key, const auto& value) { print(format("{:24} = {}\n", key, value)); };
  line("Active Steps", steps.empty() ? "NONE" : join(std::vector(steps.begin(), steps.end()), ", "));
  line("Actual CPUs", found.sockets * found.cores_per_socket * found.threads_per_core);
  line("Actual sockets", found.sockets);
  line("Actual cores", found.cores_per_socket);
  line("Actual threads per core", found.threads_per_core);
  line("Actual real memory", format("{} MB", found.memory));
  line("Actual temp disk space", format("{} MB", found.tmp_disk));
  line("Boot time", format_instant(node->daemon_start_time));
  line("Hostname", node->config.host_name);
  line("Version", node->version);
  return 0;
}

int describe_process(Shell& shell, Words words) {
  const auto pid = parse_number<std::uint32_t>(words[0]);
  if (!pid) return shell.complain(format("\"{}\" is not a process id", words[0]));
  const auto processes = ask_node(shell, {}, {.pid = pid});
  if (!processes) return shell.complain("scontrol: error", processes.error());
  if (processes->empty()) return shell.complain("Failed to locate job for requested pid");
  const auto& process = processes->front();
  print(format("Slurm JobId={} ends at {}\n", process.job, format_instant(process.job_end_time)));
  if (process.job_end_time < kForever)
    print(format("Job remaining time is {} seconds\n", process.job_end_time - wall_clock()));
  return 0;
}

}  // namespace sluice::cli::scontrol
