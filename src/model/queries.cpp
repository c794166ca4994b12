#include "model/queries.h"

#include <algorithm>

#include "base/text.h"

namespace sluice {
namespace {

using Words = std::vector<std::string>;

bool has(const Words& wanted, std::string_view value) {
  return wanted.empty() || std::ranges::find(wanted, value) != wanted.end();
}

bool has_any_case(const Words& wanted, std::string_view value) {
  return wanted.empty() || std::ranges::any_of(wanted, [&](const auto& word) { return iequals(word, value); });
}

bool has_name_or_id(const Words& wanted, std::string_view name, std::uint32_t id) {
  return has(wanted, name) || has(wanted, std::to_string(id));
}

bool has_one_of(const Words& wanted, std::string_view list) {
  return wanted.empty() || std::ranges::any_of(split(list, ",|"), [&](auto item) {
           return has(wanted, item) || has(wanted, split_once(item, ':').before);
         });
}

bool runs_on(const Words& nodes, const JobRecord& job) {
  return nodes.empty() || std::ranges::any_of(job.allocation.shares, [&](const auto& share) {
           return std::ranges::binary_search(nodes, share.node);
         });
}

}  // namespace

bool passes(const JobFilter& filter, const JobRecord& job, UserId caller) {
  const auto& spec = *job.spec;
  const auto& states = filter.states;
  return (states.empty() || std::ranges::find(states, shown_state(job)) != states.end()) &&
         (!filter.mine || job.owner.uid == caller) && has(filter.names, spec.name) &&
         has_name_or_id(filter.users, job.owner.user, job.owner.uid) &&
         has_name_or_id(filter.groups, job.owner.group, job.owner.gid) &&
         has_one_of(filter.partitions, job.allocation.partition.empty() ? spec.partitions : job.allocation.partition) &&
         has_any_case(filter.accounts, spec.account) &&
         has_any_case(filter.qos, spec.qos.empty() ? std::string_view("normal") : spec.qos) &&
         has(filter.wckeys, spec.wckey) && has_one_of(filter.reservations, reservation_of(job)) &&
         has_one_of(filter.licenses, spec.resources.licenses) && runs_on(filter.nodes, job);
}

}  // namespace sluice
