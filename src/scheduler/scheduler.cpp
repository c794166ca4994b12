#include "scheduler/scheduler.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "scheduler/agenda.h"
#include "scheduler/allocation.h"
#include "scheduler/census.h"
#include "scheduler/cohorts.h"
#include "scheduler/job_placer.h"
#include "scheduler/plan.h"
#include "scheduler/preemption.h"
#include "scheduler/shape_table.h"
#include "scheduler/term_reasons.h"
#include "scheduler/turns.h"

namespace sluice::scheduler {
namespace {

// In units of Placer::work(). More makes fewer and longer calls.
constexpr std::uint64_t kWorkPerCall = 2000;
constexpr std::uint64_t kWorkPerEstimate = 50'000;
// How far into a partition's queue its first job that could run is looked for.
constexpr std::size_t kMaxLookForFirst = 10'000;
constexpr std::size_t kMaxAheadNamed = 5;

}  // namespace

struct Scheduler::State {
  State(std::shared_ptr<const ClusterConfig> given, const accounting::Directory* accounts)
      : config(std::move(given)), directory(accounts) {}

  struct Running {
    std::vector<Position> nodes;
    bool has_limit = false;
  };

  std::shared_ptr<const ClusterConfig> config;
  const accounting::Directory* directory;
  Inventory inventory{*config};
  ShapeTable shapes{inventory, directory};
  Ledger ledger{inventory};
  Placer placer{ledger};
  JobPlacer job_placer{ledger, placer};
  Agenda agenda{ledger};
  Plan plan{ledger, placer, agenda};
  Cohorts cohorts{config->priority.points_per_second()};
  Preemption preemption{ledger, placer, agenda, plan, directory};
  Turns turns{ledger, directory};
  TermReasons term_reasons{ledger, placer};
  std::map<JobKey, QueuedJob> queued;
  std::unordered_map<JobKey, Running> running;
  std::size_t running_with_limit = 0;
  std::uint64_t trials = 0;
  // Each lane's first job that could run, as far as it was asked for since the last change.
  std::map<std::uint32_t, JobKey> first_in_line;

  bool fits_configured(const Demand& demand) {
    return demand.shape->fits_configured.holds(demand.memory, [&] { return placer.find(demand, {}).has_value(); });
  }

  // --switches is a wish, and one that can never come true is not waited for.
  Result<Demand> demand_of(const Choice& choice) {
    auto demand = shapes.demand_of(choice);
    if (!demand || choice.resources.switches == 0 || fits_configured(*demand)) return demand;
    auto relaxed = choice;
    relaxed.resources.switches = 0;
    return shapes.demand_of(relaxed);
  }

  std::optional<Request> request_of(const Choice& choice) {
    auto demand = demand_of(choice);
    if (!demand) return std::nullopt;
    const auto limit = choice.time_limit > 0 ? std::min(choice.time_limit, kForever) : kForever;
    return Request{std::move(*demand), limit, choice.time_min > 0 ? std::min(choice.time_min, limit) : limit};
  }

  // A choice that check() would refuse is left out. A companion's stays, so that the others keep their numbers.
  void fill(QueuedJob& job, const Candidate& candidate) {
    job.user = candidate.user;
    job.copies = candidate.copies;
    job.gets_promises = candidate.gets_promises;
    for (const auto& component : std::span(candidate.components).subspan(1)) {
      if (!job.other_components) job.other_components = std::make_unique<std::vector<Companion>>();
      auto& companion = job.other_components->emplace_back(component.key);
      for (const auto& choice : component.choices) {
        companion.choices.push_back(request_of(choice).value_or(Request{{std::make_shared<const Shape>()}}));
      }
    }
    const auto& [key, choices] = candidate.components.front();
    job.entries.reserve(choices.size());
    for (std::uint32_t index = 0; index < choices.size(); ++index) {
      auto request = request_of(choices[index]);
      if (!request) continue;
      const auto bonus = choices[index].resources.reservation.empty() ? 0 : kReservedTier;
      Rank rank{.tier = choices[index].partition->priority_tier + bonus,
                .choice = index,
                .points = static_cast<double>(candidate.priority) + choices[index].points,
                .sequence = candidate.sequence,
                .job = key};
      if (candidate.ageing_since) cohorts.start_ageing(rank, *candidate.ageing_since);
      if (const auto& choice = choices[index]; choice.association != 0)
        cohorts.give_share(rank, choice.association, choice.share_points);
      job.entries.push_back({rank, std::move(*request), &job});
    }
  }

  void link(QueuedJob& job) {
    for (auto& entry : job.entries) {
      agenda.add(entry);
      plan.add(entry);
      cohorts.add(entry.rank);
    }
    first_in_line.clear();
  }

  void unlink(JobKey key, const QueuedJob& job) {
    preemption.limit_rooms(key, 0);
    for (const auto& entry : job.entries) {
      agenda.remove(entry);
      plan.remove(entry);
      cohorts.remove(entry.rank);
    }
    plan.revoke(key);
    first_in_line.clear();
  }

  void keep_time(Instant now) {
    if (!cohorts.move_to(now)) return;
    agenda.reorder();
    plan.discard();
    first_in_line.clear();
  }

  void vacate(JobKey key) {
    const auto found = running.find(key);
    if (found == running.end()) return;
    turns.vacate(key);
    for (const auto node : found->second.nodes) {
      ledger.remove_running(node, key);
      agenda.room_gained(node);
    }
    agenda.licenses_gained(ledger.licenses().remove_running(key));
    running_with_limit -= found->second.has_limit ? 1 : 0;
    running.erase(found);
    plan.outdate();
  }

  // Replaces a job that would pass the first in line by the shortest that can.
  const Entry* shortest_backfill(const Entry& entry, PlacedJob& placed, Instant now) {
    if (!config->scheduling.shortest_first || !plan.has_promise_ahead(entry)) return &entry;
    for (const auto* shorter : agenda.shorter_than(entry)) {
      auto instead = job_placer.place_now(*shorter, now);
      if (!instead) continue;
      placed = std::move(*instead);
      return shorter;
    }
    return &entry;
  }

  // Whether the plan reached as far as the entry, and so was heeded.
  bool was_planned_up_to(const Entry& entry, Instant now) {
    return plan.extend(entry.rank, now, placer.work() + kWorkPerCall) == Plan::Progress::Unchanged;
  }

  std::optional<PlacedJob> attempt(const Agenda::Trial& trial, Instant now) {
    const auto& entry = *trial.entry;
    placer.take_shortfall();
    auto placed = job_placer.place_now(entry, now, trial.changed);
    if (!placed && preemption.has_all_rooms(entry)) {
      agenda.skip(entry);
      return std::nullopt;
    }
    const auto displacing = preemption.view_of(entry, now);
    const bool displaces = !placed && displacing;
    if (displaces) placed = job_placer.place(entry, *displacing, trial.changed);
    if (!placed) {
      note_failure(trial, displacing.value_or(job_placer.present(entry, now)));
      return std::nullopt;
    }
    // Only a job that fits as things stand is worth planning for those ahead of it.
    if (!was_planned_up_to(entry, now)) return std::nullopt;
    if (!config->scheduling.backfill && plan.has_promise_ahead(entry)) {
      agenda.failed(entry, {}, {.nodes = 1});
      return std::nullopt;
    }
    if (!displaces && plan.defend(entry, *placed, now)) return std::nullopt;
    if (displaces) return preemption.make_room(entry, *displacing, std::move(*placed));
    const auto& chosen = *shortest_backfill(entry, *placed, now);
    if (&chosen != &entry && !was_planned_up_to(chosen, now)) return std::nullopt;
    job_placer.lengthen(chosen, *placed);
    return placed;
  }

  Start start_of(const PlacedJob& placed) const {
    Start start{.time = placed.front().fit.begin};
    start.components.reserve(placed.size());
    for (const auto& [key, choice, request, time_limit, fit] : placed) {
      start.components.push_back({key, choice, allocation_of(inventory, request->demand, fit), time_limit});
    }
    return start;
  }

  void note_failure(const Agenda::Trial& trial, View view) {
    const auto& entry = *trial.entry;
    const auto shortfall = placer.take_shortfall();
    if (trial.floor) {
      view.duration = trial.floor->duration;
      if (!placer.find({entry.request.demand.shape, trial.floor->memory}, view, trial.changed)) {
        return agenda.failed(entry, *trial.floor, placer.take_shortfall());
      }
    }
    agenda.failed(entry, entry.size(), shortfall);
  }

  bool is_first_in_line(const Entry& entry) {
    const auto [first, unknown] = first_in_line.try_emplace(entry.lane());
    if (unknown) {
      std::size_t looked_at = 0;
      const auto& queue = plan.queue(entry.lane());
      for (const auto* other = queue.first(); other != nullptr; other = queue.after(*other)) {
        if (plan.could_run(*other)) first->second = other->rank.job;
        if (first->second != JobKey::None || ++looked_at == kMaxLookForFirst) break;
      }
    }
    return first->second == entry.rank.job;
  }

  std::string fold(std::span<const Position> positions) const {
    std::vector<NodeIndex> nodes;
    for (const auto position : positions) nodes.push_back(inventory.node(position));
    std::ranges::sort(nodes);
    return fold_nodes(*config, nodes);
  }

  Waiting waiting_for_nodes(const QueuedJob& job) const {
    std::vector<Position> missing;
    const auto note = [&](const Request& request) {
      for (const auto& required : request.demand.shape->extent.required) {
        if (!ledger.usable(required.node)) missing.push_back(required.node);
      }
    };
    note(job.entries.front().request);
    for (const auto& companion : job.companions()) note(companion.choices.front());
    if (missing.empty()) return {Reason::NodesNotAvailable};
    return {Reason::ReqNodeNotAvail, ", UnavailableNodes:" + fold(missing)};
  }
};

Scheduler::Scheduler(std::shared_ptr<const ClusterConfig> config, const accounting::Directory* directory)
    : state_(std::make_unique<State>(std::move(config), directory)) {}

Scheduler::~Scheduler() = default;

Result<> Scheduler::check(const Choice& choice) {
  const auto demand = state_->demand_of(choice);
  SLUICE_TRY(demand);
  const auto& shape = *demand->shape;
  if (const auto& reservation = choice.resources.reservation; !reservation.empty()) {
    if (state_->ledger.bookings().find(reservation) == nullptr) return fail(ErrorCode::InvalidReservation);
    shape.fits_configured = {};  // Its nodes may have changed.
  }
  if (state_->fits_configured(*demand)) return {};
  return fail(explain_misfit(state_->inventory, choice, shape));
}

void Scheduler::set_usable(NodeIndex node, bool usable) {
  auto& state = *state_;
  const auto position = state.inventory.position(node);
  if (state.ledger.usable(position) == usable) return;
  state.ledger.set_usable(position, usable);
  state.plan.usable_nodes_changed();
  state.plan.discard();
  state.first_in_line.clear();
  state.term_reasons.forget();
  usable ? state.agenda.room_gained(position) : state.preemption.node_lost(position);
}

void Scheduler::set_sleep_depth(NodeIndex node, std::uint8_t depth) {
  state_->ledger.set_depth(state_->inventory.position(node), depth);
}

void Scheduler::rearrange(std::shared_ptr<const Topology> topology) {
  state_->inventory.rearrange(std::move(topology));
  state_->plan.usable_nodes_changed();
  state_->plan.discard();
  state_->agenda.reconsider_all();
}

NodeLoad Scheduler::load(NodeIndex node) const {
  const auto& ledger = state_->ledger;
  const auto position = state_->inventory.position(node);
  const auto& type = state_->inventory.type(position);
  const auto used = ledger.in_use(position);
  std::vector<Gres> gres(type.gres.begin(), type.gres.end());
  for (std::size_t slot = 0; slot < gres.size(); ++slot)
    gres[slot].count = gres[slot].never_used_up ? 0 : used.gres[slot];
  return {type.usable_cpus - ledger.free_now(position).cpus.count(), used.memory, ledger.owner(position),
          std::move(gres)};
}

std::uint64_t Scheduler::licenses_used(std::uint32_t license, std::uint32_t layer) const {
  return state_->ledger.licenses().used({license, layer});
}

void Scheduler::set_reservations(std::span<const Reservation> reservations) {
  auto& state = *state_;
  state.plan.discard();
  state.ledger.bookings().replace(reservations);
  state.plan.usable_nodes_changed();
  state.first_in_line.clear();
  state.term_reasons.forget();
  state.agenda.reconsider_all();
}

void Scheduler::enqueue(const Candidate& candidate) {
  const auto key = candidate.components.front().key;
  dequeue(key);
  auto& job = state_->queued[key];
  state_->fill(job, candidate);
  if (job.copies > 0) state_->link(job);
}

void Scheduler::set_copies(JobKey key, std::uint32_t copies) {
  const auto found = state_->queued.find(key);
  if (found == state_->queued.end()) return;
  auto& job = found->second;
  const auto before = std::exchange(job.copies, copies);
  if (before == copies) return;
  if (before == 0) return state_->link(job);
  if (copies == 0) return state_->unlink(key, job);
  for (auto& entry : job.entries) state_->plan.recount(entry);
  state_->preemption.limit_rooms(key, copies);
  state_->plan.revoke(key);
}

void Scheduler::dequeue(JobKey key) {
  const auto found = state_->queued.find(key);
  if (found == state_->queued.end()) return;
  if (found->second.copies > 0) state_->unlink(key, found->second);
  state_->queued.erase(found);
}

void Scheduler::set_shares(std::span<const std::pair<AssociationId, double>> points) {
  auto& state = *state_;
  bool changed = false;
  for (const auto& [association, share] : points) {
    auto* cohorts = state.cohorts.find(association);
    if (cohorts == nullptr || cohorts->front().share == share) continue;
    if (!std::exchange(changed, true)) state.plan.discard();
    for (auto& cohort : *cohorts) {
      state.plan.each_queue([&](PartitionQueue& queue) { queue.lift(&cohort); });
      cohort.share = share;
      state.plan.each_queue([&](PartitionQueue& queue) { queue.put_back(&cohort); });
    }
  }
  if (!changed) return;
  state.cohorts.note_share_change();
  state.agenda.shares_changed();
  state.first_in_line.clear();
}

void Scheduler::occupy(const JobRecord& job) {
  auto& state = *state_;
  const bool changed = state.running.contains(job.key);
  state.vacate(job.key);
  // A job that resumes or gets more time may be in a promise's way.
  if (changed && job.state == JobState::Running) state.plan.discard();
  auto& running = state.running[job.key];
  auto claims = claims_of(state.inventory, job);
  const auto* yield = state.preemption.occupy(job, claims);
  for (auto& [node, claim] : claims) {
    claim.yield = yield;
    running.nodes.push_back(node);
    running.has_limit = claim.end < kForever;
    state.ledger.add_running(node, std::move(claim));
  }
  state.running_with_limit += running.has_limit ? 1 : 0;
  state.turns.occupy(job, running.nodes);
  state.ledger.licenses().add_running(job);
}

void Scheduler::release(JobKey key) {
  state_->vacate(key);
  state_->turns.release(key);
  state_->preemption.release(key);
}

void Scheduler::note_change(const JobRecord& job) {
  if (!state_->running.contains(job.key)) return;
  state_->preemption.note_change(job);
  state_->turns.note_change(job);
}

std::optional<Intervention> Scheduler::next_intervention(Instant now) {
  auto& state = *state_;
  state.keep_time(now);
  state.preemption.keep_time(now);
  if (const auto victim = state.preemption.next_victim()) return Intervention{*victim};
  return state.turns.next(now);
}

void Scheduler::allow_preemption(bool allowed) { state_->preemption.allow(allowed); }

Instant Scheduler::next_wake_time() const {
  const auto& state = *state_;
  return std::min({state.cohorts.next_wake_time(), state.preemption.next_wake_time(), state.turns.next_wake_time()});
}

std::optional<Start> Scheduler::next_start(Instant now) {
  auto& state = *state_;
  state.keep_time(now);
  state.plan.refresh(now);
  const auto work_limit = state.placer.work() + kWorkPerCall;
  for (std::uint64_t trials = 0; state.placer.work() + trials < work_limit; ++trials) {
    const auto trial = state.agenda.next();
    if (!trial) break;
    ++state.trials;
    if (const auto placed = state.attempt(*trial, now)) {
      auto start = state.start_of(*placed);
      start.backfilled = state.plan.queue(trial->entry->lane()).first()->rank.job != placed->front().key;
      return start;
    }
    if (state.preemption.has_work()) break;
  }
  return std::nullopt;
}

bool Scheduler::has_work() const {
  return !state_->agenda.empty() || state_->preemption.has_work() || state_->turns.has_work();
}

std::uint64_t Scheduler::work() const { return state_->placer.work(); }

Effort Scheduler::effort() const {
  return {state_->trials, state_->plan.searches(), state_->queued.size(), state_->plan.promise_count()};
}

Waiting Scheduler::waiting(JobKey key, Instant now) {
  auto& state = *state_;
  state.keep_time(now);
  const auto found = state.queued.find(key);
  if (found == state.queued.end()) return {};
  const auto& job = found->second;
  if (job.entries.empty()) return {Reason::BadConstraints};
  const Entry* best = nullptr;
  Waiting waiting{Reason::Priority};
  for (const auto& entry : job.entries) {
    if (!state.plan.could_run(entry)) continue;
    if (best == nullptr || entry.rank < best->rank) best = &entry;
    if (state.is_first_in_line(entry)) waiting.reason = Reason::Resources;
  }
  if (best == nullptr) return state.waiting_for_nodes(job);
  waiting = state.term_reasons.obstacle(best->request.demand, state.job_placer.present(*best, now)).value_or(waiting);
  if (state.running_with_limit == 0 && state.ledger.bookings().empty()) return waiting;
  state.plan.refresh(now);
  state.plan.extend(best->rank.successor(), now, state.placer.work() + kWorkPerEstimate);
  if (const auto* promise = state.plan.promise_of(key); promise != nullptr && promise->begin < kForever) {
    waiting.expected_start = promise->begin;
    waiting.expected_nodes = state.fold(std::span(promise->nodes).first(promise->leading_nodes));
  } else if (promise == nullptr) {
    waiting.expected_start = state.plan.forecast(*best);
  }
  return waiting;
}

std::optional<Start> Scheduler::estimate(const Candidate& candidate, Instant now) {
  auto& state = *state_;
  state.keep_time(now);
  QueuedJob job;
  state.fill(job, candidate);
  std::ranges::sort(job.entries, {}, &Entry::rank);
  state.plan.refresh(now);
  std::optional<PlacedJob> best;
  for (const auto& entry : job.entries) {
    state.plan.extend(entry.rank, now, state.placer.work() + kWorkPerEstimate);
    if (auto placed = state.job_placer.place_now(entry, now)) {
      state.job_placer.lengthen(entry, *placed);
      return state.start_of(*placed);
    }
    auto placed = state.job_placer.place_earliest(entry, now + 1);
    if (placed && (!best || placed->front().fit.begin < best->front().fit.begin)) best = std::move(placed);
  }
  if (!best) return std::nullopt;
  auto start = state.start_of(*best);
  if (start.time >= kForever) start.time = now + kYear;
  return start;
}

std::uint32_t Scheduler::count_suitable(const Choice& choice) {
  const auto demand = state_->shapes.demand_of(choice);
  return demand ? suitable_nodes(*demand).size() : 0;
}

Standing Scheduler::standing(const Choice& choice, JobKey key, UserId user, Instant now) {
  auto& state = *state_;
  const auto partition = state.inventory.index_of(*choice.partition);
  Rank rank{.tier = kUnlimited};
  if (const auto found = state.queued.find(key); found != state.queued.end()) {
    const auto& entries = found->second.entries;
    if (const auto entry = std::ranges::find(entries, partition, &Entry::partition); entry != entries.end())
      rank = entry->rank;
  }
  Standing standing;
  if (const auto request = state.request_of(choice)) {
    standing.census =
        take_census(state.ledger, request->demand, {View::Basis::Present, now, request->shortest, user, rank, key});
  }
  const auto& queue = state.plan.queue(partition * kLanesPerPartition + (choice.resources.reservation.empty() ? 0 : 1));
  std::set<JobKey> counted;  // A job waits once for each reservation that it may use.
  for (const auto* other = queue.first(); other != nullptr && other->rank < rank; other = queue.after(*other)) {
    standing.more_ahead = counted.size() == kMaxLookForFirst;
    if (standing.more_ahead) break;
    if (other->rank.job == key || !counted.insert(other->rank.job).second) continue;
    standing.copies_ahead += other->job->copies;
    if (standing.ahead.size() < kMaxAheadNamed) standing.ahead.push_back(other->rank.job);
  }
  return standing;
}

}  // namespace sluice::scheduler
