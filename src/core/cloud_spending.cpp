// What VMs cost at the site's prices, by calendar month in UTC.
#include <algorithm>
#include <chrono>

#include "base/time_units.h"
#include "core/cloud_state.h"

namespace sluice::core {
namespace {

Instant start_of_month(Instant time, int later = 0) {
  using namespace std::chrono;
  const year_month_day day(floor<days>(sys_seconds(seconds(time))));
  return sys_seconds(sys_days((day.year() / day.month() + months(later)) / 1)).time_since_epoch().count();
}

void watch_budget(State& state) {
  auto& cloud = *state.cloud;
  const auto& budget = cloud.settings->monthly_budget;
  const Money spent = month_cost(cloud);
  const bool is_spent = budget && spent >= *budget;
  if (std::exchange(cloud.budget_is_spent, is_spent) != is_spent) {
    state.note("MonthlyBudget {}", is_spent ? "is spent" : "has room again");
    state.power->rooms_outdated = true;
    note_more_room(state);
    for (const auto& [name, pool] : cloud.pools) {
      for (const auto index : pool.nodes) review_soon(state, index);
    }
  }
  if (!budget) return;
  Money rate = 0;
  for (const auto& set : cloud.spending.sets) rate += set.rate;
  wake_cloud(cloud, start_of_month(state.now, 1));
  if (!is_spent && rate != 0)
    wake_cloud(cloud, state.now + 1 + std::min<Money>((*budget - spent) * kHour / rate, kHour));
}

void accrue(Cloud& cloud, Instant now) {
  auto& spending = cloud.spending;
  if (now <= spending.until) return;
  const Instant month = start_of_month(now);
  for (auto& set : spending.sets) {
    if (spending.until < month) set.spent = 0;
    set.spent += set.rate * (now - std::max(spending.until, month));
  }
  spending.until = now;
}

}  // namespace

void accrue_spending(State& state) {
  accrue(*state.cloud, state.now);
  watch_budget(state);
}

void change_rate(State& state, const std::string& set, std::int64_t change) {
  if (change == 0) return;
  auto& cloud = *state.cloud;
  accrue(cloud, state.now);
  auto& sets = cloud.spending.sets;
  const auto found = std::ranges::find(sets, set, &wire::SetSpending::set);
  (found != sets.end() ? *found : sets.emplace_back(set)).rate += change;
  cloud.spending_unsaved = true;
  if (cloud.settings->monthly_budget) wake_cloud(cloud, state.now);
}

Money month_cost(const Cloud& cloud, std::string_view set) {
  std::uint64_t spent = 0;
  for (const auto& each : cloud.spending.sets) spent += set.empty() || each.set == set ? each.spent : 0;
  return spent / kHour;
}

bool is_beyond_budget(const State& state, const Pool& pool) {
  return state.cloud->budget_is_spent && highest_price(pool) != 0;
}

Money price_of(State& state, const JobRecord& job) {
  Money price = 0;
  for (const auto& share : job.allocation.shares) {
    const Node* node = state.find_node(share.node);
    const LiveLaunch* launch = node != nullptr ? launch_of(state, *node) : nullptr;
    if (launch == nullptr) continue;
    const auto cpus = state.config->nodes[state.index_of(*node)].cpus;
    const bool has_all = terms_of(state, *node).pool->set->exclusive;
    price += has_all ? launch->record.price : launch->record.price * std::min(share.cpus, cpus) / cpus;
  }
  return price;
}

}  // namespace sluice::core
