#include "documents/nodes.h"

#include <pwd.h>

#include <algorithm>
#include <array>

#include "base/hostlist.h"
#include "base/text.h"
#include "model/changeable_features.h"
#include "model/specialized.h"
#include "render/node_fields.h"
#include "render/sizes.h"

namespace sluice::documents {
namespace {

using namespace render;

struct ListedNode {
  const NodeView& view;
  const NodeConfig& config;
  const NodeRecord& record;
  std::vector<std::string_view> partitions;
};
using Node = const ListedNode&;

std::string owner_name(const NodeView& node) {
  if (!node.exclusive_owner) return "";
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer;
  ::getpwuid_r(*node.exclusive_owner, &entry, buffer.data(), buffer.size(), &found);
  return found == nullptr ? std::to_string(*node.exclusive_owner) : found->pw_name;
}

std::uint32_t idle_cpus(Node n) {
  return effective_cpus(n.config) - std::min(effective_cpus(n.config), n.view.allocated_cpus);
}

const Object<Listing<ListedNode>>& nodes_reply_schema() {
  static const Object<> nothing{"", {}};
  static const Object<ListedNode> node{
      "node",
      {
          {"architecture", "Its processor's kind", [](Node n) -> auto& { return n.record.hardware.architecture; }},
          {"burstbuffer_network_address", "Unused", types::text()},
          {"boards", "Its boards", [](Node n) { return n.config.boards; }},
          {"boot_time", "When its host started", [](Node n) { return instant(n.record.hardware.boot_time); }},
          {"tls_cert_last_renewal", "Unused", [] { return Number64(0); }},
          {"cert_flags", "Unused", list_of(types::text())},
          {"cluster_name", "Unused", types::text()},
          {"cores", "The cores of each socket", [](Node n) { return n.config.cores_per_socket; }},
          {"specialized_cores", "Cores left to the system", [](Node n) { return n.config.specialized_cores; }},
          {"cpu_binding", "Unused", types::integer()},
          {"cpu_load", "Its load, times 100", [](Node n) { return n.view.health.load_hundredths; }},
          {"free_mem", "The megabytes that it found free",
           [](Node n) { return n.view.registered ? n.view.health.free_memory : Number64(); }},
          {"cpus", "Its CPUs", [](Node n) { return n.config.cpus; }},
          {"effective_cpus", "Those that jobs may have", [](Node n) { return effective_cpus(n.config); }},
          {"specialized_cpus", "Those left to the system",
           [](Node n) { return n.config.specialized_cpus.to_string(); }},
          {"energy.average_watts", "Its mean power since its daemon started",
           [](Node n) { return n.view.health.average_watts; }},
          {"energy.base_consumed_energy", "Unused", types::integer()},
          {"energy.consumed_energy", "Its joules since its daemon started",
           [](Node n) { return n.view.health.joules; }},
          {"energy.current_watts", "Its power between the last two samples",
           [](Node n) { return Number(n.view.health.watts); }},
          {"energy.previous_consumed_energy", "Unused", types::integer()},
          {"energy.last_collected", "Unused", types::integer()},
          {"external_sensors", "Unused", nothing, until(44)},
          {"extra", "Any text", [](Node n) -> auto& { return n.record.extra; }},
          {"power", "Unused", nothing, until(44)},
          {"features", "Its features", [](Node n) -> auto& { return n.config.features; }},
          {"active_features", "Those that it has booted with", [](Node n) { return active_features(n.config); }},
          {"gpu_spec", "Unused", types::text()},
          {"gres", "Its generic resources", [](Node n) -> auto& { return n.config.gres; }},
          {"gres_drained", "Unused", [] { return "N/A"; }},
          {"gres_used", "Those that jobs have", [](Node n) -> auto& { return n.view.gres_used; }},
          {"instance_id", "Its cloud's name for its machine",
           [](Node n) -> auto& { return n.record.power.instance_id; }},
          {"instance_type", "That machine's type", [](Node n) -> auto& { return n.record.power.instance_type; }},
          {"last_busy", "When it last had a job", [](Node n) { return instant(n.view.last_busy_time); }},
          {"mcs_label", "The security label of its jobs", [](Node n) -> auto& { return n.view.mcs_label; }},
          {"specialized_memory", "Megabytes left to the system", [](Node n) { return n.config.specialized_memory; }},
          {"name", "Its name", [](Node n) -> auto& { return n.config.name; }},
          {"next_state_after_reboot", "What it is after its reboot, or INVALID",
           [](Node n) { return std::array{n.view.next_state.empty() ? std::string("INVALID") : n.view.next_state}; }},
          {"address", "Its address", [](Node n) -> auto& { return n.config.address; }},
          {"hostname", "Its host", [](Node n) -> auto& { return n.config.host_name; }},
          {"state", "Its state, and then any flags", kNodeStates, [](Node n) { return state_names(n.view); }},
          {"operating_system", "Its kernel", [](Node n) -> auto& { return n.record.hardware.operating_system; }},
          {"owner", "The only user who may have it now", [](Node n) { return owner_name(n.view); }},
          {"partitions", "Its partitions", [](Node n) -> auto& { return n.partitions; }},
          {"port", "0, since node daemons dial the controller", types::integer()},
          {"real_memory", "In megabytes", [](Node n) { return n.config.memory; }},
          {"res_cores_per_gpu", "Cores kept for each GPU's jobs",
           [](Node n) { return n.config.restricted_cores_per_gpu; }},
          {"comment", "An administrator's note", [](Node n) -> auto& { return n.record.comment; }},
          {"reason", "Why it is down or drained", [](Node n) -> auto& { return n.record.reason; }},
          {"reason_changed_at", "Since when", [](Node n) { return instant(n.record.reason_time); }},
          {"reason_set_by_user", "Who said so", [](Node n) -> auto& { return n.record.reason_user; }},
          {"resume_after", "When it resumes by itself", [](Node n) { return instant(n.record.resume_time); }},
          {"reservation", "The reservation that has it now", [](Node n) -> auto& { return n.view.reservation; }},
          {"suspend_time", "The idle seconds after which it is powered down",
           [](Node n) { return n.view.suspend_time >= kForever ? Number::endless() : Number(n.view.suspend_time); },
           since(45)},
          {"alloc_memory", "The megabytes that jobs have", [](Node n) { return n.view.allocated_memory; }},
          {"alloc_cpus", "The CPUs that jobs have", [](Node n) { return n.view.allocated_cpus; }},
          {"alloc_idle_cpus", "The CPUs that none has", [](Node n) { return idle_cpus(n); }},
          {"tres_used", "What jobs have", [](Node n) { return format_tres(n.view.allocated_tres); }},
          {"tres_weighted", "Unused", types::real(), until(44)},
          {"slurmd_start_time", "When its daemon started", [](Node n) { return instant(n.view.daemon_start_time); }},
          {"sockets", "Its sockets", [](Node n) { return n.config.sockets; }},
          {"threads", "The threads of each core", [](Node n) { return n.config.threads_per_core; }},
          {"temporary_disk", "In megabytes", [](Node n) { return n.config.tmp_disk; }},
          {"weight", "Lighter nodes are taken first", [](Node n) { return n.config.weight; }},
          {"topology", "Its place in the topologies", [](Node n) -> auto& { return n.config.topology; }},
          {"tres", "What it has", [](Node n) { return format_tres(n.view.configured_tres); }},
          {"version", "Its daemon's release", [](Node n) -> auto& { return n.view.version; }},
      }};
  static const auto schema = listing_reply("openapi_nodes_resp", "nodes", "The nodes", node);
  return schema;
}

template <class Have>
bool has_any(const std::vector<std::string>& wanted, const Have& have) {
  return wanted.empty() || std::ranges::find_first_of(wanted, have) != wanted.end();
}

bool is_wanted(const NodesQuery& query, Node node) {
  return (!node.record.future || query.with_future || query.states.asks_for_future() || !query.names.empty()) &&
         query.states.passes(node.view) && has_any(query.partitions, node.partitions) &&
         has_any(query.features, node.config.features);
}

Result<> emit_nodes(wire::Client& client, const NodesQuery& query, Reply& reply, const Emit<ListedNode>& emit) {
  auto last = open_cursor(query.window.cursor);
  SLUICE_TRY(last);
  const wire::ListNodes request{.nodes = query.names, .with_hidden = query.with_hidden, .needs_states = true};
  std::uint64_t count = 0;
  auto page = client.ask<wire::NodePage>(request);
  SLUICE_TRY(page);
  for (auto partitions = std::move(page->partitions);;) {
    const auto memberships = partitions_of_nodes(partitions, page->nodes);
    for (std::size_t at = 0; at < page->nodes.size(); ++at) {
      const auto& view = page->nodes[at];
      if (!last->empty() && !host_name_less(*last, view.config.name)) continue;
      ListedNode node{view, view.config, view.record};
      node.partitions.reserve(memberships[at].size());
      for (const auto position : memberships[at]) node.partitions.emplace_back(partitions[position].name);
      if (!is_wanted(query, node)) continue;
      if (count++ == query.window.limit) {
        reply.next_cursor = seal_cursor(*last);
        return {};
      }
      SLUICE_TRY(emit(node));
      *last = view.config.name;
    }
    if (!page->more) break;
    page = wire::Client::as<wire::NodePage>(client.receive_page());
    if (!page && page.error().code == ErrorCode::Unreachable) {
      page = client.ask<wire::NodePage>(request);
      if (page) partitions = std::move(page->partitions);
    }
    SLUICE_TRY(page);
  }
  if (count != 0 || !query.must_find) return {};
  return fail(ErrorCode::InvalidNodeName, format("Node {} not found", query.names));
}

}  // namespace

std::vector<std::string_view> state_names(const NodeView& node) {
  return in_order(kNodeStates, split(complete_state(node), "+"));
}

const Schema& nodes_reply() { return nodes_reply_schema(); }

Result<> write_nodes(wire::Client& client, const NodesQuery& query, Reply& reply) {
  return reply.write(nodes_reply_schema(),
                     {[&](const Emit<ListedNode>& emit) { return emit_nodes(client, query, reply, emit); }});
}

}  // namespace sluice::documents
