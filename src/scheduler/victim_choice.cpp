#include "scheduler/victim_choice.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_map>
#include <utility>

namespace sluice::scheduler {
namespace {

// Of jobs on nodes: so many are tried in the cluster's order, before whole nodes are tried instead.
constexpr std::size_t kClaimsInOrder = 256;
// How far into that order jobs that are of any use are looked for.
constexpr std::size_t kMaxVictimsPassedOver = 4096;
// Up to so many victims are each tested by a new search; more, only on the nodes already chosen.
constexpr std::size_t kFewVictims = 32;

template <class Visit>
void for_each_piece(const PlacedJob& placed, Visit visit) {
  for (const auto& component : placed) {
    for (const auto& piece : component.fit.pieces) visit(piece);
  }
}

}  // namespace

VictimChoice::VictimChoice(Ledger& ledger, Placer& placer, const Tenants& tenants, const Entry& entry, const View& view)
    : ledger_(ledger),
      placer_(placer),
      job_placer_(ledger, placer),
      tenants_(tenants),
      entry_(entry),
      displacing_(view),
      plain_(view) {
  plain_.level = 0;
}

VictimChoice::~VictimChoice() { lift_first(0); }

void VictimChoice::lift(Suspect& suspect) {
  if (!suspect.lifted.empty()) return;
  const auto& tenant = *suspect.tenant;
  for (const auto node : tenant.nodes) {
    auto claim = suspect.lifted.emplace_back(*std::ranges::find(ledger_.running(node), tenant.key, &Claim::job));
    ledger_.remove_running(node, tenant.key);
    if (!tenant.yield.only_cpus) continue;
    claim.portion.cpus = {};
    ledger_.add_running(node, std::move(claim));
  }
}

void VictimChoice::put_back(Suspect& suspect) {
  const auto& tenant = *suspect.tenant;
  for (std::size_t index = 0; index < suspect.lifted.size(); ++index) {
    if (tenant.yield.only_cpus) ledger_.remove_running(tenant.nodes[index], tenant.key);
    ledger_.add_running(tenant.nodes[index], std::move(suspect.lifted[index]));
  }
  suspect.lifted.clear();
}

void VictimChoice::lift_first(std::size_t count) {
  for (std::size_t index = 0; index < suspects_.size(); ++index) {
    index < count ? lift(suspects_[index]) : put_back(suspects_[index]);
  }
}

void VictimChoice::keep_first(std::size_t count) {
  lift_first(count);
  for (; suspects_.size() > count; suspects_.pop_back()) suspected_.erase(suspects_.back().tenant);
}

void VictimChoice::suspect(const Tenant& tenant) {
  if (suspected_.insert(&tenant).second) suspects_.push_back({&tenant});
}

void VictimChoice::suspect_in_order(bool free_to_take, std::size_t most_claims) {
  const Tenant first_to_cost{.yield = {.level = kEndingLevel}, .cpus = -1, .start = kForever};
  const auto& order = tenants_.in_order();
  const auto boundary = order.lower_bound(&first_to_cost);
  const auto end = free_to_take ? boundary : order.end();
  const auto is_of_use = [&](Position node) {
    return !entry_.job->companions().empty() || entry_.shape().may_use(node);
  };
  std::size_t claims = 0;
  std::size_t passed_over = 0;
  for (auto it = free_to_take ? order.begin() : boundary;
       it != end && claims < most_claims && passed_over < kMaxVictimsPassedOver; ++it) {
    const auto& tenant = **it;
    if (displacing_.displaces(tenant.yield) && std::ranges::any_of(tenant.nodes, is_of_use)) {
      suspect(tenant);
      claims += tenant.nodes.size();
    } else {
      ++passed_over;
    }
  }
}

// The nodes with the fewest jobs come first.
void VictimChoice::suspect_by_node(const PlacedJob& placed) {
  std::vector<std::vector<const Tenant*>> nodes;
  for_each_piece(placed, [&](const Piece& piece) {
    auto& here = nodes.emplace_back();
    for (const auto& claim : ledger_.running(piece.node)) {
      if (displacing_.displaces(claim)) here.push_back(&tenants_.at(claim.job));
    }
    std::ranges::sort(here, tenants_.in_order().key_comp());
  });
  std::ranges::stable_sort(nodes, {}, [](const auto& here) { return here.size(); });
  for (const auto* tenant : std::views::join(nodes)) suspect(*tenant);
}

// A fit that reaches no higher into the tiers than it must.
PlacedJob VictimChoice::lowest_witness(PlacedJob witness) {
  const auto& levels = tenants_.count_by_level();
  auto view = displacing_;
  for (auto level = levels.upper_bound(kEndingLevel); level != levels.end(); ++level) {
    if (std::next(level) == levels.end() || std::next(level)->first >= displacing_.level) break;
    view.level = level->first + 1;
    auto lower = job_placer_.place(entry_, view);
    if (!lower) continue;
    displacing_ = view;
    return std::move(*lower);
  }
  return witness;
}

// Leaves lifted the fewest of the first suspects that make room. The first `known_short` do not.
std::optional<PlacedJob> VictimChoice::shortest_prefix(std::size_t known_short) {
  std::optional<PlacedJob> best;
  auto enough = known_short;
  const auto attempt = [&](std::size_t count) {
    lift_first(count);
    auto placed = job_placer_.place(entry_, plain_);
    (placed ? enough : known_short) = count;
    if (placed) best = std::move(placed);
  };
  for (std::size_t step = 1; !best; step *= 8) {
    if (known_short == suspects_.size()) return std::nullopt;
    attempt(std::min(known_short + step, suspects_.size()));
  }
  while (enough - known_short > 1) attempt(std::midpoint(known_short, enough));
  keep_first(enough);
  return best;
}

void VictimChoice::spare_bystanders(const PlacedJob& placed) {
  std::unordered_set<Position> chosen;
  for_each_piece(placed, [&](const Piece& piece) { chosen.insert(piece.node); });
  for (auto& suspect : suspects_) {
    if (std::ranges::none_of(suspect.tenant->nodes, [&](Position node) { return chosen.contains(node); })) {
      put_back(suspect);
    }
  }
  std::erase_if(suspects_, [](const Suspect& suspect) { return suspect.lifted.empty(); });
}

void VictimChoice::spare_by_node(PlacedComponent& component) {
  std::unordered_map<Position, Piece*> pieces;
  for (auto& piece : component.fit.pieces) pieces[piece.node] = &piece;
  const auto& demand = component.request->demand;
  const auto takes_all_cpus = [&](const Piece* piece) {
    return demand.shape->manners.jobs_per_cpu == 1 &&
           piece->portion.cpus.count() >= ledger_.inventory().type(piece->node).usable_cpus;
  };
  for (auto& suspect : std::views::reverse(suspects_)) {
    std::vector<Piece*> touched;
    for (const auto node : suspect.tenant->nodes) {
      if (const auto found = pieces.find(node); found != pieces.end()) touched.push_back(found->second);
    }
    if (std::ranges::any_of(touched, takes_all_cpus)) continue;
    put_back(suspect);
    const bool fits = std::ranges::all_of(touched, [&](Piece* piece) { return placer_.refit(demand, plain_, *piece); });
    if (!fits) lift(suspect);
  }
}

void VictimChoice::spare_by_search(PlacedJob& placed) {
  for (auto& suspect : std::views::reverse(suspects_)) {
    put_back(suspect);
    if (auto without = job_placer_.place(entry_, plain_)) {
      placed = std::move(*without);
    } else {
      lift(suspect);
    }
  }
}

std::optional<Displacement> VictimChoice::choose(PlacedJob witness) {
  std::size_t witness_claims = 0;
  for_each_piece(witness, [&](const Piece& piece) { witness_claims += ledger_.running(piece.node).size(); });
  suspect_in_order(true, kClaimsInOrder + 2 * witness_claims);
  const auto free_to_take = suspects_.size();
  suspect_in_order(false, kClaimsInOrder);
  auto placed = shortest_prefix(0);
  if (!placed) {
    keep_first(free_to_take);
    suspect_by_node(lowest_witness(std::move(witness)));
    placed = shortest_prefix(free_to_take);
  }
  if (!placed) return std::nullopt;

  // Jobs are spared from the end of the order.
  spare_bystanders(*placed);
  std::ranges::sort(suspects_, tenants_.in_order().key_comp(), &Suspect::tenant);
  if (suspects_.size() <= kFewVictims) {
    spare_by_search(*placed);
  } else if (placed->size() == 1) {
    spare_by_node(placed->front());
  }
  Displacement displacement{std::move(*placed)};
  for (const auto& suspect : suspects_) {
    if (!suspect.lifted.empty()) displacement.victims.push_back(suspect.tenant);
  }
  if (std::ranges::all_of(displacement.victims, [](const Tenant* victim) { return victim->yield.only_cpus; })) {
    job_placer_.lengthen(entry_, displacement.placed);
  }
  return displacement;
}

}  // namespace sluice::scheduler
