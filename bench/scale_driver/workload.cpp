#include "workload.h"

#include <algorithm>

#include "base/file.h"
#include "config/config.h"

namespace sluice::bench {
namespace {

constexpr std::uint32_t kUsers = 2000;
constexpr std::uint32_t kBlockSize = 32;

std::string slurm_conf(std::uint32_t nodes, Case kind) {
  const auto share = [&](std::uint32_t percent) { return nodes * percent / 100; };
  auto text = format(
      "ClusterName=scale\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nGresTypes=gpu\n"
      "DefMemPerCPU=2000\nSlurmdTimeout=0\nSlurmdParameters=config_overrides\n"
      "NodeName=n[1-{}] Sockets=2 CoresPerSocket=32 RealMemory=256000 Features=intel\n"
      "NodeName=n[{}-{}] Sockets=2 CoresPerSocket=64 RealMemory=512000 Features=amd\n"
      "NodeName=n[{}-{}] Sockets=2 CoresPerSocket=32 RealMemory=2000000 Features=fat Weight=10\n"
      "NodeName=n[{}-{}] Sockets=2 CoresPerSocket=32 RealMemory=1000000 Gres=gpu:8 Weight=20\n"
      "PartitionName=cpu Nodes=n[1-{}] Default=YES MaxTime=2-0\nPartitionName=gpu Nodes=n[{}-{}] MaxTime=2-0\n",
      share(60), share(60) + 1, share(85), share(85) + 1, share(90), share(90) + 1, nodes, share(90), share(90) + 1,
      nodes);
  if (kind == Case::Blocks) text += "TopologyPlugin=topology/block\n";
  if (kind == Case::Preemption) {
    text += format(
        "PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n"
        "PartitionName=urgent Nodes=n[1-{}] PriorityTier=10 PreemptMode=OFF\n",
        share(90));
  }
  return text;
}

std::string topology_conf(std::uint32_t nodes) {
  std::string text;
  for (std::uint32_t first = 1; first <= nodes; first += kBlockSize) {
    text +=
        format("BlockName=b{} Nodes=n[{}-{}]\n", first / kBlockSize, first, std::min(first + kBlockSize - 1, nodes));
  }
  return text + format("BlockSizes={},{},{}\n", kBlockSize, 4 * kBlockSize, 16 * kBlockSize);
}

}  // namespace

Result<ClusterConfig> make_config(const std::string& folder, std::uint32_t nodes, Case kind) {
  const auto write = [&](std::string_view name, const std::string& text) {
    return replace_file(resolve_path(folder, name), text, 0644, Durability::ProcessCrash);
  };
  SLUICE_TRY(write("slurm.conf", slurm_conf(nodes, kind)));
  SLUICE_TRY(
      write("gres.conf", format("NodeName=n[{}-{}] Name=gpu File=/dev/nvidia[0-7]\n", nodes * 90 / 100 + 1, nodes)));
  if (kind == Case::Blocks) SLUICE_TRY(write("topology.conf", topology_conf(nodes)));
  auto loaded = config::load_for_daemon(resolve_path(folder, "slurm.conf"));
  if (!loaded) return fail(loaded.error());
  return std::move(loaded->config);
}

core::Actor Workload::next_user() {
  const auto number = between(1, kUsers);
  return {.identity = {10'000 + number, 100, format("user{}", number), "science"}};
}

Resources Workload::next_resources() {
  Resources resources;
  const auto kind = between(1, 1000);
  if (kind <= 400) {
    resources.tasks = 1;
    resources.cpus_per_task = one_of({1U, 2U, 4U, 8U, 16U, 32U});
    resources.memory_per_cpu = one_of({1000, 2000, 4000});
  } else if (kind <= 500) {
    const auto gpus = one_of({1U, 1U, 2U, 4U, 8U});
    resources.min_nodes = resources.max_nodes = gpus == 8 ? one_of({1U, 1U, 2U, 4U, 16U}) : 1;
    resources.tres_per_node = format("gres/gpu:{}", gpus);
    resources.cpus_per_task = 8 * gpus;
  } else {
    const auto wide = kind <= 750 ? 1U : kind <= 990 ? one_of({2U, 2U, 4U, 8U, 16U}) : one_of({32U, 64U, 128U, 512U});
    resources.min_nodes = resources.max_nodes = std::min(wide, nodes_ / 25);
    resources.tasks_per_node = 64;
    resources.constraint = one_of({"", "", "", "intel", "amd"});
  }
  if (kind_ == Case::Distinct) {
    resources.memory_per_cpu.reset();
    resources.memory_per_node = between(1000, 250'000);
    if (resources.tasks == 1) resources.cpus_per_task = between(1, 64);
    if (resources.tasks_per_node != 0) resources.tasks_per_node = between(17, 64);
  }
  return resources;
}

JobSpec Workload::next_job() {
  JobSpec spec{.resources = next_resources(), .name = format("sweep-{}", ++made_)};
  spec.partitions = spec.resources.tres_per_node.empty() ? "cpu" : "gpu";
  spec.account = format("project{}", between(1, 200));
  spec.time_limit =
      60 * Seconds{kind_ == Case::Distinct ? between(10, 1440) : one_of({10U, 30U, 60U, 240U, 720U, 1440U})};
  spec.work_dir = spec.submit_dir = format("/scratch/{}/run", spec.account);
  spec.submit_host = "login1";
  spec.command = spec.work_dir + "/job.sh";
  spec.submit_line = format("sbatch -J {} job.sh", spec.name);
  return spec;
}

JobSpec Workload::splinter(const std::string& node) {
  auto spec = next_job();
  spec.resources = {.tasks = 1, .required_nodes = node};
  spec.partitions = "cpu";
  spec.time_limit = 2 * 86'400;
  return spec;
}

JobSpec Workload::urgent_job() {
  auto spec = next_job();
  spec.resources = {.min_nodes = nodes_ / 20, .max_nodes = nodes_ / 20, .tasks_per_node = 64};
  spec.partitions = "urgent";
  spec.time_limit = 600;
  return spec;
}

}  // namespace sluice::bench
