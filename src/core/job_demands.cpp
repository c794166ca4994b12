#include "core/job_demands.h"

#include <algorithm>
#include <utility>

#include "base/hostlist.h"
#include "base/text.h"
#include "base/time.h"
#include "base/time_units.h"
#include "base/units.h"
#include "model/gres_request.h"

namespace sluice::core {
namespace {

// The options of those that were given, with blanks between.
class Words {
 public:
  Words& add(std::string_view flag, std::string_view value) {
    if (!value.empty()) words_.push_back(format("--{}={}", flag, value));
    return *this;
  }
  Words& add(std::string_view flag, std::uint32_t count) {
    return count == 0 ? *this : add(flag, std::to_string(count));
  }
  Words& add_size(std::string_view flag, std::optional<Megabytes> size) {
    return size ? add(flag, format_memory(*size)) : *this;
  }
  std::string text() const { return join(words_, " "); }

 private:
  std::vector<std::string> words_;
};

// Each copies its demand, and returns the options that make it: none if the job has no such demand.
using Copy = std::string (*)(const Resources& from, Resources& to);

std::string copy_cpus(const Resources& from, Resources& to) {
  to.cpus_per_task = from.cpus_per_task;
  to.min_cpus_per_node = from.min_cpus_per_node;
  to.overcommit = from.overcommit;
  to.tasks_per_node = from.tasks == 0 ? from.tasks_per_node : 0;
  const bool one_node = from.max_nodes == 1 && from.tasks > 1;
  if (one_node) to.tasks_per_node = from.tasks;
  return Words()
      .add(one_node ? "ntasks" : "ntasks-per-node", to.tasks_per_node)
      .add("cpus-per-task", to.cpus_per_task)
      .add("mincpus", to.min_cpus_per_node)
      .text();
}

std::string copy_memory(const Resources& from, Resources& to) {
  to.memory_per_node = from.memory_per_node;
  if (from.memory_per_cpu) {
    // As a size for the node, lest nodes that only lack CPUs be blamed on it.
    Resources cpus;
    copy_cpus(from, cpus);
    const std::uint64_t tasks = cpus.overcommit ? 1 : std::max(cpus.tasks_per_node, 1U);
    const auto count = std::max<std::uint64_t>(tasks * std::max(cpus.cpus_per_task, 1U), cpus.min_cpus_per_node);
    to.memory_per_node = std::min(*from.memory_per_cpu, UINT64_MAX / count) * count;
  }
  if (from.memory_per_node == 0) return "--mem=0 (all of a node's memory)";
  return Words().add_size("mem", from.memory_per_node).add_size("mem-per-cpu", from.memory_per_cpu).text();
}

std::string copy_gres(const Resources& from, Resources& to) {
  const auto asks = parse_gres_asks(from);
  std::vector<std::string> items;
  for (const auto& ask : asks.value_or(std::vector<GresAsk>())) {
    const auto least = std::max<std::uint64_t>(
        ask.on_node(1), from.max_nodes == 1 ? ask.per_job : std::min<std::uint64_t>(ask.per_job, 1));
    if (least != 0) items.push_back(format("{}{}{}:{}", ask.name, ask.type.empty() ? "" : ":", ask.type, least));
  }
  if (items.empty()) return {};
  to.tres_per_node = "gres/" + join(items, ",gres/");
  to.cpus_per_gpu = from.cpus_per_gpu;
  to.memory_per_gpu = from.memory_per_gpu;
  return Words()
      .add("gres", join(items))
      .add("cpus-per-gpu", to.cpus_per_gpu)
      .add_size("mem-per-gpu", to.memory_per_gpu)
      .text();
}

std::string copy_features(const Resources& from, Resources& to) {
  return Words().add("constraint", to.constraint = from.constraint).text();
}

std::string copy_layout(const Resources& from, Resources& to) {
  return Words()
      .add("sockets-per-node", to.sockets_per_node = from.sockets_per_node)
      .add("cores-per-socket", to.cores_per_socket = from.cores_per_socket)
      .add("threads-per-core", to.threads_per_core = from.threads_per_core)
      .text();
}

std::string copy_disk(const Resources& from, Resources& to) {
  return from.tmp_disk == 0 ? "" : Words().add_size("tmp", to.tmp_disk = from.tmp_disk).text();
}

// A list that leaves the job short of nodes rules none out.
std::string copy_node_list(const Resources& from, Resources& to) {
  const auto names = expand_hostlist(from.required_nodes);
  if (!names || names->empty() || names->size() < std::max(requested_nodes(from), from.max_nodes)) return {};
  to.max_nodes = 1;
  return Words().add("nodelist", to.required_nodes = from.required_nodes).text();
}

std::string copy_exclusions(const Resources& from, Resources& to) {
  return Words().add("exclude", to.excluded_nodes = from.excluded_nodes).text();
}

constexpr Copy kDemands[] = {copy_cpus,   copy_memory, copy_gres,      copy_features,
                             copy_layout, copy_disk,   copy_node_list, copy_exclusions};

// Each makes one cut, and returns it in words: none if there is nothing to cut.
using Cut = std::string (*)(JobSpec& spec);

constexpr int kCutsOfAKind = 3;

std::string halve(std::string_view flag, std::uint32_t& count) {
  return count < 2 ? "" : Words().add(flag, count /= 2).text();
}

std::string drop(std::string_view flag, std::string& value) {
  return std::exchange(value, {}).empty() ? "" : format("no --{}", flag);
}

std::string cut_time(JobSpec& spec) {
  if (spec.time_limit < 2 * kMinute || spec.time_min != 0) return {};
  spec.time_limit = spec.time_limit >= kForever ? kDay : spec.time_limit / kMinute / 2 * kMinute;
  return time_option(spec.time_limit);
}

std::string cut_nodes(JobSpec& spec) {
  auto& asked = spec.resources;
  if (asked.min_nodes < 2 || !asked.required_nodes.empty()) return {};
  const auto nodes = asked.min_nodes / 2;
  if (asked.tasks != 0) asked.tasks = std::max<std::uint64_t>(std::uint64_t{asked.tasks} * nodes / asked.min_nodes, 1);
  asked.min_nodes = asked.max_nodes = nodes;
  asked.node_counts.clear();
  return Words().add("nodes", nodes).add("ntasks", asked.tasks).text();
}

std::string cut_memory(JobSpec& spec) {
  auto& asked = spec.resources;
  auto& size = asked.memory_per_cpu ? asked.memory_per_cpu : asked.memory_per_node;
  if (size.value_or(0) < 2) return {};
  return Words().add_size(asked.memory_per_cpu ? "mem-per-cpu" : "mem", *size /= 2).text();
}

std::string cut_gres(JobSpec& spec) {
  for (auto [flag, list] :
       {std::pair("gres", &spec.resources.tres_per_node), std::pair("gpus", &spec.resources.tres_per_job)}) {
    const auto colon = list->rfind(':');
    const auto count = parse_number<std::uint32_t>(std::string_view(*list).substr(colon + 1));
    if (list->contains(',') || count.value_or(0) < 2) continue;
    list->replace(colon + 1, std::string::npos, std::to_string(*count / 2));
    const bool per_job = list == &spec.resources.tres_per_job;
    return Words().add(flag, per_job ? gpu_option_text(*list) : list->substr(list->find('/') + 1)).text();
  }
  return {};
}

std::string cut_sharing(JobSpec& spec) {
  auto& sharing = spec.resources.sharing;
  return std::exchange(sharing, Sharing::Default) >= Sharing::Exclusive ? "no --exclusive" : "";
}

constexpr Cut kCuts[] = {
    cut_time,
    cut_nodes,
    [](JobSpec& spec) {
      return spec.resources.tasks / 2 < spec.resources.min_nodes ? "" : halve("ntasks", spec.resources.tasks);
    },
    [](JobSpec& spec) {
      return spec.resources.tasks != 0 ? "" : halve("ntasks-per-node", spec.resources.tasks_per_node);
    },
    [](JobSpec& spec) { return halve("cpus-per-task", spec.resources.cpus_per_task); },
    cut_memory,
    cut_gres,
    cut_sharing,
    [](JobSpec& spec) -> std::string {
      return std::exchange(spec.resources.contiguous, false) ? "no --contiguous" : "";
    },
    [](JobSpec& spec) -> std::string { return std::exchange(spec.resources.switches, 0) != 0 ? "no --switches" : ""; },
    [](JobSpec& spec) { return drop("constraint", spec.resources.constraint); },
    [](JobSpec& spec) { return drop("nodelist", spec.resources.required_nodes); },
    [](JobSpec& spec) { return drop("exclude", spec.resources.excluded_nodes); },
};

}  // namespace

NodeDemands node_demands(const Resources& asked) {
  NodeDemands demands;
  for (const auto copy : kDemands) {
    NodeDemand demand;
    demand.options = copy(asked, demand.resources);
    if (demand.options.empty()) continue;
    demands.each.push_back(std::move(demand));
    copy(asked, demands.together);
  }
  return demands;
}

std::string time_option(Seconds limit) { return "--time=" + format_duration_padded(limit); }

std::vector<std::vector<SmallerRequest>> smaller_requests(const JobRecord& job, bool with_time) {
  auto whole = *job.spec;
  whole.submit_line.clear();
  whole.arguments.clear();
  std::vector<std::vector<SmallerRequest>> kinds;
  for (const auto cut : kCuts) {
    if (cut == cut_time && !with_time) continue;
    auto spec = whole;
    if (cut == cut_time) spec.time_limit = job.time_limit;
    if (cut == cut_memory) {
      spec.resources.memory_per_node = job.memory_per_node;
      spec.resources.memory_per_cpu = job.memory_per_cpu;
    }
    std::vector<SmallerRequest> cuts;
    for (std::string change; cuts.size() < kCutsOfAKind && !(change = cut(spec)).empty();)
      cuts.push_back({change, spec});
    if (!cuts.empty()) kinds.push_back(std::move(cuts));
  }
  return kinds;
}

}  // namespace sluice::core
