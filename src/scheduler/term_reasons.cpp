#include "scheduler/term_reasons.h"

#include <algorithm>
#include <utility>

#include "scheduler/terms.h"

namespace sluice::scheduler {

std::optional<Waiting> TermReasons::obstacle(const Demand& demand, View view) {
  if (const auto& terms = demand.shape->terms) {
    view = on_terms(ledger_, *terms, view);
    if (view.booking != nullptr && view.booking->opening(view.begin) != view.begin) return Waiting{Reason::Reservation};
    if (lacks_licenses(ledger_, *demand.shape, view)) return Waiting{Reason::Licenses};
  }
  std::vector<const Booking*> in_way;
  for (const auto& [name, booking] : ledger_.bookings().all()) {
    if (!booking.nodes.empty() && booking.is_in_way_of(view)) in_way.push_back(&booking);
  }
  if (in_way.empty()) return std::nullopt;
  if (std::exchange(asked_at_, view.begin) != view.begin) forget();
  const auto [fits, unknown] = fits_.try_emplace({demand.shape, demand.memory, in_way});
  view.basis = View::Basis::Usable;
  if (unknown) fits->second = placer_.find(demand, view).has_value();
  if (fits->second) return std::nullopt;
  const bool maintenance = std::ranges::any_of(in_way, [&](const Booking* booking) {
    return booking->reservation.has(ReservationFlag::Maintenance) &&
           std::ranges::any_of(booking->nodes, [&](Position node) { return demand.shape->may_use(node); });
  });
  return Waiting{Reason::ReqNodeNotAvail,
                 maintenance ? ", Reserved for maintenance" : ", May be reserved for other job"};
}

}  // namespace sluice::scheduler
