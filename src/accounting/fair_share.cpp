#include "accounting/fair_share.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

namespace sluice::accounting {
namespace {

constexpr std::size_t kAssociationsPerSlice = 2048;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

double ratio(double part, double whole) { return whole > 0 ? std::min(part / whole, 1.0) : 0; }

// The effective usage over the shares, from the parent's ratio and the association's among its siblings.
double depth_oblivious_ratio(double of_parent, double local) {
  if (of_parent <= 0 || local <= 0) return 0;
  const double tilt = 5 * std::log(of_parent);
  return of_parent * std::pow(local, tilt * std::log(local) >= 0 ? 1 : 1 / (1 + tilt * tilt));
}

}  // namespace

void FairShare::begin_update(const UsageSettings& settings) {
  updating_ = true;
  settings_ = settings;
  nodes_.assign(std::max<std::size_t>(directory_.associations().size(), kRootAssociation + 1), {});
  standings_.assign(nodes_.size(), {});
  next_to_read_ = kRootAssociation;
  levels_.clear();
  users_ = 0;
}

void FairShare::read(AssociationId id) {
  const auto* association = directory_.association(id);
  if (association == nullptr || association->deleted || association->cluster != kOwnCluster) return;
  auto& node = nodes_[id];
  if (const auto* tally = meter_.find({Holder::Association, id})) node.usage = meter_.used(*tally, kBillingSlot);
  node.shares = association->shares;
  node.is_user = !association->user.empty();
  const auto* parent = directory_.parent(*association);
  while (parent != nullptr && parent->shares == kParentShares && parent->parent != 0)
    parent = directory_.parent(*parent);
  if (parent == nullptr || parent->id >= nodes_.size()) return;
  node.next_sibling = std::exchange(nodes_[parent->id].first_child, id);
  nodes_[parent->id].children_shares += node.shares != kParentShares ? node.shares : 0;
  users_ += node.is_user ? 1 : 0;
}

Standing FairShare::standing_below(AssociationId parent, const Node& node) const {
  const auto& above = standings_[parent];
  const auto& parent_node = nodes_[parent];
  const bool has_own_shares = node.shares != kParentShares;
  const double shares = ratio(node.shares, static_cast<double>(parent_node.children_shares));
  const double usage_in_level = ratio(node.usage, parent_node.usage);
  Standing own{.level_shares = parent_node.children_shares,
               .normal_shares = above.normal_shares,
               .normal_usage = ratio(node.usage, nodes_[kRootAssociation].usage)};
  if (settings_.method == FairShareMethod::FairTree) {
    own.effective_usage = usage_in_level;
    own.level_factor = kInfinity;
    if (!has_own_shares) return own;
    own.normal_shares = shares;
    if (shares == 0 || usage_in_level > 0) own.level_factor = shares == 0 ? 0 : shares / usage_in_level;
    return own;
  }
  if (has_own_shares) own.normal_shares *= shares;
  if (!has_own_shares) {
    own.effective_usage = above.effective_usage;
  } else if (parent == kRootAssociation || own.normal_shares == 0) {
    own.effective_usage = own.normal_usage;
  } else if (settings_.method == FairShareMethod::Classic) {
    own.effective_usage = own.normal_usage + (above.effective_usage - own.normal_usage) * shares;
  } else {
    own.effective_usage =
        own.normal_shares * depth_oblivious_ratio(above.effective_usage / above.normal_shares, usage_in_level / shares);
  }
  if (own.normal_shares > 0)
    own.factor = std::exp2(-own.effective_usage / own.normal_shares / std::max(settings_.dampening, 1U));
  return own;
}

void FairShare::add_children(AssociationId parent, Level& level) {
  for (auto id = nodes_[parent].first_child; id != 0; id = nodes_[id].next_sibling) {
    const auto& node = nodes_[id];
    standings_[id] = standing_below(parent, node);
    if (node.is_user || node.shares != kParentShares)
      level.contenders.push_back({standings_[id].level_factor, id, !node.is_user});
  }
}

void FairShare::descend(Level level) {
  if (settings_.method == FairShareMethod::FairTree) {
    std::ranges::sort(level.contenders, {},
                      [](const Contender& one) { return std::pair(-one.level_factor, one.is_account); });
  }
  levels_.push_back(std::move(level));
}

// Returns how many associations it looked at.
std::size_t FairShare::visit_next() {
  auto& [contenders, next, ties_with_last_user] = levels_.back();
  if (next == contenders.size()) {
    levels_.pop_back();
    return 1;
  }
  const auto contender = contenders[next];
  const bool ties = next == 0 ? ties_with_last_user : contenders[next - 1].level_factor == contender.level_factor;
  if (!contender.is_account) {
    ++next;
    if (!ties) rank_ = users_left_;
    --users_left_;
    if (settings_.method == FairShareMethod::FairTree) standings_[contender.id].factor = ratio(rank_, users_);
    return 1;
  }
  Level below{.ties_with_last_user = ties};
  do {
    add_children(contenders[next++].id, below);
  } while (next < contenders.size() && contenders[next].is_account &&
           contenders[next].level_factor == contender.level_factor);
  const auto count = below.contenders.size() + 1;
  descend(std::move(below));
  return count;
}

void FairShare::continue_update() {
  std::size_t work = 0;
  if (next_to_read_ < nodes_.size()) {
    for (; next_to_read_ < nodes_.size() && work < kAssociationsPerSlice; ++work) read(next_to_read_++);
    if (next_to_read_ < nodes_.size()) return;
    standings_[kRootAssociation] = {.normal_shares = settings_.method == FairShareMethod::FairTree ? 0.0 : 1.0,
                                    .normal_usage = 1,
                                    .effective_usage = 1};
    rank_ = users_left_ = users_;
    levels_.push_back({{{.id = kRootAssociation, .is_account = true}}});
  }
  while (!levels_.empty() && work < kAssociationsPerSlice) work += visit_next();
  if (!levels_.empty()) return;
  std::swap(published_, standings_);
  updating_ = false;
}

}  // namespace sluice::accounting
