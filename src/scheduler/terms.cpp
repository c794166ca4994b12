#include "scheduler/terms.h"

#include <algorithm>
#include <iterator>
#include <map>

namespace sluice::scheduler {
namespace {

using Positions = std::vector<Position>;   // Ascending.
using Allowed = std::optional<Positions>;  // Unset: all nodes.
using Option = std::span<const LicenseNeed>;

void sort_unique(Positions& nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
}

Positions common(const Positions& a, const Positions& b) {
  Positions both;
  std::ranges::copy_if(a, std::back_inserter(both), [&](Position node) { return std::ranges::binary_search(b, node); });
  return both;
}

Positions without(const Positions& nodes, const Positions& others) {
  Positions rest;
  std::ranges::set_difference(nodes, others, std::back_inserter(rest));
  return rest;
}

// What the licenses allow one job, as its view's begin moves on.
class LicenseGate {
 public:
  LicenseGate(const Ledger& ledger, const View& view, bool at_a_glance)
      : book_(ledger.licenses()),
        licenses_(ledger.inventory().config().licenses),
        view_(view),
        at_a_glance_(at_a_glance) {}

  // Rules out the nodes whose share is used up. False if that leaves none.
  bool narrow(Option option, Allowed& allowed) {
    for (const auto& need : option) {
      const auto mode = licenses_[need.license].mode;
      Positions open;
      Positions closed;
      for (const auto pool : pools(need)) {
        const bool enough = free(pool, need.count) >= need.count;
        if (!enough && mode == LicenseMode::Plain) return false;
        auto& nodes = enough ? open : closed;
        nodes.insert(nodes.end(), book_.nodes(pool).begin(), book_.nodes(pool).end());
      }
      if (mode == LicenseMode::Plain) continue;
      sort_unique(open);
      sort_unique(closed);
      if (mode != LicenseMode::OneLayer) open = without(open, closed);
      allowed = allowed ? common(*allowed, open) : std::move(open);
      if (allowed->empty()) return false;
    }
    return true;
  }

  // Where `chosen` has more nodes than a layer can supply, closes all of the layer but as many of them as it can.
  // Returns whether it closed any.
  bool trim(Option option, Positions chosen, Allowed& allowed) {
    const auto before = chosen.size();
    for (const auto& need : option) {
      if (licenses_[need.license].mode != LicenseMode::PerNode || need.count == 0 || !allowed) continue;
      for (const auto pool : pools(need)) {
        auto kept = common(chosen, book_.nodes(pool));
        const std::size_t most = std::max<std::int64_t>(free(pool, need.count), 0) / need.count;
        if (kept.size() <= most) continue;
        kept.resize(most);
        const auto closed = without(book_.nodes(pool), kept);
        chosen = without(chosen, closed);
        allowed = without(*allowed, closed);
      }
    }
    return chosen.size() < before;
  }

  std::vector<Charge> charges(Option option, const Positions& chosen) {
    std::vector<Charge> charges;
    for (const auto& need : option) {
      const auto mode = licenses_[need.license].mode;
      for (const auto pool : pools(need)) {
        const auto nodes = common(chosen, book_.nodes(pool)).size();
        if ((nodes == 0 && mode != LicenseMode::Plain) || free(pool, need.count) < need.count) continue;
        const auto count = std::uint64_t{need.count} * (mode == LicenseMode::PerNode ? nodes : 1);
        charges.emplace_back(pool, std::min<std::uint64_t>(count, kUnlimited));
        if (mode == LicenseMode::OneLayer) break;
      }
    }
    return charges;
  }

  bool is_layered(Option option) const {
    return std::ranges::any_of(option,
                               [&](const auto& need) { return licenses_[need.license].mode != LicenseMode::Plain; });
  }

  // When next more, and enough, is free in any pool that has been looked at.
  Instant next_rise() const {
    Instant next = kNever;
    for (const auto& [pool, known] : supplies_)
      next = std::min(next, known.supply.next_rise(view_.begin, known.least_needed));
    return next;
  }

 private:
  struct Known {
    Supply supply;
    std::uint32_t least_needed = kUnlimited;
  };

  // The smallest layer first.
  std::vector<Pool> pools(const LicenseNeed& need) const {
    std::vector<Pool> pools;
    pools.reserve(licenses_[need.license].layers.size());
    for (std::uint32_t layer = 0; layer < licenses_[need.license].layers.size(); ++layer) {
      pools.push_back({need.license, layer});
    }
    std::ranges::stable_sort(pools, {}, [&](Pool pool) { return book_.nodes(pool).size(); });
    return pools;
  }

  std::int64_t free(Pool pool, std::uint32_t needed) {
    auto known = supplies_.find(pool);
    if (known == supplies_.end()) known = supplies_.emplace(pool, Known{book_.supply(pool, view_, at_a_glance_)}).first;
    known->second.least_needed = std::min(known->second.least_needed, needed);
    return known->second.supply.least(view_.begin, view_.end(), needed);
  }

  const LicenseBook& book_;
  const std::vector<LicenseConfig>& licenses_;
  const View& view_;
  bool at_a_glance_;
  std::map<Pool, Known> supplies_;
};

class TermSearch {
 public:
  TermSearch(Placer& placer, const Ledger& ledger, const Demand& demand, const View& view,
             std::span<const Position> changed)
      : placer_(placer),
        demand_(demand),
        terms_(*demand.shape->terms),
        view_(on_terms(ledger, terms_, view)),
        changed_(changed),
        gate_(ledger, view_, false),
        plans_licenses_(ledger.inventory().config().scheduling.backfill) {}

  std::optional<Fit> run() {
    const auto* booking = view_.booking;
    if (booking == nullptr && !terms_.reservation.empty()) return std::nullopt;
    for (bool lacked_licenses = false;; view_.begin = retry_) {
      retry_ = booking != nullptr && view_.begin != 0 ? booking->opening(view_.begin) : view_.begin;
      if (retry_ == view_.begin) {
        retry_ = kNever;
        if (auto fit = try_options()) {
          fit->promises_nodes = !lacked_licenses || fit->begin < kForever;
          return fit;
        }
        lacked_licenses = waits_for_licenses_;
        if (lacked_licenses && plans_licenses_) retry_ = std::min(retry_, gate_.next_rise());
      }
      if (view_.basis != View::Basis::Future || retry_ == kNever) return std::nullopt;
    }
  }

 private:
  // A job that may leave its reservation's nodes tries them first.
  std::optional<Fit> try_options() {
    const auto* booking = view_.booking;
    waits_for_licenses_ = false;
    for (const auto& option : terms_.options) {
      if (booking != nullptr && !booking->nodes.empty()) {
        if (auto fit = try_option(option, booking->nodes)) return fit;
      }
      if (booking != nullptr && !booking->is_open()) continue;
      if (auto fit = try_option(option, std::nullopt)) return fit;
    }
    return std::nullopt;
  }

  std::optional<Fit> try_option(Option option, Allowed allowed) {
    const bool possible = gate_.narrow(option, allowed);
    waits_for_licenses_ = waits_for_licenses_ || !possible || gate_.is_layered(option);
    if (!possible) return std::nullopt;
    while (auto fit = find_among(allowed)) {
      if (fit->begin != view_.begin) {
        retry_ = std::min(retry_, fit->begin);
        break;
      }
      Positions chosen;
      for (const auto& piece : fit->pieces) chosen.push_back(piece.node);
      std::ranges::sort(chosen);
      if (gate_.trim(option, chosen, allowed)) continue;
      fit->licenses = gate_.charges(option, chosen);
      return fit;
    }
    return std::nullopt;
  }

  std::optional<Fit> find_among(const Allowed& allowed) {
    auto shape = std::make_shared<Shape>(*demand_.shape);
    shape->terms.reset();
    if (allowed) {
      for (auto& alternative : shape->alternatives) alternative.nodes = alternative.nodes.only(*allowed);
    }
    auto demand = demand_;
    demand.shape = std::move(shape);
    return view_.basis == View::Basis::Future ? placer_.find_earliest(demand, view_)
                                              : placer_.find(demand, view_, changed_);
  }

  Placer& placer_;
  const Demand& demand_;
  const Terms& terms_;
  View view_;
  std::span<const Position> changed_;
  LicenseGate gate_;
  bool plans_licenses_;
  Instant retry_ = kNever;  // The next begin that is worth a try.
  bool waits_for_licenses_ = false;
};

}  // namespace

Result<std::shared_ptr<const Terms>> compile_terms(const ClusterConfig& config, const Resources& resources) {
  const auto asked = licenses_asked(resources, config.licenses);
  if (!asked) return fail(asked.error());
  if (asked->items.empty() && resources.reservation.empty() && !resources.yields_within) return nullptr;
  Terms terms{{{}}, resources.reservation, resources.yields_within ? *resources.yields_within : kForever};
  for (const auto& item : asked->items) {
    const auto* license = find_license(config.licenses, item.name);
    const auto has_enough = [&](const LicenseLayer& layer) { return layer.count >= item.count; };
    if (license == nullptr || !item.layer.empty() || std::ranges::none_of(license->layers, has_enough)) {
      return fail(ErrorCode::InvalidLicense);
    }
    if (asked->any && !terms.options.back().empty()) terms.options.emplace_back();
    terms.options.back().emplace_back(license - config.licenses.data(), item.count);
  }
  return std::make_shared<const Terms>(std::move(terms));
}

std::optional<Fit> find_on_terms(Placer& placer, const Ledger& ledger, const Demand& demand, const View& view,
                                 std::span<const Position> changed) {
  return TermSearch(placer, ledger, demand, view, changed).run();
}

bool lacks_licenses(const Ledger& ledger, const Shape& shape, const View& view) {
  LicenseGate gate(ledger, view, true);
  return std::ranges::none_of(shape.terms->options, [&](const auto& option) {
    Allowed allowed;
    if (!gate.narrow(option, allowed)) return false;
    if (allowed) gate.trim(option, *allowed, allowed);
    return !allowed || allowed->size() >= shape.extent.min_nodes;
  });
}

bool licenses_used_up(const Ledger& ledger, const Terms& terms) {
  return std::ranges::all_of(terms.options, [&](const auto& option) {
    return std::ranges::any_of(
        option, [&](const auto& need) { return ledger.licenses().is_used_up(need.license, need.count); });
  });
}

View on_terms(const Ledger& ledger, const Terms& terms, View view) {
  view.booking = ledger.bookings().find(terms.reservation);
  view.yields_within = terms.yields_within;
  return view;
}

void add_terms(const ClusterConfig& config, const Demand& demand, const Fit& fit, Allocation& allocation) {
  if (!demand.shape->terms) return;
  allocation.reservation = demand.shape->terms->reservation;
  for (const auto& [pool, count] : fit.licenses) {
    const auto& license = config.licenses[pool.license];
    allocation.licenses.push_back({license.name, license.layers[pool.layer].name, count});
  }
}

}  // namespace sluice::scheduler
