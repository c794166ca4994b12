// scontrol's commands about host names.
#include <algorithm>

#include "base/hostlist.h"
#include "base/process.h"
#include "cli/command.h"
#include "cli/query/common.h"
#include "cli/scontrol/shell.h"

namespace sluice::cli::scontrol {
namespace {

int print_host_list(const Shell& shell, std::string_view names_or_path, bool sorted) {
  auto names = read_hosts(names_or_path);
  if (!names) return shell.complain("scontrol: error", names.error());
  if (sorted) std::ranges::sort(*names, host_name_less);
  print(fold_hostlist(*names) + "\n");
  return 0;
}

Result<std::vector<std::string>> nodes_on_host(Shell& shell, std::string_view host) {
  const auto page = shell.client.list_nodes({.with_hidden = true});
  if (!page) return fail(page.error());
  std::vector<std::string> names;
  for (const auto& node : page->nodes) {
    if (node.config.host_name == host) names.push_back(node.config.name);
  }
  return names;
}

}  // namespace

int show_host_names(Shell& shell, Words words) {
  const auto list = words.empty() ? environment_value("SLURM_JOB_NODELIST") : words[0];
  if (!list) return shell.complain("scontrol: error: host list is empty");
  const auto names = expand_hostlist(*list);
  if (!names) return shell.complain("scontrol: error", names.error());
  for (const auto& name : *names) print(name + "\n");
  return 0;
}

int show_host_list(Shell& shell, Words words) { return print_host_list(shell, words[0], false); }
int show_sorted_host_list(Shell& shell, Words words) { return print_host_list(shell, words[0], true); }

int show_aliases(Shell& shell, Words words) {
  const auto names = nodes_on_host(shell, words.empty() ? short_host_name() : words[0]);
  if (!names) return shell.complain("slurm_load_node error", names.error());
  if (!names->empty()) print(join(*names, " ") + "\n");
  return 0;
}

int show_daemons(Shell& shell, Words /*words*/) {
  const auto host = short_host_name();
  const auto pong = shell.client.ask<wire::Pong>(wire::Ping{});
  const auto nodes = pong ? nodes_on_host(shell, host) : fail(pong.error());
  if (!nodes) return shell.complain("slurm_load_ctl_conf error", nodes.error());
  std::vector<std::string> daemons;
  if (split_once(pong->controller_host, '.').before == host) daemons.emplace_back("slurmctld");
  if (!nodes->empty()) daemons.emplace_back("slurmd");
  print(join(daemons, " ") + "\n");
  return 0;
}

int get_addresses(Shell& shell, Words words) {
  const auto page = shell.client.list_nodes({.nodes = words[0], .with_hidden = true});
  if (!page) return shell.complain("slurm_load_node error", page.error());
  for (const auto& node : page->nodes) print(format("{}: {}\n", node.config.name, node.config.address));
  return page->nodes.empty() ? shell.not_found("Node", words[0]) : 0;
}

}  // namespace sluice::cli::scontrol
