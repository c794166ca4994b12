// scontrol write config: the running configuration as a slurm.conf. It is made from what `show` prints, less the
// defaults, so that no key is described a second time.
#include <fcntl.h>

#include <algorithm>

#include "base/file.h"
#include "base/hostlist.h"
#include "base/process.h"
#include "base/time.h"
#include "cli/command.h"
#include "cli/scontrol/shell.h"
#include "config/cluster_keys.h"
#include "config/nodes.h"
#include "config/partitions.h"

namespace sluice::cli::scontrol {
namespace {

constexpr render::DetailStyle kOneLine{.one_line = true};

std::string quoted_if_needed(std::string_view value) {
  std::string text;
  for (const char c : value) text += c == '#' ? "\\#" : std::string(1, c);
  return value.contains(' ') ? format("\"{}\"", text) : text;
}

std::string cluster_lines(const std::vector<Setting>& shown, std::size_t nodes) {
  std::string text;
  for (const auto& [name, shown_value] : shown) {
    const auto* key = config::find_key(config::cluster_keys(), split_once(name, '[').before);
    if (key == nullptr || shown_value == "(null)") continue;
    // Unset, it shows how many nodes the files have.
    if (name == "MaxNodeCount" && parse_number<std::size_t>(shown_value) <= nodes) continue;
    const auto fallback = config::parse_value(key->syntax, key->fallback);
    if (fallback && fallback->text == shown_value) continue;
    std::string_view value = shown_value;
    if (key->syntax.form == config::Form::Number || key->syntax.form == config::Form::Limit) {
      value = split_once(value, ' ').before;
    }
    // Unset, it shows the controller's user as "name(uid)".
    if (name == "SlurmUser" && value.ends_with(')')) continue;
    text += format("{}={}\n", key->name(), quoted_if_needed(value));
  }
  return text;
}

// The words of `record` that set one of `keys`, and that `plain`, a record with the defaults, does not have.
template <class Target>
std::string settings_in(std::string_view record, std::string_view plain, config::Keys<Target> keys) {
  const auto defaults = split(plain, " \n");
  std::string text;
  for (auto word : split(record, " \n")) {
    if (std::ranges::find(defaults, word) != defaults.end()) continue;
    const auto [name, value] = split_once(word, '=');
    if (name == "JobDefaults") {
      text += " " + join(split_copy(value.value_or("")), " ");
    } else if (config::find_key(keys, name) != nullptr) {
      text += format(" {}", word);
    }
  }
  return text;
}

std::string node_settings(NodeConfig node, bool future) {
  std::string text;
  if (node.host_name != node.name) text += " NodeHostname=" + node.host_name;
  if (node.address != node.host_name) text += " NodeAddr=" + node.address;
  if (!node.features.empty()) text += " Features=" + join(node.features);
  if (!node.topology.empty()) text += " Topology=" + node.topology;
  if (future) text += " State=FUTURE";
  text += format(" CPUs={}", node.cpus);
  // Sockets counts those of all boards, and a count of specialized cores implies their CPUs.
  node.boards = 0;
  node.host_name = node.address = "";
  if (node.specialized_cores != 0) node.specialized_cpus = {};
  const auto record = [](const NodeConfig& config) {
    return render::node_details({.config = config}, "", "", kOneLine);
  };
  return text + settings_in(record(node), record({}), config::node_keys());
}

std::string node_lines(const std::vector<NodeView>& nodes) {
  std::vector<std::pair<std::vector<std::string>, std::string>> lines;
  for (const auto& node : nodes) {
    auto settings = node_settings(node.config, node.record.future);
    if (lines.empty() || lines.back().second != settings) lines.emplace_back().second = std::move(settings);
    lines.back().first.push_back(node.config.name);
  }
  std::string text;
  for (const auto& [names, settings] : lines) text += format("NodeName={}{}\n", fold_hostlist(names), settings);
  return text;
}

std::string partition_lines(const std::vector<PartitionConfig>& partitions) {
  const auto record = [](const PartitionConfig& partition) {
    return render::partition_details(partition, {}, kOneLine);
  };
  std::string text;
  for (const auto& partition : partitions) {
    text += format("PartitionName={}{}\n", partition.name,
                   settings_in(record(partition), record({}), config::partition_keys()));
  }
  return text;
}

}  // namespace

int write_config(Shell& shell, Words words) {
  if (words.size() > 1) return shell.complain("too many arguments for keyword:write");
  const auto shown = shell.client.ask<wire::ConfigText>(wire::ShowConfig{});
  const auto page = shown ? shell.client.list_nodes({.with_hidden = true}) : fail(shown.error());
  if (!page) return shell.complain("slurm_load_ctl_conf error", page.error());
  const auto own_path = std::ranges::find(shown->settings, "SLURM_CONF", &Setting::key);
  const auto stem = !words.empty() ? words[0] : (own_path != shown->settings.end() ? own_path->value : "");
  const auto path =
      format("{}.{}", stem.starts_with('/') || !words.empty() ? stem : "slurm.conf", format_instant(wall_clock()));
  const auto text = format("{}\n{}\n{}", cluster_lines(shown->settings, page->nodes.size()), node_lines(page->nodes),
                           partition_lines(page->partitions));
  const UniqueFd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  const auto written = file ? write_all(file.get(), text) : fail_errno("open");
  if (!written) return shell.complain(format("failed to write {}", path), written.error());
  if (!shell.quiet) print(format("Slurm config saved to {}\n", printable(path)));
  return 0;
}

}  // namespace sluice::cli::scontrol
