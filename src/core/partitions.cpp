#include "core/partitions.h"

#include <algorithm>

#include "base/hostlist.h"
#include "core/cloud.h"
#include "core/job_account.h"
#include "core/limits.h"
#include "core/reboot.h"
#include "core/reservation_access.h"
#include "core/topology.h"
#include "model/gres_request.h"
#include "model/job_tres.h"

namespace sluice::core {
namespace {

std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }
std::uint32_t as_count(std::uint64_t value) { return std::min<std::uint64_t>(value, kUnlimited); }

bool listed(const std::vector<std::string>& list, std::string_view name) {
  return std::ranges::any_of(list, [&](const auto& entry) { return iequals(entry, name); });
}

bool in_allowed_group(const PartitionConfig& partition, const Actor& actor) {
  return actor.is_superuser() || partition.allow_groups.empty() ||
         std::ranges::find_first_of(actor.groups, partition.allow_groups) != actor.groups.end();
}

// A partition's pair of settings, for each CPU or for each node, replaces the cluster's pair.
MemoryPolicy memory_policy(const MemoryPolicy& cluster, MemoryPolicy own) {
  if (!own.default_per_cpu && !own.default_per_node) {
    own.default_per_cpu = cluster.default_per_cpu;
    own.default_per_node = cluster.default_per_node;
  }
  if (!own.max_per_cpu && !own.max_per_node) {
    own.max_per_cpu = cluster.max_per_cpu;
    own.max_per_node = cluster.max_per_node;
  }
  return own;
}

// Applies DefCpuPerGPU and DefMemPerGPU, and returns whether memory for each GPU is within the policy.
bool fit_gpus(const ClusterConfig& config, const PartitionConfig& partition, const MemoryPolicy& policy,
              Resources& resources) {
  const auto gpus = least_gpus_on_node(resources);
  if (gpus == 0) return true;
  const auto own_or = [](auto own, auto cluster) { return own != 0 ? own : cluster; };
  if (resources.cpus_per_task == 0 && resources.cpus_per_gpu == 0) {
    resources.cpus_per_gpu = own_or(partition.default_cpus_per_gpu, config.default_cpus_per_gpu);
  }
  const auto memory = own_or(partition.default_memory_per_gpu, config.default_memory_per_gpu);
  if (memory != 0 && !resources.memory_per_node && !resources.memory_per_cpu && !resources.memory_per_gpu) {
    resources.memory_per_gpu = memory;
  }
  if (resources.memory_per_gpu == 0) std::swap(resources.memory_per_node, resources.memory_per_gpu);
  if (!resources.memory_per_gpu) return true;
  if (const auto max_per_cpu = policy.max_per_cpu.value_or(0); max_per_cpu != 0) {
    resources.cpus_per_gpu =
        std::max(resources.cpus_per_gpu, as_count(divide_up(*resources.memory_per_gpu, max_per_cpu)));
  }
  return policy.max_per_node.value_or(0) == 0 || *resources.memory_per_gpu <= *policy.max_per_node / gpus;
}

// Returns whether the request is within the policy. Memory beyond MaxMemPerCPU is paid for with more CPUs.
bool fit_memory(const MemoryPolicy& policy, bool consumable, Resources& resources) {
  const auto max_per_cpu = policy.max_per_cpu.value_or(0);
  const auto max_per_node = policy.max_per_node.value_or(0);
  if (!resources.memory_per_node && !resources.memory_per_cpu && !resources.memory_per_gpu) {
    if (policy.default_per_cpu.value_or(0) != 0) {
      resources.memory_per_cpu = policy.default_per_cpu;
    } else if (policy.default_per_node.value_or(0) != 0) {
      resources.memory_per_node = policy.default_per_node;
    } else if (max_per_cpu != 0) {
      resources.memory_per_cpu = max_per_cpu;
    } else if (consumable) {
      resources.memory_per_node = 0;
    }
  }
  if (resources.memory_per_cpu == 0) {
    resources.memory_per_node = 0;
    resources.memory_per_cpu.reset();
  }
  if (resources.memory_per_node == 0 && max_per_node != 0) resources.memory_per_node = max_per_node;
  if (resources.memory_per_node == 0 && max_per_cpu != 0) return resources.sharing == Sharing::Exclusive;
  if (max_per_cpu != 0 && resources.memory_per_cpu > max_per_cpu) {
    const auto factor = divide_up(*resources.memory_per_cpu, max_per_cpu);
    resources.cpus_per_task = as_count(std::max(resources.cpus_per_task, 1U) * std::uint64_t{as_count(factor)});
    resources.memory_per_cpu = divide_up(*resources.memory_per_cpu, factor);
  } else if (max_per_cpu != 0 && resources.memory_per_node) {
    resources.min_cpus_per_node =
        std::max(resources.min_cpus_per_node, as_count(divide_up(*resources.memory_per_node, max_per_cpu)));
  }
  if (max_per_node == 0) return true;
  if (!resources.memory_per_cpu) return resources.memory_per_node.value_or(0) <= max_per_node;
  // Tasks that may spread are held to the limit for the nodes that they could use.
  const auto nodes = resources.max_nodes != 0 ? resources.max_nodes : requested_tasks(resources);
  const std::uint64_t tasks = std::max<std::uint64_t>(resources.tasks_per_node, divide_up(resources.tasks, nodes));
  const auto cpus = std::max<std::uint64_t>(tasks, 1) * std::max(resources.cpus_per_task, 1U);
  return *resources.memory_per_cpu <= max_per_node / std::max<std::uint64_t>(cpus, resources.min_cpus_per_node);
}

bool exceeds_cpus_of(const ClusterConfig& config, const PartitionConfig& partition, const Resources& resources) {
  const std::uint64_t wanted = requested_cpus(resources);
  std::uint64_t total = 0;
  for (const auto index : partition.nodes) {
    if ((total += config.nodes[index].cpus) >= wanted) return false;
  }
  // One task that is too wide is a matter for the node, which has a better message.
  return requested_tasks(resources) > 1;
}

Result<> check_access(const State& state, const PartitionConfig& partition, const Actor& user, const JobSpec& spec,
                      Admission admission) {
  const auto& config = *state.config;
  const bool by_admin = user.is_superuser() || admission == Admission::ByAdmin;
  if ((partition.root_only && !by_admin) || (partition.requires_reservation && spec.resources.reservation.empty())) {
    return fail(ErrorCode::AccessDenied);
  }
  if (user.identity.uid == 0 && partition.disable_root_jobs.value_or(config.disable_root_jobs)) {
    return fail(ErrorCode::InvalidUser);
  }
  // When somebody else changes a job, its owner's groups are not known.
  const bool was_admitted = admission == Admission::Again && user.groups.empty();
  if (!was_admitted && !in_allowed_group(partition, user)) return fail(ErrorCode::GroupNotPermitted);
  if (!partition.alloc_nodes.empty() && !iequals(partition.alloc_nodes, "ALL")) {
    const auto hosts = expand_hostlist(partition.alloc_nodes).value_or(std::vector<std::string>{});
    if (!listed(hosts, spec.submit_host) && !listed(hosts, split_once(spec.submit_host, '.').before)) {
      return fail(ErrorCode::AccessDenied);
    }
  }
  // Where accounts are in use, these are limits like the partition's others: unless enforced, the job waits.
  const auto ban = partition_ban(state, partition, spec);
  if (ban != Reason::None && (!uses_accounts(state) || config.enforce_partition_limits != PartitionLimitCheck::No)) {
    return fail(ban == Reason::AccountNotAllowed ? ErrorCode::InvalidAccount : ErrorCode::InvalidQos);
  }
  return {};
}

bool is_matter_of_size(const Error& error) {
  return error.code == ErrorCode::InvalidNodeCount || error.code == ErrorCode::TooManyCpus ||
         (error.code == ErrorCode::NodeConfigUnavailable && error.detail.empty());
}

bool is_closed(const PartitionConfig& partition) {
  return partition.state == PartitionState::Drain || partition.state == PartitionState::Inactive;
}

// A closed partition hands its jobs to its Alternate.
const PartitionConfig* follow_alternates(const ClusterConfig& config, const PartitionConfig* partition) {
  for (std::size_t hops = 0; hops < config.partitions.size(); ++hops) {
    const auto* alternate = is_closed(*partition) ? find_partition(config, partition->alternate) : nullptr;
    if (alternate == nullptr) break;
    partition = alternate;
  }
  return partition;
}

Result<std::vector<const PartitionConfig*>> named_partitions(const ClusterConfig& config, std::string_view names) {
  std::vector<const PartitionConfig*> found;
  const auto add = [&](const PartitionConfig* partition) {
    partition = follow_alternates(config, partition);
    if (std::ranges::find(found, partition) == found.end()) found.push_back(partition);
  };
  for (const auto name : split(names)) {
    const auto* partition = find_partition(config, name);
    if (partition == nullptr) {
      return fail(ErrorCode::InvalidPartition, format("invalid partition specified: {}", printable(name)));
    }
    add(partition);
  }
  if (!found.empty()) return found;
  const auto fallback = std::ranges::find_if(config.partitions, &PartitionConfig::is_default);
  if (fallback == config.partitions.end()) return fail(ErrorCode::NoDefaultPartition);
  add(&*fallback);
  return found;
}

// Adds the choice once for each reservation, or none, in which the job could run. If there is no such, says why.
Result<> add_choices(State& state, const Owner& owner, const JobSpec& spec, scheduler::Choice choice,
                     std::vector<scheduler::Choice>& usable) {
  const auto names = reservations_for(state, owner, spec, *choice.partition);
  Result<> verdict = fail(ErrorCode::ReservationAccess);
  const auto before = usable.size();
  for (const auto name : names) {
    choice.resources.reservation = name;
    verdict = state.scheduler->check(choice);
    if (!verdict) continue;
    if (name == names.back()) {
      usable.push_back(std::move(choice));
      break;
    }
    usable.push_back(choice);
  }
  return usable.size() > before ? Result<>() : verdict;
}

Reason reason_to_wait(const Error& refusal) {
  if (refusal.code == ErrorCode::InvalidLicense) return Reason::Licenses;
  return refusal.code == ErrorCode::ReservationAccess ? Reason::Reservation : Reason::BadConstraints;
}

Fit fit_into(const ClusterConfig& config, const PartitionConfig& partition, const JobSpec& spec,
             const accounting::Allowance& allowance) {
  Fit fit{.choice = {&partition, spec.resources, spec.time_limit, spec.time_min}};
  auto& resources = fit.choice.resources;
  auto& time_limit = fit.choice.time_limit;
  const auto time_min = spec.time_min;
  resources.preempts_as = allowance.preempts_as;
  resources.yields_within.reset();
  resources.only_active_features = false;
  if (resources.min_nodes == 0 && partition.min_nodes > 1 && !allowance.has(QosFlag::PartitionMinNodes)) {
    resources.min_nodes = partition.min_nodes;
    if (resources.tasks != 0) resources.tasks = std::max(resources.tasks, partition.min_nodes);
  }
  if (spec.reboot) resources.sharing = Sharing::Exclusive;
  if (spec.warning.reservation) resources.yields_within = as_count(spec.warning.before);
  const auto breaks = [&](Reason violation, ErrorCode refusal) {
    fit.violation = violation;
    fit.refusal = refusal;
  };
  const auto policy = memory_policy(config.memory, partition.memory);
  if (!fit_gpus(config, partition, policy, resources) ||
      !fit_memory(policy, config.scheduling.memory_is_consumable, resources)) {
    breaks(Reason::MaxMemPerLimit, ErrorCode::InvalidMemory);
  }
  const bool may_outlast = allowance.has(QosFlag::PartitionTimeLimit);
  if (time_limit == 0) {
    const auto longest = may_outlast && allowance.max_wall < kForever ? kForever : partition.max_time;
    time_limit =
        std::min({partition.default_time != 0 ? partition.default_time : kForever, longest, allowance.max_wall});
    time_limit = std::max({time_limit, time_min, Seconds{1}});
  }
  if (time_min != 0 && time_min <= allowance.max_wall && !spec.time_granted)
    time_limit = std::min(time_limit, allowance.max_wall);
  const bool too_long = time_limit > partition.max_time && !spec.time_granted && !may_outlast;
  if (too_long && time_min != 0 && time_min <= partition.max_time) {
    time_limit = partition.max_time;
  } else if (too_long) {
    breaks(Reason::PartitionTimeLimit, ErrorCode::InvalidTimeLimit);
  }
  if (exceeds_cpus_of(config, partition, resources)) breaks(Reason::PartitionConfig, ErrorCode::TooManyCpus);
  const auto most_nodes = allowance.has(QosFlag::PartitionMaxNodes) ? kUnlimited : partition.max_nodes;
  const auto least_nodes = allowance.has(QosFlag::PartitionMinNodes) ? 0 : partition.min_nodes;
  if (requested_nodes(resources) > std::min<std::size_t>(most_nodes, partition.nodes.size()) ||
      (resources.max_nodes != 0 && resources.max_nodes < least_nodes)) {
    breaks(Reason::PartitionNodeLimit, ErrorCode::InvalidNodeCount);
  }
  return fit;
}

}  // namespace

Fit fit_job(const State& state, const PartitionConfig& partition, const JobRecord& job) {
  const auto& terms = *terms_of(state, job, partition);
  auto fit = fit_into(*state.config, partition, *job.spec, terms.allowance);
  if (!terms.rules.empty()) narrow_to_limits(state, terms, *job.spec, fit.choice);
  if (lacks_its_qos(state, partition)) fit.violation = Reason::InvalidQos;
  return fit;
}

bool lacks_its_qos(const State& state, const PartitionConfig& partition) {
  return !partition.qos.empty() && state.directory.find_qos(partition.qos) == nullptr;
}

bool is_shown_to(const PartitionConfig& partition, const Actor& actor) {
  return actor.operates() || (!partition.hidden && in_allowed_group(partition, actor));
}

bool is_open_to(const PartitionConfig& partition, const Actor& actor) {
  return (!partition.root_only || actor.is_superuser()) && in_allowed_group(partition, actor);
}

Result<> admit(State& state, const Actor& user, JobSpec& spec, Admission admission) {
  const auto& config = *state.config;
  const auto partitions = named_partitions(config, spec.partitions);
  if (!partitions) return fail(partitions.error());
  SLUICE_TRY(choose_account(state, user.identity, *partitions, spec));
  SLUICE_TRY(admit_to_reservations(state, user, spec));
  const auto enforce = config.enforce_partition_limits;
  const auto* qos = spec.qos.empty() ? state.directory.qos(kNormalQos) : state.directory.find_qos(spec.qos);
  std::vector<std::string> open;
  std::optional<Error> problem;
  bool could_run = false;
  for (const auto* partition : *partitions) {
    auto verdict = check_access(state, *partition, user, spec, admission);
    if (admission != Admission::Again && is_closed(*partition)) verdict = fail(ErrorCode::PartitionNotAvailable);
    const auto allowance = accounting::allowance_of(config, state.directory, qos, *partition);
    if (verdict && allowance.has(QosFlag::RequiresReservation) && spec.resources.reservation.empty())
      verdict = fail(ErrorCode::InvalidQos, "the QOS can be used only in a reservation");
    if (verdict) open.push_back(partition->name);
    const auto fit = fit_into(config, *partition, spec, allowance);
    const bool over_limit = fit.violation != Reason::None;
    const bool is_unknown = state.cloud && awaits_shape(state, *partition);
    if (verdict && over_limit && !is_unknown && enforce != PartitionLimitCheck::No) verdict = fail(fit.refusal);
    if (!verdict && enforce == PartitionLimitCheck::All) return verdict;
    if (verdict && !is_unknown) {
      std::vector<scheduler::Choice> usable;
      verdict = add_choices(state, user.identity, spec, fit.choice, usable);
      // Beyond a limit that is not enforced it waits, for the partition may yet grow.
      const bool outgrows = fit.violation == Reason::PartitionNodeLimit || fit.violation == Reason::PartitionConfig;
      if (!verdict && outgrows && is_matter_of_size(verdict.error())) verdict = {};
    }
    could_run = could_run || verdict;
    if (!verdict && !problem) problem = verdict.error();
  }
  if (!could_run) return fail(*problem);
  spec.partitions = join(open);
  return {};
}

void apply_defaults(const State& state, JobRecord& job) {
  const auto* partition = find_partition(*state.config, split_once(job.spec->partitions, ',').before);
  if (partition == nullptr) return;
  const auto choice = fit_job(state, *partition, job).choice;
  job.time_limit = job.spec->time_limit != 0 ? job.spec->time_limit : choice.time_limit;
  job.memory_per_node = choice.resources.memory_per_node;
  job.memory_per_cpu = choice.resources.memory_per_cpu;
  note_tres_asked(*state.config, *partition, choice.resources, job);
}

Choices choices_of(State& state, const JobRecord& job) {
  Choices choices{.obstacle = Reason::PartitionConfig};
  for (const auto name : split(job.spec->partitions)) {
    const auto* partition = find_partition(*state.config, name);
    if (partition == nullptr) continue;
    auto fit = fit_job(state, *partition, job);
    if (state.now >= switch_deadline(*state.config, job)) fit.choice.resources.switches = 0;
    fit.choice.resources.only_active_features = !may_change_features(state, job);
    if (partition->state == PartitionState::Down) {
      choices.obstacle = Reason::PartitionDown;
    } else if (partition->state == PartitionState::Inactive) {
      choices.obstacle = Reason::PartitionInactive;
    } else if (const auto ban = partition_ban(state, *partition, *job.spec); ban != Reason::None) {
      choices.obstacle = ban;
    } else if (fit.violation != Reason::None) {
      choices.obstacle = fit.violation;
    } else if (const auto added = add_choices(state, job.owner, *job.spec, std::move(fit.choice), choices.usable);
               !added) {
      choices.obstacle = reason_to_wait(added.error());
    }
  }
  return choices;
}

}  // namespace sluice::core
