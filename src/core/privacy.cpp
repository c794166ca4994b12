#include "core/privacy.h"

#include <algorithm>

#include "core/foreign_root.h"
#include "core/mcs.h"
#include "core/reservation_access.h"

namespace sluice::core {
namespace {

PrivateData either(const PrivateData& a, const PrivateData& b) {
  return {a.accounts || b.accounts,
          a.events || b.events,
          a.jobs || b.jobs,
          a.nodes || b.nodes,
          a.partitions || b.partitions,
          a.reservations || b.reservations,
          a.usage || b.usage,
          a.users || b.users};
}

void add_with_subaccounts(const accounting::Directory& directory, const Association* top, auto& accounts) {
  for (std::vector open{top}; !open.empty();) {
    const auto* account = open.back();
    open.pop_back();
    if (account == nullptr || !account->user.empty() || !accounts.insert(account->account).second) continue;
    for (const auto child : directory.children(account->id)) open.push_back(directory.association(child));
  }
}

}  // namespace

Sight::Sight(const State& state, const Actor& actor, Of subject) {
  // Root on a compute node may read the cluster's state.
  if (actor.operates() || (!actor.confined_to_node.empty() && !is_foreign_root(actor))) return;
  const auto& config = *state.config;
  hidden_ = subject == Of::Queue ? config.private_data : either(config.private_data, config.private_records);
  if (hidden_ == PrivateData{}) return;
  if (is_foreign_root(actor)) {
    caller_.identity = {static_cast<UserId>(-1), static_cast<GroupId>(-1)};
    return;
  }
  caller_ = {actor.identity, actor.groups};
  const auto& directory = state.directory;
  // The directory's names are in lower case, and a login that differs in case is somebody else's.
  const auto& user = actor.identity.user;
  for (const auto id : directory.associations_of(user)) {
    const auto& own = *directory.association(id);
    if (own.cluster != kOwnCluster || own.user != user) continue;
    own_accounts_.insert(own.account);
    for (const auto qos : directory.effective_qos(own)) own_qos_.insert(directory.qos(qos)->name);
    for (const auto* above = &own; above != nullptr; above = directory.parent(*above)) above_.insert(above->account);
  }
  auto candidates = own_accounts_;
  if (const auto* record = directory.find_user(user)) {
    candidates.insert(record->coordinates.begin(), record->coordinates.end());
  }
  for (const auto& account : candidates) {
    if (actor.coordinates(account)) add_with_subaccounts(directory, directory.find_association(account), coordinated_);
  }
  by_label_ = config.mcs.private_data;
  if (by_label_) std::ranges::copy(labels_open_to(state, actor), std::inserter(labels_, labels_.end()));
}

bool Sight::is_caller(std::string_view user) const { return user == caller_.identity.user; }

bool Sight::sees(const JobRecord& job) const {
  return sees_job(job.owner.uid, job.spec->account, job.spec->resources.mcs_label);
}

bool Sight::sees_job(UserId owner, std::string_view account, std::string_view mcs_label) const {
  return sees_jobs_of(owner, account) || labels_.contains(mcs_label);
}

bool Sight::sees_requests_of(UserId user) const {
  return !(hidden_.jobs || hidden_.users || hidden_.usage) || user == caller_.identity.uid;
}

bool Sight::hides_job(State& state, JobId id) const {
  if (!hidden_.jobs) return false;
  const Job* job = state.jobs.find(id);
  if (const Array* array = job == nullptr ? state.jobs.find_array(id) : nullptr) {
    job = &state.jobs.at(array->groups.empty() ? array->by_task.begin()->second : *array->groups.begin());
  }
  return job != nullptr && !sees(**job);
}

bool Sight::sees_jobs_of(UserId owner, std::string_view account) const {
  return !hidden_.jobs || owner == caller_.identity.uid || coordinated_.contains(account);
}

bool Sight::sees_usage_of(std::string_view user, std::string_view account) const {
  if (!hidden_.usage || coordinated_.contains(account)) return true;
  return !user.empty() && is_caller(user);
}

bool Sight::sees_node(std::string_view mcs_label) const {
  return !hidden_.nodes || (by_label_ && (mcs_label.empty() || labels_.contains(mcs_label)));
}

bool Sight::censor(const State& state, NodeView& node) const {
  if (!sees_node(node.mcs_label)) {
    node = {.index = node.index, .config = std::move(node.config), .record = {std::move(node.record.name)}};
    return false;
  }
  const auto& reservations = state.reservations.all;
  const auto reserved = hidden_.reservations ? reservations.find(node.reservation) : reservations.end();
  if (reserved != reservations.end() && !sees(reserved->second.record)) node.reservation.clear();
  if (node.exclusive_owner && !sees_jobs_of(*node.exclusive_owner, "")) node.exclusive_owner.reset();
  return true;
}

bool Sight::sees(const Reservation& reservation) const {
  return !hidden_.reservations || is_open_to(reservation, caller_, own_accounts_, own_qos_);
}

bool Sight::sees_account(std::string_view name) const { return !hidden_.accounts || coordinated_.contains(name); }

bool Sight::sees_user(std::string_view name) const { return !hidden_.users || is_caller(name); }

bool Sight::sees(const Association& association) const {
  if (!hidden_.users || coordinated_.contains(association.account)) return true;
  return association.user.empty() ? above_.contains(association.account) : is_caller(association.user);
}

bool has_private_data(const ClusterConfig& config) {
  return either(config.private_data, config.private_records) != PrivateData{};
}

}  // namespace sluice::core
