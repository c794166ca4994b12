#include "core/node_figures.h"

#include <algorithm>

#include "core/listing.h"
#include "model/specialized.h"

namespace sluice::core {
namespace {

bool is_out(const NodeRecord& record) { return record.down || record.drain || record.fail; }

void set_spell(Spells& spells, bool lasts, Instant now) {
  if (lasts == (spells.since != 0)) return;
  const Seconds length = std::max<Seconds>(now - spells.since, 0);
  spells.since = lasts ? now : 0;
  if (lasts) return;
  spells.seconds += length;
  spells.by_length.resize(kSpellBounds.size() + 1);
  ++spells.by_length[std::ranges::lower_bound(kSpellBounds, length) - kSpellBounds.begin()];
}

GpuSplit gpus_of(const State& state, const Node& node) {
  const auto index = state.index_of(node);
  const auto all = count_gres(state.config->gres_layouts[state.config->nodes[index].gres_layout], kGpu);
  if (all == 0 || node.record.power.stage == PowerStage::Off) return {};
  const auto allocated = std::min(all, count_gres(state.scheduler->load(index).gres, kGpu));
  if (is_out(node.record) || node.record.future) return {.allocated = allocated, .unavailable = all - allocated};
  return {.allocated = allocated, .idle = all - allocated};
}

}  // namespace

wire::NodeStanding standing_of(State& state, const Node& node) {
  const auto index = state.index_of(node);
  const auto& record = node.record;
  const auto& by_node = state.reservations.by_node;
  const auto* reservation = by_node.empty() ? nullptr : by_node[index];
  return {.name = record.name,
          .reason = record.reason,
          .down = record.down,
          .drain = record.drain,
          .fail = record.fail,
          .future = record.future,
          .registered = !record.incarnation.empty(),
          .responding = node.connected,
          .completing = is_completing(state, node),
          .invalid_registration = node.invalid_registration,
          .reserved = reservation != nullptr,
          .maintenance = reservation != nullptr && reservation->has(ReservationFlag::Maintenance),
          .effective_cpus = effective_cpus(state.config->nodes[index]),
          .allocated_cpus = node.jobs.empty() ? 0 : state.scheduler->load(index).cpus,
          .reboot_requested = record.reboot == RebootStage::Requested,
          .reboot_issued = record.reboot == RebootStage::Issued,
          .power = record.power.stage,
          .wants_down = record.power.wants_down,
          .wants_up = record.power.wants_up,
          .cloud = state.config->nodes[index].state == InitialNodeState::Cloud};
}

wire::NodeFigures figures_of(State& state, const Node& node) {
  const auto index = state.index_of(node);
  const auto& defined = state.config->nodes[index];
  return {.index = index,
          .standing = standing_of(state, node),
          .cpus = defined.cpus,
          .memory = defined.memory,
          .effective_memory = defined.memory - std::min(defined.memory, defined.specialized_memory),
          .allocated_memory = node.jobs.empty() ? 0 : state.scheduler->load(index).memory,
          .health = node.health,
          .tally = node.record.tally};
}

void update_tally(State& state, Node& node) {
  auto& record = node.record;
  // Saving one that has never registered would make the State of its definition stick.
  if (record.incarnation.empty() && !record.tally) return;
  static const NodeTally nothing;
  const NodeTally& known = record.tally ? **record.tally : nothing;
  const bool unavailable = record.down || (is_out(record) && node.jobs.empty());
  const bool draining = is_out(record) && !unavailable;
  const bool was_unavailable = known.unavailable.since != 0;
  const bool was_draining = known.draining.since != 0;
  const auto gpus = gpus_of(state, node);
  if (unavailable == was_unavailable && draining == was_draining && gpus == known.gpus) return;
  auto tally = std::make_shared<NodeTally>(known);
  if (is_out(record) && !was_unavailable && !was_draining) ++tally->failures;
  set_spell(tally->unavailable, unavailable, state.now);
  set_spell(tally->draining, draining, state.now);
  tally->gpu_seconds = gpu_seconds_until(known, state.now);
  tally->gpus_since = std::max(state.now, known.gpus_since);
  tally->gpus = gpus;
  record.tally = std::move(tally);
  state.batch.nodes.push_back(record);
}

}  // namespace sluice::core
