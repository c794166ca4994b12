#include "versions/differences.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>

#include "base/hostlist.h"
#include "base/text.h"
#include "config/secrets.h"
#include "config/value.h"
#include "render/details.h"
#include "versions/definition.h"

namespace sluice::versions {
namespace {

using Verb = PlannedChange::Verb;
using Effect = PlannedChange::Effect;
using Settings = std::vector<Setting>;

// These are read from the controller's own slurm.conf, before it opens its store, or once for each start.
constexpr std::string_view kAtStart =
    "RestListen|SlurmctldDebug|SlurmctldHost|SlurmctldLogFile|SlurmctldPort|SlurmctldSyslogDebug|SlurmctldTimeout|"
    "SlurmdLogFile|SlurmdSpoolDir|StateSaveLocation|StoreUrl";
constexpr std::string_view kForNewJobs =
    "CliFilterPlugins|DefCpuPerGPU|DefMemPerCPU|DefMemPerGPU|DefMemPerNode|JobContainerType|JobFileAppend|JobRequeue|"
    "JobSubmitPlugins|MaxArraySize|MpiDefault|ProctrackType|Prolog|PrologFlags|PrologSlurmctld|"
    "PropagateResourceLimits|PropagateResourceLimitsExcept|SrunEpilog|SrunProlog|TaskPlugin|TaskPluginParam|TaskProlog";

std::string text_of(const std::string& text) { return text; }
std::string text_of(std::uint64_t number) { return std::to_string(number); }
std::string text_of(const std::vector<std::string>& words) { return join(words); }
std::string text_of(const IndexSet& set) { return set.to_string(); }
std::string text_of(const std::optional<Seconds>& time) { return time ? std::to_string(*time) : ""; }
std::string text_of(InitialNodeState state) {
  constexpr std::array kNames{"UNKNOWN", "DOWN", "DRAIN", "FAIL", "FUTURE", "CLOUD"};
  return kNames[static_cast<std::size_t>(state)];
}

std::vector<Alteration> alterations(const NodeConfig& before, const NodeConfig& after) {
  std::vector<Alteration> all;
  const auto compare = [&](std::string_view key, auto member) {
    if (before.*member != after.*member)
      all.push_back({std::string(key), text_of(before.*member), text_of(after.*member)});
  };
  using N = NodeConfig;
  compare("NodeHostname", &N::host_name);
  compare("NodeAddr", &N::address);
  compare("CPUs", &N::cpus);
  compare("Boards", &N::boards);
  compare("Sockets", &N::sockets);
  compare("CoresPerSocket", &N::cores_per_socket);
  compare("ThreadsPerCore", &N::threads_per_core);
  compare("RealMemory", &N::memory);
  compare("TmpDisk", &N::tmp_disk);
  compare("Weight", &N::weight);
  compare("CpuBind", &N::cpu_bind);
  compare("Features", &N::features);
  compare("Gres", &N::declared_gres);
  compare("State", &N::state);
  compare("Reason", &N::reason);
  compare("RestrictedCoresPerGPU", &N::restricted_cores_per_gpu);
  compare("CoreSpecCount", &N::specialized_cores);
  compare("CpuSpecList", &N::specialized_cpus);
  compare("MemSpecLimit", &N::specialized_memory);
  compare("Topology", &N::topology);
  compare("Parameters", &N::parameters);
  compare("SuspendTime", &N::suspend_time);
  return all;
}

void add_nodes(Verb verb, const std::vector<std::string>& names, std::vector<Alteration> altered, Changes& changes) {
  if (names.empty()) return;
  const auto list = fold_hostlist(names);
  changes.push_back({.verb = verb, .kind = "node", .name = list, .alterations = std::move(altered), .nodes = list});
}

// Both lists are in one order.
void compare_nodes(const std::vector<NodeConfig>& before, const std::vector<NodeConfig>& after, Changes& changes) {
  struct Alike {
    std::vector<Alteration> altered;
    std::vector<std::string> names;
  };
  std::map<std::string, Alike> groups;
  std::vector<std::string> added;
  std::vector<std::string> removed;
  auto old = before.begin();
  for (const auto& node : after) {
    const auto is_same = [&] { return old != before.end() && old->name == node.name; };
    while (!is_same() && old != before.end() && host_name_less(old->name, node.name)) removed.push_back(old++->name);
    if (!is_same()) {
      added.push_back(node.name);
    } else if (auto altered = alterations(*old++, node); !altered.empty()) {
      std::string how;
      for (const auto& [key, from, to] : altered) how.append(key).append("\n").append(from).append("\n").append(to);
      auto& group = groups[how];
      group.altered = std::move(altered);
      group.names.push_back(node.name);
    }
  }
  for (; old != before.end(); ++old) removed.push_back(old->name);
  add_nodes(Verb::Add, added, {}, changes);
  for (auto& [how, group] : groups) add_nodes(Verb::Change, group.names, std::move(group.altered), changes);
  add_nodes(Verb::Remove, removed, {}, changes);
}

// As scontrol shows it, less what follows from other things.
Settings settings_of(const PartitionConfig& partition) {
  Settings settings;
  const auto text = render::partition_details(partition, {}, {.one_line = true});
  for (const auto word : split(text, " \n")) {
    const auto [key, value] = split_once(word, '=');
    if (value) settings.push_back({std::string(key), *value == "(null)" ? "" : std::string(*value)});
    if (!value) settings.back().value += format(" {}", word);
  }
  std::erase_if(settings, [](const Setting& one) {
    return config::has_name("PartitionName|TotalCPUs|TotalNodes|TRES", one.key);
  });
  return settings;
}

void compare_partitions(const ClusterConfig& before, const ClusterConfig& after, Changes& changes) {
  for (const auto& partition : after.partitions) {
    const auto* old = find_partition(before, partition.name);
    std::vector<Alteration> altered{{"Nodes", "", partition.node_list}};
    if (old != nullptr) altered = versions::alterations(settings_of(*old), settings_of(partition));
    if (altered.empty()) continue;
    changes.push_back({old != nullptr ? Verb::Change : Verb::Add, "partition", partition.name, std::move(altered),
                       Effect::AtOnce, partition.node_list});
  }
  for (const auto& old : before.partitions) {
    if (find_partition(after, old.name) == nullptr)
      changes.push_back({.verb = Verb::Remove, .kind = "partition", .name = old.name, .nodes = old.node_list});
  }
}

void compare_node_sets(const ClusterConfig& before, const ClusterConfig& after, Changes& changes) {
  const auto sets_of = [](const ClusterConfig& config) {
    Settings sets;
    for (const auto& set : config.node_sets) {
      const auto nodes = set.nodes.empty() ? "(none)" : fold_nodes(config, set.nodes);
      sets.push_back({set.name, set.feature.empty() ? nodes : format("{} by feature {}", nodes, set.feature)});
    }
    return sets;
  };
  for (auto& [name, from, to] : versions::alterations(sets_of(before), sets_of(after))) {
    const auto verb = from.empty() ? Verb::Add : to.empty() ? Verb::Remove : Verb::Change;
    changes.push_back({verb, "node set", name, {{"Nodes", from, to}}});
  }
}

Settings keys_of(const ClusterConfig& config) {
  Settings settings = config.shown;
  for (auto& [key, value] : settings) {
    // The second is shown as the count of nodes where it is not set.
    if (value == "(null)" || (key == "MaxNodeCount" && config.max_node_count == 0)) value.clear();
  }
  return settings;
}

void compare_keys(const ClusterConfig& before, const ClusterConfig& after, Changes& changes) {
  for (auto& altered : versions::alterations(keys_of(before), keys_of(after))) {
    const std::string key(split_once(altered.key, '[').before);
    const auto effect = config::has_name(kAtStart, key)      ? Effect::NextStart
                        : config::has_name(kForNewJobs, key) ? Effect::NewJobs
                                                             : Effect::AtOnce;
    changes.push_back({Verb::Change, "setting", altered.key, {{"", altered.before, altered.after}}, effect});
  }
}

std::string shown(const Settings& statement) {
  std::vector<std::string> pairs;
  pairs.reserve(statement.size());
  for (const auto& [key, value] : statement) pairs.push_back(format("{}={}", key, config::without_secret(key, value)));
  return join(pairs, " ");
}

// Those that go, and then those that come.
std::vector<Alteration> compare_statements(const std::vector<Settings>& before, const std::vector<Settings>& after) {
  const auto texts_of = [](const std::vector<Settings>& all) {
    std::vector<std::string> texts;
    std::ranges::transform(all, std::back_inserter(texts), canonical);
    return texts;
  };
  const auto old_texts = texts_of(before);
  const auto new_texts = texts_of(after);
  if (old_texts == new_texts) return {};
  std::vector<Alteration> all;
  const auto add_lacking = [&](const auto& statements, const auto& texts, const auto& others, auto side) {
    std::multiset<std::string_view> rest(others.begin(), others.end());
    for (std::size_t at = 0; at < texts.size(); ++at) {
      if (rest.extract(texts[at]).empty()) all.emplace_back().*side = shown(statements[at]);
    }
  };
  add_lacking(before, old_texts, new_texts, &Alteration::before);
  add_lacking(after, new_texts, old_texts, &Alteration::after);
  if (all.empty()) all.push_back({"the order of its lines", "", "another"});
  return all;
}

template <class Value>
void each_name(const std::map<std::string, Value>& before, const std::map<std::string, Value>& after, auto visit) {
  for (const auto& [name, value] : after) {
    const auto old = before.find(name);
    visit(name, old == before.end() ? nullptr : &old->second, &value);
  }
  for (const auto& [name, value] : before) {
    if (!after.contains(name)) visit(name, &value, static_cast<const Value*>(nullptr));
  }
}

Verb verb_for(const auto* before, const auto* after) {
  return before == nullptr ? Verb::Add : after == nullptr ? Verb::Remove : Verb::Change;
}

std::map<std::string, const SourceFile*> whole_files(const Sources& sources) {
  std::map<std::string, const SourceFile*> files;
  for (const auto& file : sources.files) {
    if (file.kind == SourceKind::Whole || file.is_script()) files[file.name] = &file;
  }
  return files;
}

}  // namespace

std::vector<Alteration> alterations(const Settings& before, const Settings& after) {
  std::map<std::string_view, std::string_view> left;
  for (const auto& [key, value] : before) left[key] = value;
  std::vector<Alteration> all;
  const auto add = [&](std::string_view key, std::string_view from, std::string_view to) {
    if (from == to) return;
    all.push_back({std::string(key), config::without_secret(key, from), config::without_secret(key, to)});
  };
  for (const auto& [key, value] : after) {
    const auto old = left.extract(key);
    add(key, old ? old.mapped() : "", value);
  }
  for (const auto& [key, value] : left) add(key, value, "");
  return all;
}

void add_differences(const ClusterConfig& before, const ClusterConfig& after, Changes& changes) {
  compare_keys(before, after, changes);
  compare_nodes(before.nodes, after.nodes, changes);
  compare_node_sets(before, after, changes);
  compare_partitions(before, after, changes);
}

void add_differences(const config::Reading& before, const config::Reading& after, Changes& changes) {
  each_name(before.statements, after.statements, [&](const std::string& name, const auto* old, const auto* now) {
    if (name == kReservationsFile) return;
    const std::vector<Settings> none;
    auto altered = compare_statements(old != nullptr ? *old : none, now != nullptr ? *now : none);
    if (!altered.empty()) changes.push_back({Verb::Change, "file", name, std::move(altered)});
  });
  each_name(whole_files(before.sources), whole_files(after.sources), [&](const auto& name, auto* old, auto* now) {
    const SourceFile& file = **(now != nullptr ? now : old);
    const bool is_same = old != nullptr && now != nullptr && (*old)->text == file.text &&
                         (!file.is_script() || (*old)->mode == file.mode);
    if (!is_same) changes.push_back({verb_for(old, now), file.is_script() ? "script" : "file", name});
  });
}

}  // namespace sluice::versions
