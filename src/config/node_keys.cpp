#include <array>

#include "config/device_keys.h"
#include "config/nodes.h"

namespace sluice::config {
namespace {

using L = NodeLine;

constexpr Syntax kCount = number(1, 65533);
// In the order of InitialNodeState.
constexpr Syntax kState = choice("UNKNOWN|IDLE DOWN DRAIN|DRAINED FAIL|FAILING FUTURE CLOUD");

void store_sockets(NodeLine& line, const Value& value) {
  set<&L::sockets>(line, value);
  line.sockets_per_board = 0;
}

constexpr auto kNodeKeys = std::to_array<Key<L>>({
    {"NodeHostname", kHosts, "", does("One host for each name, or one for all. By default the name."),
     set<&L::host_name>},
    {"NodeAddr", kHosts, "", does("One address for each name, or one for all. By default the host."), set<&L::address>},
    {"BcastAddr", kHosts, "", kTuning},
    {"Boards", kCount, "1", does("Boards of the node."), set<&L::boards>},
    {"CoreSpecCount", number(0, 65533), "0", does("Keeps so many cores from jobs."), set<&L::specialized_cores>},
    {"CoresPerSocket", kCount, "1", does("Cores of each socket."), set<&L::cores_per_socket>},
    {"CpuBind", kCpuBind, "", does("Binds tasks that ask for no binding, if all of the job's nodes agree."),
     set_binding},
    {"CPUs|Procs", kCount, "", does("What jobs are given: all threads, or all cores."), set<&L::cpus>},
    {"CpuSpecList", kText, "", does("Keeps these CPUs from jobs instead."), set<&L::specialized_list>},
    {"Features|Feature", kText, "", does("Labels for `--constraint`."), set<&L::features>},
    {"Gres", kCounts, "", does("GPUs and other generic resources."), set<&L::gres>},
    {"MemSpecLimit", kMemory, "0", does("Keeps so much memory from jobs."), set<&L::specialized_memory>},
    {"Parameters", kNodeParameters, "", does("Adds to `SlurmdParameters`."), set<&L::parameters>},
    {"Port", kText, "", unneeded("nodes dial the controller")},
    {"RealMemory", kMemory, "", does("Memory for jobs. By default what the node has."), set<&L::memory>},
    {"Reason", kText, "", does("Why the node is down or drained."), set<&L::reason>},
    {"RestrictedCoresPerGPU", kNumber, "0", does("Keeps so many cores near each GPU for the job that has it."),
     set<&L::restricted_cores_per_gpu>},
    {"Sockets", kCount, "", does("Sockets of all boards."), store_sockets},
    {"SocketsPerBoard", kCount, "", does("Sockets of each board."), set<&L::sockets_per_board>},
    {"State", kState, "UNKNOWN", does("The state in which the node starts."), set<&L::state>},
    {"SuspendTime", limit(), "", does("Replaces its partitions' and the cluster's."), set<&L::suspend_time>},
    {"ThreadsPerCore", kCount, "1", does("Threads of each core."), set<&L::threads_per_core>},
    {"TmpDisk", kMemory, "", does("Temporary disk space, for `--tmp`."), set<&L::tmp_disk>},
    {"Topology", kText, "", does("Its switches or block in each topology that it is in."), set<&L::topology>},
    {"TRESWeights", kText, "", kRemoved},
    {"Weight", limit(), "1", does("Lighter nodes are used first."), set<&L::weight>},
});

constexpr auto kNodeSetKeys = std::to_array<Key<NodeSetLine>>({
    {"Feature", kText, "", does("Takes the nodes that have this feature."), set<&NodeSetLine::feature>},
    {"Nodes", kHosts, "", does("Takes these nodes, and those of earlier sets."), set<&NodeSetLine::nodes>},
});

constexpr auto kDownNodeKeys = std::to_array<Key<L>>({
    {"Reason", kText, "Set in slurm.conf", does("Why."), set<&L::reason>},
    {"State", kState, "DOWN", does("The state in which the nodes start."), set<&L::state>},
});

}  // namespace

Keys<NodeLine> node_keys() { return kNodeKeys; }
Keys<NodeSetLine> node_set_keys() { return kNodeSetKeys; }
Keys<NodeLine> down_node_keys() { return kDownNodeKeys; }

}  // namespace sluice::config
