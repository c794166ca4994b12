#include "core/shares.h"

#include <algorithm>
#include <cmath>

#include "core/policy.h"

namespace sluice::core {
namespace {

constexpr std::size_t kRowsPerPage = 2048;
constexpr std::size_t kRowsWithTresPerPage = 512;
constexpr std::size_t kExaminedPerPage = 8192;

}  // namespace

bool selects(const std::vector<std::string>& sorted_names, const std::string& name) {
  return sorted_names.empty() || std::ranges::binary_search(sorted_names, name);
}

std::vector<std::string> sorted_names(std::vector<std::string> names) {
  for (auto& name : names) name = to_lower(name);
  std::ranges::sort(names);
  return names;
}

std::vector<Tres> all_tracked(const ClusterConfig& config) {
  auto all = standard_tres();
  all.insert(all.end(), config.accounting.tracked.begin(), config.accounting.tracked.end());
  return all;
}

ShareListing::ShareListing(Sight sight, ListShares request)
    : sight_(std::move(sight)),
      request_{sorted_names(std::move(request.accounts)), sorted_names(std::move(request.users)), request.with_tres} {}

ShareRow ShareListing::row_of(State& state, const Association& association, const std::vector<Tres>& tracked) const {
  auto& books = state.policy->books;
  const auto standing = state.policy->fair_share.of(association.id);
  ShareRow row{.id = association.id,
               .parent = association.parent,
               .account = association.account,
               .user = association.user,
               .partition = association.partition,
               .shares = association.shares,
               .normal_shares = standing.normal_shares,
               .normal_usage = standing.normal_usage,
               .effective_usage = standing.effective_usage,
               .factor = standing.factor,
               .level_factor = standing.level_factor};
  if (request_.with_tres) row.tres_limit = association.limits.group.tres_minutes;
  const auto* tally = books.meter.find({accounting::Holder::Association, association.id});
  if (tally == nullptr) return row;
  row.usage = books.meter.used(*tally, accounting::kBillingSlot);
  if (!request_.with_tres) return row;
  for (const auto& tres : tracked) {
    const auto slot = books.meter.slot_of(tres);
    const auto add = [&](TresList& list, double seconds) {
      if (seconds >= 60) count_of(list, tres) = static_cast<std::uint64_t>(seconds / 60);
    };
    add(row.tres_used, books.meter.used(*tally, slot));
    add(row.tres_running, books.booked(*tally, slot));
  }
  return row;
}

SharePage ShareListing::next_page(State& state) {
  if (next_ == 0 && !has_present_shares(state)) return {.more = true};
  SharePage page{.fair_tree = state.config->usage.method == FairShareMethod::FairTree,
                 .tracked = all_tracked(*state.config)};
  const auto& all = state.directory.associations();
  const auto end = std::min(all.size(), next_ + kExaminedPerPage);
  for (; next_ < end && page.rows.size() < (request_.with_tres ? kRowsWithTresPerPage : kRowsPerPage); ++next_) {
    const auto& one = all[next_];
    if (!one || one->deleted || one->cluster != kOwnCluster || !selects(request_.accounts, one->account)) continue;
    if (!sight_.sees_usage_of(one->user, one->account)) continue;
    if (one->user.empty() || selects(request_.users, one->user)) page.rows.push_back(row_of(state, *one, page.tracked));
  }
  page.more = next_ < all.size();
  return page;
}

}  // namespace sluice::core
