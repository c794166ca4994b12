#include "steps/allocator.h"

#include <algorithm>
#include <set>

#include "base/hostlist.h"
#include "base/text.h"
#include "model/file_pattern.h"
#include "model/job_tres.h"
#include "model/limits.h"
#include "steps/demand.h"
#include "steps/rank_programs.h"
#include "steps/step_variables.h"

namespace sluice::steps {
namespace {

// Far above MaxStepCount, and below the ids that have names.
constexpr StepId kFirstHelperStep = 0xf0000000;
constexpr StepId kHelperSteps = 0x0f000000;

std::string distribution_name(const Distribution& distribution, std::size_t tasks, std::size_t nodes) {
  switch (distribution.nodes) {
    case NodeSpread::Block: return "Block";
    case NodeSpread::Cyclic: return "Cyclic";
    case NodeSpread::Plane: return "Plane";
    case NodeSpread::Arbitrary: return "Arbitrary";
    case NodeSpread::Default: break;
  }
  return tasks > nodes ? "Block" : "Cyclic";
}

void add_part(wire::StepLayout& layout, const JobRecord& job, const Demand& demand,
              std::vector<wire::StepPlace> places) {
  std::vector<std::string> names;
  for (auto& place : places) {
    names.push_back(place.node);
    place.part = static_cast<std::uint32_t>(layout.parts.size());
    layout.places.push_back(std::move(place));
  }
  layout.parts.push_back({.attempt = attempt_of(job),
                          .job = job.id,
                          .het_offset = job.het ? job.het->offset : 0,
                          .node_list = fold_hostlist(names),
                          .first_rank = layout.tasks,
                          .tasks = demand.tasks,
                          .cpus_per_task = demand.needs.cpus_per_task,
                          .distribution = distribution_name(demand.distribution, demand.tasks, names.size())});
  layout.tasks += demand.tasks;
}

// Interactive and helper steps: one task on each of some nodes, beside whatever runs there.
wire::PartSpec beside_others(std::string nodes) {
  return {.resources = {.required_nodes = std::move(nodes)}, .sharing = wire::StepSharing::ExternalLauncher};
}

wire::StepWaiting holders_of(const Demand& demand, std::span<const JobNode> nodes) {
  std::set<StepId> holders;
  const bool only_required = demand.required >= demand.max_nodes;
  for (const auto node :
       std::span(demand.candidates).first(only_required ? demand.required : demand.candidates.size())) {
    for (const auto& [step, place] : nodes[node].holdings) {
      if (place.holds_cpus || place.holds_memory || place.holds_gres) holders.insert(step);
    }
  }
  return {{holders.begin(), holders.end()}};
}

Result<std::vector<std::uint32_t>> offsets_of(const wire::StepSpec& spec, std::uint32_t opened,
                                              std::size_t components) {
  std::vector<std::uint32_t> offsets;
  if (spec.parts.empty() || spec.parts.size() > kMaxComponents) {
    return fail(ErrorCode::Malformed, format("a step has 1 to {} parts", kMaxComponents));
  }
  for (const auto& part : spec.parts) {
    // In an ordinary job, the parts of a heterogeneous step share out its nodes.
    const bool shared = components == 1 && spec.parts.size() > 1;
    const auto offset = shared ? 0 : part.het_offset.value_or(opened);
    if (offset >= components) {
      return fail(format("Requested het-group offset exceeds highest hetjob index ({} > {})", offset, components - 1));
    }
    if (!shared && std::ranges::count(offsets, offset) != 0)
      return fail(format("Duplicate het groups in single srun: {}", offset));
    if (part.command.empty() && part.programs.empty()) return fail(ErrorCode::Malformed, "the step has no command");
    offsets.push_back(offset);
  }
  return offsets;
}

// `earlier` has the places of the step's earlier parts in the same job.
Result<Demand> demand_of(wire::StepKind kind, const wire::PartSpec& part, std::span<const JobNode> idle,
                         std::span<const wire::StepPlace> earlier, const JobRecord& job, const NodeSettings& settings,
                         std::vector<std::string>& warnings) {
  const auto read = [&](const wire::PartSpec& asked) { return read_demand(asked, job, idle, settings, warnings); };
  if (job.allocation.batch_share >= idle.size()) return fail(ErrorCode::AlreadyDone);
  if (kind == wire::StepKind::Helper) return read(beside_others(part.resources.required_nodes));
  if (kind == wire::StepKind::Interactive) return read(beside_others(idle[job.allocation.batch_share].share->node));
  if (earlier.empty()) return read(part);
  auto elsewhere = part;
  auto& excluded = elsewhere.resources.excluded_nodes;
  for (const auto& place : earlier) excluded += (excluded.empty() ? "" : ",") + place.node;
  return read(elsewhere);
}

void name_srun_files(wire::StepLayout& layout, const wire::StepSpec& spec, const JobRecord& job) {
  const auto path_of = [&](const wire::StreamSpec& stream) -> std::string {
    if (stream.route != wire::Route::Srun || stream.pattern.empty()) return {};
    // srun opens it, so --chdir does not move it.
    return expand_file_pattern(stream.pattern, ".", job, {.step = layout.id});
  };
  layout.input_path = path_of(spec.input);
  layout.output_path = path_of(spec.output);
  layout.error_path = path_of(spec.error);
}

}  // namespace

Allocator::Allocator(std::vector<JobPtr> components, std::vector<NodeFacts> nodes, NodeSettings settings,
                     std::vector<StepId> next_ids)
    : components_(std::move(components)),
      settings_(std::move(settings)),
      next_ids_(std::move(next_ids)),
      holdings_(components_.size()) {
  next_ids_.resize(components_.size() + 1);
  for (auto& node : nodes) facts_[node.name] = std::move(node);
}

std::vector<JobNode> Allocator::nodes_of(std::uint32_t offset, const Holdings& holdings) const {
  static const NodeFacts kNoFacts;
  std::vector<JobNode> nodes;
  for (const auto& share : components_[offset]->allocation.shares) {
    const auto facts = facts_.find(share.node);
    auto& node = nodes.emplace_back(&share, facts == facts_.end() ? &kNoFacts : &facts->second);
    if (const auto held = holdings.find(share.node); held != holdings.end()) node.holdings = held->second;
  }
  return nodes;
}

Decision Allocator::allocate(const wire::StepSpec& spec, std::uint32_t opened) {
  const auto offsets = offsets_of(spec, opened, components_.size());
  if (!offsets) return offsets.error();
  if (const auto& only = spec.parts.front(); spec.kind == wire::StepKind::Helper &&
                                             components_.size() > spec.parts.size() && opened == 0 &&
                                             !only.het_offset && only.resources.required_nodes.empty()) {
    auto everywhere = spec;  // A file for a heterogeneous job is for all of it.
    everywhere.parts.resize(components_.size(), only);
    for (std::uint32_t offset = 0; offset < components_.size(); ++offset) everywhere.parts[offset].het_offset = offset;
    return allocate(everywhere);
  }
  Granted granted;
  auto& layout = granted.launch.layout;
  std::optional<wire::StepWaiting> waiting;
  for (std::size_t at = 0; at < spec.parts.size(); ++at) {
    const auto offset = (*offsets)[at];
    const auto& job = *components_[offset];
    const auto& part = spec.parts[at];
    const auto idle = nodes_of(offset, {});
    const auto earlier = std::span(layout.places).first(components_.size() == 1 ? layout.places.size() : 0);
    const auto demand = demand_of(spec.kind, part, idle, earlier, job, settings_, granted.warnings);
    if (!demand) return demand.error();
    const auto nodes = nodes_of(offset, holdings_[offset]);
    auto places = place_demand(*demand, nodes, layout.tasks);
    if (!places) {
      if (!waiting) waiting = holders_of(*demand, nodes);
      places = place_demand(*demand, idle, layout.tasks);
    }
    if (!places) return explain_misfit(*demand, idle);
    if (const auto covered = check_rank_programs(part, demand->tasks); !covered) return covered.error();
    add_part(layout, job, *demand, std::move(*places));
  }
  if (waiting) return std::move(*waiting);
  const auto id = take_id(spec.kind, layout);
  if (!id) return id.error();
  layout.id = *id;
  name_srun_files(layout, spec, *components_[offsets->front()]);
  layout.append = spec.append || (settings_.append_output && !spec.truncate);
  restore(layout);
  granted.launch.spec = spec;
  describe_step(granted.launch, components_, settings_.cluster_name);
  return granted;
}

Result<StepId> Allocator::take_id(wire::StepKind kind, const wire::StepLayout& layout) {
  if (kind == wire::StepKind::Helper) return kFirstHelperStep + next_ids_.back()++ % kHelperSteps;
  if (kind == wire::StepKind::Interactive) {
    const auto& others = holdings_[layout.parts.front().het_offset][layout.places.front().node];
    if (std::ranges::count(others, kInteractiveStep, &Holding::step) == 0) return kInteractiveStep;
    return fail("The job already has an interactive step");
  }
  StepId id = 0;
  for (const auto& part : layout.parts) id = std::max(id, next_ids_[part.het_offset]);
  if (id >= std::min(settings_.max_step_count, kFirstHelperStep)) return fail("Step limit reached for this job");
  return id;
}

void Allocator::restore(const wire::StepLayout& layout) {
  for (const auto& place : layout.places) {
    const auto offset = layout.parts[place.part].het_offset;
    holdings_[offset][place.node].push_back({layout.id, place});
    if (layout.id < kFirstHelperStep) next_ids_[offset] = std::max(next_ids_[offset], layout.id + 1);
  }
}

void Allocator::release(const wire::StepLayout& layout) {
  for (const auto& place : layout.places) {
    std::erase_if(holdings_[layout.parts[place.part].het_offset][place.node],
                  [&](const Holding& holding) { return holding.step == layout.id; });
  }
}

void Allocator::revise(const JobPtr& job) {
  for (auto& component : components_) {
    if (component->key == job->key) component = job;
  }
}

std::vector<StepRecord> records_of(const wire::StepLaunch& launch, Instant now) {
  const auto& [spec, layout] = launch;
  std::vector<StepRecord> records;
  if (spec.kind == wire::StepKind::Helper) return records;
  for (const auto& part : layout.parts) {
    if (!records.empty() && records.back().attempt == part.attempt) {
      records.back().node_list += "," + part.node_list;
      records.back().tasks += part.tasks;
      continue;
    }
    records.push_back({.attempt = part.attempt,
                       .id = layout.id,
                       .name = spec.kind == wire::StepKind::Interactive ? "interactive" : spec.name,
                       .start_time = now,
                       .time_limit = spec.time_limit == 0 ? kForever : spec.time_limit,
                       .node_list = part.node_list,
                       .tasks = part.tasks,
                       .distribution = part.distribution,
                       .submit_line = spec.submit_line,
                       .srun_host = spec.srun_host,
                       .srun_pid = spec.srun_pid});
    const wire::PartSpec& asked = spec.parts[&part - layout.parts.data()];
    records.back().container = asked.container;
    records.back().container_id = asked.container_id;
    records.back().container_type = asked.container_type;
    records.back().cpu_frequency = asked.cpu_frequency;
  }
  for (const auto& place : layout.places) {
    auto& record = *std::ranges::find(records, layout.parts[place.part].attempt, &StepRecord::attempt);
    ++record.nodes;
    record.cpus += place.cpus;
    record.memory += place.memory;
    add_to(record.gres, tres_of(place.gres));
  }
  return records;
}

}  // namespace sluice::steps
