#include "scheduler/placer.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>

#include "scheduler/fabric_choice.h"
#include "scheduler/share_fit.h"
#include "scheduler/terms.h"

namespace sluice::scheduler {
namespace {

// A search looks at this many more nodes than it needs. More gives tighter fits and dearer starts.
constexpr std::uint32_t kLookAhead = 16;

// Decides when a search has gathered enough offers to try a choice.
class Patience {
 public:
  Patience(const Extent& extent, const Alternative& alternative)
      : extent_(extent), wants_all_(extent.least_loaded || !alternative.quotas.empty()) {}

  bool satisfied(const Tally& tally) const {
    return tally.suffices(extent_) && (!extent_.widest || tally.nodes >= extent_.max_nodes);
  }

  // After each failure it waits for twice as many offers, so that the work stays linear.
  bool time_to_try(const Tally& tally) {
    if (wants_all_ || !satisfied(tally)) return false;
    if (next_try_ == 0) next_try_ = tally.nodes + kLookAhead;
    if (tally.nodes < next_try_) return false;
    next_try_ = tally.nodes * 2;
    return true;
  }

 private:
  const Extent& extent_;
  bool wants_all_;
  std::uint32_t next_try_ = 0;
};

}  // namespace

Shortfall Placer::take_shortfall() { return std::exchange(shortfall_, {}); }

void Placer::fell_short_by(std::uint32_t nodes) { shortfall_.nodes = std::min(shortfall_.nodes, nodes); }

Room Placer::room_for(const Search& search, Position node, const Manners& manners) {
  ++work_;
  auto room = ledger_.room(node, search.view, manners);
  shortfall_.reserved_for |= room.reserved_for;
  return room;
}

std::optional<Offer> Placer::offer(const Search& search, Position node) {
  const auto room = room_for(search, node, search.manners);
  auto load = ShareFit(search.shape, inventory_.type(node), search.demand.memory).capacity(room);
  const auto* required = search.shape.extent.find_required(node);
  if (required != nullptr && required->tasks > 0) load.tasks = load.tasks >= required->tasks ? required->tasks : 0;
  if (load.tasks == 0) return std::nullopt;
  const auto& booted = search.alternative.booted;
  if (booted && !booted->contains(node) && !ledger_.is_vacant(node, search.view)) return std::nullopt;
  if (const auto* fence = search.shape.fence) {
    const auto is_vacant = [&](Position other) { return ledger_.is_vacant(other, search.view); };
    if (!std::ranges::all_of(fence->neighbours(node), is_vacant)) return std::nullopt;
  }
  // Promises take the first nodes that fit, not the tightest, so that jobs which pass them do not move them.
  const auto free_cpus = search.view.basis == View::Basis::Present ? room.free.cpus.count() : 0;
  return Offer{load, node, inventory_.node(node), weight_of(search, node), free_cpus, required != nullptr};
}

bool Placer::heeds_sleep(const Search& search) const {
  return ledger_.has_sleepers() && search.view.basis == View::Basis::Present;
}

std::uint64_t Placer::weight_of(const Search& search, Position node) const {
  return (heeds_sleep(search) ? std::uint64_t{ledger_.depth(node)} << 32 : 0) | inventory_.weight(node);
}

Need Placer::need(const Search& search, const NodeType& type) const {
  if (search.view.basis < View::Basis::Present || search.view.level != 0) return {};
  auto need = ShareFit(search.shape, type, search.demand.memory).need();
  if (search.manners.jobs_per_cpu > 1) need.rung = kUsableRung;
  need.begin = search.view.begin;
  need.duration = to_tick(search.view.duration);
  need.behind = search.view.behind;
  return need;
}

std::optional<Fit> Placer::settle(const Search& search, bool ideal_only) {
  work_ += offers_.size();
  auto chosen = choose_nodes(search.shape.extent, search.alternative, offers_, ideal_only);
  if (chosen.empty()) return std::nullopt;
  size_shares(search.shape, chosen);
  Fit fit{search.view.begin};
  fit.pieces.reserve(chosen.size());
  for (const auto& share : chosen) {
    const ShareFit share_fit(search.shape, inventory_.type(share.position), search.demand.memory);
    // A job that shares CPUs takes the least crowded that will do.
    std::optional<Portion> portion;
    auto manners = search.manners;
    for (manners.jobs_per_cpu = 1; !portion; ++manners.jobs_per_cpu) {
      if (manners.jobs_per_cpu > search.manners.jobs_per_cpu) return std::nullopt;
      portion = share_fit.carve(room_for(search, share.position, manners), share);
    }
    fit.pieces.push_back(
        {share.position, share.tasks * search.shape.gres.tasks_per_bundle, std::move(*portion), share.pooled});
  }
  if (search.shape.fence != nullptr) {
    for (const auto& piece : fit.pieces) fit.fenced.push_back(piece.node);
    fit.fenced = search.shape.fence->others_beside(std::move(fit.fenced));
  }
  return fit;
}

bool Placer::refit(const Demand& demand, const View& view, Piece& piece) {
  const auto& shape = *demand.shape;
  ++work_;
  auto portion = ShareFit(shape, inventory_.type(piece.node), demand.memory)
                     .carve(ledger_.room(piece.node, view, shape.manners),
                            {piece.tasks / shape.gres.tasks_per_bundle, piece.pooled});
  if (portion) piece.portion = std::move(*portion);
  return portion.has_value();
}

Instant Placer::next_change(const Search& search, Position node) const {
  auto next = ledger_.next_change(node, search.view);
  if (search.shape.fence == nullptr) return next;
  for (const auto other : search.shape.fence->neighbours(node))
    next = std::min(next, ledger_.next_change(other, search.view));
  return next;
}

std::optional<Fit> Placer::scan(const Search& search) {
  const auto& extent = search.shape.extent;
  Tally tally;
  const auto collect = [&](Position node) {
    const auto found = offer(search, node);
    if (found) tally.add(offers_.emplace_back(*found));
    return found.has_value();
  };
  offers_.clear();
  for (const auto& required : extent.required) {
    if (!search.alternative.nodes.contains(required.node)) return std::nullopt;
    if (!collect(required.node)) {
      fell_short_by(1);
      return std::nullopt;
    }
  }
  Patience patience(extent, search.alternative);
  std::optional<Fit> fit;
  Need least;
  std::uint64_t weight = 0;
  auto visit = [&](Position node) {
    if (extent.find_required(node) != nullptr) return true;
    // Heavier nodes are considered only if the lighter ones will not do.
    const auto own_weight = weight_of(search, node);
    const bool heavier = std::exchange(weight, own_weight) < own_weight;
    if (heavier && patience.satisfied(tally) && (fit = settle(search))) return false;
    if (!collect(node)) return true;
    if (extent.least_loaded && search.view.level == 0 && extent.max_nodes == 1 && search.alternative.quotas.empty() &&
        search.manners.jobs_per_cpu == 1 && offers_.back().tasks >= extent.tasks && least.rung != kIdleRung) {
      least.rung = std::max(least.rung, rung_for(offers_.back().free_cpus));
    }
    return !patience.time_to_try(tally) || !(fit = settle(search, true));
  };
  const std::uint8_t depths = heeds_sleep(search) ? kSleepDepths : 1;
  for (std::uint8_t depth = 0; depth < depths; ++depth) {
    for (const auto& span : search.alternative.nodes.spans) {
      if (!ShareFit(search.shape, *span.type, search.demand.memory).fits_idle_node()) continue;
      least = need(search, *span.type);
      if (depths > 1) least.depths = depth_bit(depth, least.rung != kUsableRung);
      if (search.view.basis == View::Basis::Configured) {
        for (auto node = span.first; node < span.end; ++node) {
          if (!visit(node)) return fit;
        }
      } else if (!ledger_.index().scan(span, least, visit, ledger_.index().root())) {
        return fit;
      }
    }
  }
  if (tally.suffices(extent)) fit = settle(search);
  if (!fit) fell_short_by(std::max(extent.min_nodes, tally.nodes + 1) - tally.nodes);
  return fit;
}

std::optional<Fit> Placer::find_among(const Search& search, std::span<const Position> changed) {
  if (changed.empty()) return scan(search);
  offers_.clear();
  for (const auto node : changed) {
    const auto found = search.alternative.nodes.contains(node) ? offer(search, node) : std::nullopt;
    if (!found) continue;
    if (search.shape.extent.max_nodes > 1) return scan(search);
    offers_.push_back(*found);
  }
  auto fit = offers_.empty() ? std::nullopt : settle(search);
  if (!fit) fell_short_by(1);
  return fit;
}

std::optional<Fit> Placer::find(const Demand& demand, const View& view, std::span<const Position> changed) {
  if (demand.shape->terms) return find_on_terms(*this, ledger_, demand, view, changed);
  const auto& shape = *demand.shape;
  for (const auto& alternative : shape.alternatives) {
    // Idle CPUs anywhere come before shared ones.
    Search search{demand, shape, alternative, view, shape.manners};
    search.manners.jobs_per_cpu = 1;
    if (auto fit = find_among(search, changed)) return fit;
    if (shape.manners.jobs_per_cpu == 1) continue;
    search.manners = shape.manners;
    if (auto fit = find_among(search, changed)) return fit;
  }
  return std::nullopt;
}

// Walks forward in time. A subtree is entered when the index says that it may have room, and a node is looked at again
// when its claims change, so the work follows the nodes that free up before the answer, not the cluster's size.
class Placer::Sweep {
 public:
  Sweep(Placer& placer, const Search& search) : placer_(placer), index_(placer.ledger_.index()), search_(search) {
    for (const auto& span : search.alternative.nodes.spans) {
      if (!ShareFit(search.shape, *span.type, search.demand.memory).fits_idle_node()) continue;
      nodes_.push_back(span);
      const auto rung = need_.rung;
      need_ = placer.need(search, *span.type);
      need_.rung = std::min(need_.rung, rung);
    }
    for (const auto& required : search.shape.extent.required) {
      search_.view.begin = std::max(search_.view.begin, need_.earliest(index_.at({0, required.node})));
    }
    schedule(index_.root());
  }

  std::optional<Fit> run(Instant before) {
    while (!events_.empty() && events_.top().time < before) {
      search_.view.begin = events_.top().time;
      Patience patience(search_.shape.extent, search_.alternative);
      bool grew = false;
      while (!events_.empty() && events_.top().time == search_.view.begin) {
        const auto event = events_.top();
        events_.pop();
        grew |= handle(event);
        if (event.seen != kUnseen || !patience.time_to_try(tally_)) continue;
        if (auto fit = settle()) return fit;
      }
      if (!grew || !tally_.suffices(search_.shape.extent)) continue;
      if (auto fit = settle()) return fit;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::uint32_t kUnseen = kUnlimited;

  struct Event {
    Instant time = 0;
    RoomIndex::Vertex vertex;
    std::uint32_t seen = kUnseen;  // Into seen_.

    // At one instant the nodes already seen come first, so that no choice rests on an outdated offer.
    bool operator>(const Event& other) const {
      return std::tuple(time, seen, vertex.first()) > std::tuple(other.time, other.seen, other.vertex.first());
    }
  };

  void schedule(RoomIndex::Vertex vertex) {
    const auto time = std::max(need_.earliest(index_.at(vertex)), search_.view.begin);
    if (time != kNever && nodes_.overlaps(vertex.first(), vertex.end())) events_.push({time, vertex});
  }

  // Whether a node offers more than it did.
  bool handle(Event event) {
    if (event.vertex.level > 0) {
      return !index_.for_each_child(event.vertex, [&](RoomIndex::Vertex child) {
        schedule(child);
        return true;
      });
    }
    if (event.seen == kUnseen) {
      event.seen = seen_.size();
      seen_.emplace_back();
    }
    auto& offer = seen_[event.seen];
    const auto old = std::exchange(offer, placer_.offer(search_, event.vertex.index));
    if (old) tally_.remove(*old);
    if (offer) tally_.add(*offer);
    if (old.has_value() != offer.has_value()) together_.count(old ? *old : *offer, old ? -1 : 1);
    event.time = placer_.next_change(search_, event.vertex.index);
    if (event.time != kNever) events_.push(event);
    return offer && (!old || offer->tasks > old->tasks || offer->pooled != old->pooled);
  }

  std::optional<Fit> settle() {
    if (!together_.suffices()) return std::nullopt;
    placer_.offers_.clear();
    for (const auto& offer : seen_) {
      if (offer) placer_.offers_.push_back(*offer);
    }
    return placer_.settle(search_);
  }

  Placer& placer_;
  const RoomIndex& index_;
  Search search_;
  NodeRanges nodes_;
  Need need_{kIdleRung};
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::vector<std::optional<Offer>> seen_;
  Tally tally_;
  Togetherness together_{search_.shape.extent};
};

std::optional<Fit> Placer::find_earliest(const Demand& demand, const View& view) {
  if (demand.shape->terms) return find_on_terms(*this, ledger_, demand, view, {});
  std::optional<Fit> best;
  for (const auto& alternative : demand.shape->alternatives) {
    Sweep sweep(*this, {demand, *demand.shape, alternative, view, demand.shape->manners});
    if (auto fit = sweep.run(best ? best->begin : kNever)) best = std::move(fit);
  }
  return best;
}

}  // namespace sluice::scheduler
