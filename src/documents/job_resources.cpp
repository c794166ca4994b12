#include "documents/job_resources.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "documents/listing.h"

namespace sluice::documents {
namespace {

using namespace render;
using Job = const QueuedJob&;
using AllocatedNode = const HeldNode&;

struct Core {
  std::uint32_t index = 0;
  bool held = false;
};
struct Socket {
  std::uint32_t index = 0;
  std::vector<Core> cores;
};
struct HeldGres {
  std::string_view name;
  std::string_view type;
  std::uint64_t count = 0;
  IndexSet devices;
};

IndexSet held_cores(AllocatedNode node) {
  IndexSet cores;
  node.share.cpu_ids.for_each([&](std::uint32_t cpu) {
    const auto core = cpu / std::max(node.shape.threads_per_core, 1U);
    if (cores.empty() || cores.back() != core) cores.push_back(core);
  });
  return cores;
}

// "0,2,4", where IndexSet would say "0-4:2".
std::string ranges_of(const IndexSet& set) {
  std::vector<std::string> pieces;
  for (const auto& run : set.runs) {
    if (run.step == 1) {
      pieces.push_back(IndexSet{{run}}.to_string());
    } else {
      IndexSet{{run}}.for_each([&](std::uint32_t index) { pieces.push_back(std::to_string(index)); });
    }
  }
  return join(pieces);
}

std::vector<Socket> sockets_of(AllocatedNode node) {
  const auto held = held_cores(node);
  std::vector<Socket> sockets(node.shape.sockets);
  for (std::uint32_t index = 0, at = 0; index < sockets.size(); ++index) {
    sockets[index] = {index, std::vector<Core>(node.shape.cores_per_socket)};
    for (std::uint32_t core = 0; auto& slot : sockets[index].cores) slot = {core++, held.contains(at++)};
  }
  return sockets;
}

std::vector<HeldGres> gres_of(AllocatedNode node) {
  std::vector<HeldGres> all;
  for (const auto& gres : node.share.gres) {
    auto kind =
        std::ranges::find_if(all, [&](const HeldGres& h) { return h.name == gres.name && h.type == gres.type; });
    if (kind == all.end()) kind = all.insert(kind, {gres.name, gres.type});
    kind->count += gres.count;
    if (gres.device && (kind->devices.empty() || kind->devices.back() < *gres.device)) {
      kind->devices.push_back(*gres.device);
    }
  }
  return all;
}

std::array<std::string_view, 1> node_use(Job r) {
  if (r.asked.sharing == Sharing::Exclusive) return {"RESERVED"};
  return {r.asked.sharing == Sharing::Oversubscribe ? "AVAILABLE" : "ONE_ROW"};
}

const Object<HeldNode>& held_node_schema() {
  static const Flags<Core> status{{"UNALLOCATED", [](const Core& c) { return !c.held; }},
                                  {"ALLOCATED", [](const Core& c) { return c.held; }}};
  static const Object<Core> core{
      "job_res_core",
      {
          {"index", "Its place in the socket", [](const Core& c) { return c.index; }, kRequired},
          {"status", "Whether the job has it", status, kRequired},
      }};
  static const Object<Socket> socket{
      "job_res_socket",
      {
          {"index", "Its place in the node", [](const Socket& s) { return s.index; }, kRequired},
          {"cores", "Its cores", core, [](const Socket& s) -> auto& { return s.cores; }, kRequired},
      }};
  static const Object<HeldNode> schema{
      "job_res_node",
      {
          {"index", "Its place in the job", [](AllocatedNode n) { return n.index; }, kRequired},
          {"name", "The node's name", [](AllocatedNode n) -> auto& { return n.share.node; }, kRequired},
          {"cpus.count", "The CPUs that the job has there", [](AllocatedNode n) { return n.share.cpus; }},
          {"cpus.used", "The same", [](AllocatedNode n) { return n.share.cpus; }},
          {"memory.used", "The megabytes that the job has there", [](AllocatedNode n) { return n.share.memory; }},
          {"memory.allocated", "The same", [](AllocatedNode n) { return n.share.memory; }},
          {"sockets", "The node's sockets", socket, [](AllocatedNode n) { return sockets_of(n); }, kRequired},
      }};
  return schema;
}

}  // namespace

std::vector<HeldNode> held_nodes(const JobRecord& job, const wire::JobPage& page) {
  std::vector<HeldNode> nodes;
  nodes.reserve(job.allocation.shares.size());
  for (const auto& share : job.allocation.shares) {
    const auto shape = std::ranges::lower_bound(page.shapes, share.node, {}, &wire::NodeShape::name);
    const bool known = shape != page.shapes.end() && shape->name == share.node;
    nodes.push_back({nodes.size(), share, known ? *shape : wire::NodeShape{}});
  }
  return nodes;
}

const Object<QueuedJob>& job_resources_schema() {
  constexpr std::string_view kSelect = "What is allocated: SelectTypeParameters";
  static const Object<QueuedJob> schema{
      "job_res",
      {
          {"select_type", kSelect, [](Job r) { return select_types(r.page.select_parameters, 44); }, until(44)},
          {"select_type", kSelect, [](Job r) { return select_types(r.page.select_parameters, 45); }, since(45)},
          {"nodes.count", "How many nodes", [](Job r) { return r.job.allocation.shares.size(); }},
          {"nodes.select_type", "How they are shared", Names{"AVAILABLE,ONE_ROW,RESERVED"},
           [](Job r) { return node_use(r); }},
          {"nodes.list", "Their names", [](Job r) -> auto& { return r.job.allocation.node_list; }},
          {"nodes.whole", "Whether it has them whole", [](Job r) { return r.asked.sharing == Sharing::Exclusive; }},
          {"nodes.allocation", "What it has of each", held_node_schema(),
           [](Job r) { return held_nodes(r.job, r.page); }},
          {"cpus", "How many CPUs", [](Job r) { return allocated_cpus(r.job.allocation); }, kRequired},
          {"threads_per_core", "The threads of each core that it asked for",
           [](Job r) { return r.asked.threads_per_core == 0 ? Number16() : r.asked.threads_per_core; }, kRequired},
      }};
  return schema;
}

const Object<HeldNode>& node_layout_schema() {
  using G = const HeldGres&;
  static const Object<HeldGres> gres{
      "node_gres_layout",
      {
          {"name", "The generic resource", [](G g) { return g.name; }, kRequired},
          {"type", "Its type", [](G g) { return g.type; }},
          {"count", "How many the job has", [](G g) { return g.count; }},
          {"index", "The numbers of its devices", [](G g) { return ranges_of(g.devices); }},
      }};
  static const Object<HeldNode> schema{
      "node_resource_layout",
      {
          {"node", "The node's name", [](AllocatedNode n) -> auto& { return n.share.node; }, kRequired},
          {"sockets_per_node", "Its sockets", [](AllocatedNode n) { return n.shape.sockets; }},
          {"cores_per_socket", "The cores of each", [](AllocatedNode n) { return n.shape.cores_per_socket; }},
          {"mem_alloc", "The megabytes that the job has there", [](AllocatedNode n) { return n.share.memory; }},
          {"core_bitmap", "The numbers of the job's cores", [](AllocatedNode n) { return ranges_of(held_cores(n)); }},
          {"channel", "Unused: an IMEX channel", types::number()},
          {"gres", "The job's generic resources there", gres, [](AllocatedNode n) { return gres_of(n); }},
      }};
  return schema;
}

}  // namespace sluice::documents
