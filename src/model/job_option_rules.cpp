// How options bear on each other, within a component and from one component to the next.
#include <algorithm>
#include <initializer_list>

#include "base/error.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "model/distribution.h"
#include "model/gres_request.h"
#include "model/job_options.h"

namespace sluice {
namespace {

constexpr std::string_view kMemoryFlags[] = {"mem", "mem-per-cpu", "mem-per-gpu"};

std::unexpected<Refusal> refuse_fatally(std::string message) {
  return std::unexpected(Refusal{std::move(message), 1, true});
}

bool is_typed(const JobRequest& request, std::string_view flag) {
  const auto origin = request.origin(flag);
  return origin && origin != Origin::Environment;
}

Verdict check_memory(const JobRequest& request) {
  const auto typed = std::ranges::count_if(kMemoryFlags, [&](auto flag) { return is_typed(request, flag); });
  const auto given = std::ranges::count_if(kMemoryFlags, [&](auto flag) { return request.find(flag) != nullptr; });
  if (typed > 1) return refuse_fatally("--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.");
  if (typed == 0 && given > 1) {
    return refuse_fatally("SLURM_MEM_PER_CPU, SLURM_MEM_PER_GPU, and SLURM_MEM_PER_NODE are mutually exclusive.");
  }
  return {};
}

Verdict reconcile_gpus(JobRequest& request) {
  auto& resources = request.spec.resources;
  if (resources.cpus_per_gpu != 0 && resources.cpus_per_task != 0) {
    const bool per_gpu_typed = is_typed(request, "cpus-per-gpu");
    if (per_gpu_typed == (is_typed(request, "cpus-per-task") || is_typed(request, "tres-per-task"))) {
      return refuse_fatally("--cpus-per-task, --tres-per-task=cpu:#, and --cpus-per-gpu are mutually exclusive");
    }
    (per_gpu_typed ? resources.cpus_per_task : resources.cpus_per_gpu) = 0;
  }
  for (const auto* flag : {"gpus-per-task", "gpus-per-socket", "ntasks-per-node"}) {
    if (resources.tasks_per_gpu != 0 && request.find(flag) != nullptr) {
      return refuse_fatally(format("--{} is mutually exclusive with --ntasks-per-gpu and SLURM_NTASKS_PER_GPU", flag));
    }
  }
  return {};
}

// A hint gives way to an option that says the same thing exactly, unless that one is only from the environment.
void apply_hint(JobRequest& request) {
  if (request.hint == Hint::None) return;
  auto& resources = request.spec.resources;
  for (const auto* flag :
       {"ntasks-per-core", "threads-per-core", "cores-per-socket", "sockets-per-node", "extra-node-info"}) {
    if (request.find(flag) != nullptr && (is_typed(request, flag) || !is_typed(request, "hint"))) {
      request.hint = Hint::None;
      return;
    }
  }
  resources.tasks_per_core = 0;
  resources.threads_per_core = request.hint == Hint::Multithread ? 0 : 1;
  if (request.hint == Hint::MemoryBound) resources.cores_per_socket = 1;
}

// The number of different nodes that -w names. A malformed list is left for the controller to refuse.
std::expected<std::uint32_t, Refusal> reconcile_node_list(Resources& resources) {
  const bool arbitrary =
      parse_distribution(resources.distribution).value_or(Distribution{}).nodes == NodeSpread::Arbitrary;
  if (resources.required_nodes.empty()) {
    if (!arbitrary) return 0;
    return refuse("With Arbitrary distribution you need to specify a nodelist or hostfile with the -w option", 1);
  }
  auto names = expand_hostlist(resources.required_nodes);
  if (!names) return 0;
  const auto entries = static_cast<std::uint32_t>(names->size());
  std::ranges::sort(*names, host_name_less);
  names->erase(std::ranges::unique(*names).begin(), names->end());
  if (arbitrary && resources.tasks == 0) resources.tasks = entries;
  if (!arbitrary && names->size() < entries) resources.required_nodes = fold_hostlist(*names);
  return static_cast<std::uint32_t>(names->size());
}

// Beside --nodes or in -B, and without a count of tasks, a node's shape asks for one on each thread that it names.
Verdict imply_tasks(Resources& resources, std::uint32_t nodes) {
  if (resources.tasks != 0 || resources.tasks_per_node != 0 || resources.tasks_per_gpu != 0) return {};
  std::uint64_t threads = 1;
  for (const auto count : {resources.sockets_per_node, resources.cores_per_socket, resources.threads_per_core}) {
    threads *= std::max(count, 1U);
  }
  if (threads == 1) return {};
  if (threads > INT32_MAX / nodes) return refuse(std::string(code_text(ErrorCode::BadTaskCount)), 1);
  resources.tasks = static_cast<std::uint32_t>(threads * nodes);
  return {};
}

// As in Slurm, an empty -w without -N is a list of no nodes. A job gets one all the same, but no count follows from it.
bool lists_no_nodes(const JobRequest& request) {
  const auto& resources = request.spec.resources;
  return request.find("nodelist") != nullptr && resources.required_nodes.empty() && resources.min_nodes == 0;
}

Verdict imply_from_gres(JobRequest& request, std::uint32_t nodes) {
  auto& resources = request.spec.resources;
  if (resources.tasks_per_gpu != 0 && resources.tasks == 0 && resources.min_nodes == 0 &&
      resources.tres_per_job.empty() && !lists_no_nodes(request)) {
    resources.min_nodes = resources.max_nodes = nodes;
  }
  const auto derived = derive_counts_from_gres(resources);
  if (derived) return {};
  const auto& [code, detail] = derived.error();
  return refuse(format("{}{}{}", detail, detail.empty() ? "" : "\n", code_text(code)), 1);
}

}  // namespace

const OptionValue* JobRequest::find(std::string_view flag) const {
  const auto found = std::ranges::find(given.rbegin(), given.rend(), flag, &OptionValue::flag);
  return found == given.rend() ? nullptr : &*found;
}

std::optional<Origin> JobRequest::origin(std::string_view flag) const {
  const auto* value = find(flag);
  return value == nullptr ? std::nullopt : std::optional(value->origin);
}

Verdict apply_job_option(JobRequest& request, const JobOption& option, const OptionValue& value) {
  SLUICE_TRY(option.set(request, value));
  // One entry for each flag, so that a look-up stays short however often a script repeats itself.
  std::erase_if(request.given, [&](const OptionValue& earlier) { return earlier.flag == value.flag; });
  request.given.push_back(value);
  return {};
}

Verdict inherit_job_options(JobRequest& request, const JobRequest& previous) {
  const bool has_memory = std::ranges::any_of(kMemoryFlags, [&](auto flag) { return is_typed(request, flag); });
  for (const auto& option : job_options()) {
    const auto flag = option.syntax.flag();
    if (option.reach != Reach::Onward || !is_typed(previous, flag) || is_typed(request, flag)) continue;
    if (flag != "mem" || !has_memory) SLUICE_TRY(apply_job_option(request, option, *previous.find(flag)));
  }
  return {};
}

std::expected<std::vector<std::string>, Refusal> reconcile_job_options(JobRequest& request) {
  auto& spec = request.spec;
  auto& resources = spec.resources;
  if (request.quiet && request.verbosity > 0) return refuse("don't specify both --verbose (-v) and --quiet (-Q)", 1);
  if (spec.deadline != 0 && spec.begin > spec.deadline) {
    return refuse("Incompatible begin and deadline time specification", 1);
  }
  SLUICE_TRY(check_memory(request));
  SLUICE_TRY(reconcile_gpus(request));
  apply_hint(request);
  const auto listed = reconcile_node_list(resources);
  if (!listed) return std::unexpected(listed.error());
  if (lists_no_nodes(request) && !spec.array.empty()) {
    return refuse(format("an array with an empty --nodelist needs --nodes\n{}", code_text(ErrorCode::InvalidNodeCount)),
                  1);
  }
  SLUICE_TRY(imply_from_gres(request, std::max(*listed, 1U)));
  // With -N, a longer list is a pool to choose from.
  const auto nodes = std::max(resources.min_nodes != 0 ? resources.min_nodes : *listed, 1U);
  if (request.find("nodes") != nullptr || request.find("extra-node-info") != nullptr) {
    SLUICE_TRY(imply_tasks(resources, nodes));
  }
  std::vector<std::string> warnings;
  if (resources.tasks != 0 && resources.tasks < nodes) {
    warnings.push_back(format("can't run {0} processes on {1} nodes, setting nnodes to {0}", resources.tasks, nodes));
    resources.min_nodes = resources.max_nodes = resources.tasks;
    resources.node_counts.clear();
  } else if (resources.tasks != 0 && resources.tasks < resources.max_nodes) {
    std::erase_if(resources.node_counts, [&](std::uint32_t count) { return count > resources.tasks; });
    resources.max_nodes = resources.node_counts.empty() ? resources.tasks : resources.node_counts.back();
  }
  return warnings;
}

}  // namespace sluice
