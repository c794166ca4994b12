// sluice facts: what a tool such as Puppet wants to know of this host. It never waits for a controller that is away.
#include <algorithm>

#include "base/hostlist.h"
#include "base/version.h"
#include "daemon/host_verbs.h"
#include "daemon/running.h"
#include "daemon/this_host.h"
#include "model/host_devices.h"
#include "render/json_text.h"
#include "wire/codec.h"
#include "wire/versions.h"

namespace sluice::daemon {
namespace {

// A host's memory differs slightly from boot to boot.
constexpr Megabytes kMemoryStep = 100;

class Facts {
 public:
  void add(std::string_view name, std::string_view text) {
    rows_.push_back({name, printable(text), render::json_string(text)});
  }
  void add(std::string_view name, std::uint64_t number) {
    rows_.push_back({name, std::to_string(number), std::to_string(number)});
  }
  void add(std::string_view name, const std::vector<std::string>& words) {
    std::vector<std::string> quoted;
    std::ranges::transform(words, std::back_inserter(quoted), render::json_string);
    rows_.push_back({name, join(words), format("[{}]", join(quoted, ", "))});
  }

  std::string text(bool as_json) const {
    std::vector<std::string> lines;
    lines.reserve(rows_.size());
    for (const auto& [name, plain, json] : rows_)
      lines.push_back(as_json ? format("  \"{}\": {}", name, json) : format("{}={}", name, plain));
    return as_json ? format("{{\n{}\n}}", join(lines, ",\n")) : join(lines, "\n");
  }

 private:
  struct Row {
    std::string_view name;
    std::string plain;
    std::string json;
  };
  std::vector<Row> rows_;
};

void add_hardware(Facts& facts, const std::string& name, const Hardware& found) {
  const Megabytes memory = found.memory / kMemoryStep * kMemoryStep;
  const auto cpus = found.sockets * found.cores_per_socket * found.threads_per_core;
  const auto gres = describe_found_gpus(detected_gpus(found, "full"));
  facts.add("cpus", cpus);
  facts.add("sockets", found.sockets);
  facts.add("cores_per_socket", found.cores_per_socket);
  facts.add("threads_per_core", found.threads_per_core);
  facts.add("real_memory", memory);
  facts.add("gres", gres);
  facts.add("node_line", format("NodeName={} CPUs={} Sockets={} CoresPerSocket={} ThreadsPerCore={} RealMemory={}{}",
                                name, cpus, found.sockets, found.cores_per_socket, found.threads_per_core, memory,
                                gres.empty() ? "" : " Gres=" + gres));
}

void add_cluster(Facts& facts, const Setup& setup) {
  const auto pong = ask_once<wire::Pong>(setup, wire::Ping{});
  if (!pong) return;
  facts.add("cluster", pong->cluster_name);
  facts.add("controller", pong->controller_host);
  if (setup.joined) return;
  if (const auto nodes = ask_for_nodes(setup)) {
    std::vector<std::string> names;
    for (const auto& node : *nodes) names.push_back(node.config.name);
    facts.add("nodes", fold_hostlist(names));
  }
  const auto answer = ask_once<wire::VersionsAnswer>(setup, wire::AskVersions{wire::encode(wire::VersionQuestion{})});
  if (const auto report = answer ? wire::decode<wire::VersionReport>(answer->answer) : fail(answer.error()))
    facts.add("configuration_version", report->in_force);
}

}  // namespace

std::vector<std::string> roles_of(const ClusterFolder& folder, const Setup& setup) {
  if (setup.joined) return {setup.is_login ? "login" : "node"};
  if (setup.node_name.empty() && folder.known_nodes().empty()) return {"controller"};
  return {"controller", "node"};
}

Result<std::vector<NodeView>> ask_for_nodes(const Setup& setup) {
  std::vector<NodeView> nodes;
  SLUICE_TRY(ask(setup.socket_path, {.body = wire::ListNodes{.with_hidden = true}}, [&](const wire::Reply& reply) {
    const auto* page = std::get_if<wire::NodePage>(&reply);
    if (page != nullptr) nodes.insert(nodes.end(), page->nodes.begin(), page->nodes.end());
    return page != nullptr && page->more;
  }));
  return nodes;
}

Result<int> print_facts(const Arguments& arguments) {
  const auto hardware = find_hardware();
  SLUICE_TRY(hardware);
  const auto folder = ClusterFolder::find(arguments.folder, arguments.config_path);
  const auto setup = folder ? folder->read_setup() : fail(folder.error());
  std::vector<std::string> daemons;
  if (setup && !running(*folder, {the_controller()}).empty()) daemons.emplace_back("controller");
  if (setup && !running(*folder, folder->known_nodes()).empty()) daemons.emplace_back("node");
  Facts facts;
  facts.add("version", kVersion);
  facts.add("slurm_version", kSlurmLevel);
  facts.add("host", host_name());
  facts.add("roles", setup ? roles_of(*folder, *setup) : std::vector<std::string>{"client"});
  facts.add("running", daemons);
  add_hardware(facts, setup && setup->joined ? setup->node_name : host_name(), *hardware);
  if (!daemons.empty()) add_cluster(facts, *setup);
  say(arguments, facts.text(arguments.json));
  return 0;
}

}  // namespace sluice::daemon
