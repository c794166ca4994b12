#include "core/mcs.h"

#include <algorithm>

#include "model/mcs.h"
#include "wire/packed_job.h"

namespace sluice::core {

using Source = McsSettings::Source;

std::vector<std::string> labels_open_to(const State& state, const Actor& user) {
  const auto& settings = state.config->mcs;
  std::vector<std::string> labels;
  if (settings.source == Source::User) labels.push_back(user.identity.user);
  if (settings.source == Source::Group) {
    std::ranges::copy_if(settings.groups, std::back_inserter(labels), [&](const std::string& group) {
      return group == user.identity.group || std::ranges::count(user.groups, group) != 0;
    });
  }
  if (settings.source == Source::Account) {
    for (const auto id : state.directory.associations_of(user.identity.user)) {
      const auto& own = *state.directory.association(id);
      if (own.cluster == kOwnCluster && own.user == user.identity.user) labels.push_back(own.account);
    }
  }
  return labels;
}

Result<> settle_label(const State& state, const Actor& user, JobSpec& spec) {
  const auto& settings = state.config->mcs;
  auto& label = spec.resources.mcs_label;
  const bool is_exclusive = spec.resources.sharing == Sharing::ExclusiveMcs;
  if (label.empty() && !is_exclusive && (!settings.enforced || settings.source == Source::None)) return {};
  const auto refuse = [](std::string why) { return fail(ErrorCode::InvalidMcsLabel, std::move(why)); };
  if (settings.source == Source::None) return refuse("this cluster has no MCSPlugin");
  if (settings.source == Source::Label) return label.empty() ? refuse("the job needs an --mcs-label") : Result<>();
  auto open = labels_open_to(state, user);
  if (settings.source == Source::Account)
    std::erase_if(open, [&](const auto& one) { return !iequals(one, spec.account); });
  if (open.empty()) return refuse(format("no label is open to this job of {}", user.identity.user));
  if (label.empty()) label = open.front();
  if (std::ranges::count(open, label) == 0) return refuse(format("the job's label must be one of {}", join(open)));
  return {};
}

Result<> revise_label(const State& state, const Actor& user, const JobSpec& old, JobSpec& spec) {
  auto& label = spec.resources.mcs_label;
  const auto source = state.config->mcs.source;
  const bool is_kept = label == old.resources.mcs_label;
  if (is_kept && !label.empty() && source == Source::Account && spec.account != old.account) {
    label = to_lower(spec.account);
  } else if (is_kept && (!label.empty() || spec.resources.sharing == old.resources.sharing)) {
    return {};
  }
  // The owner's groups are not known here, and an operator may choose any.
  if (source == Source::Group && user.operates() && std::ranges::count(state.config->mcs.groups, label) != 0) return {};
  return settle_label(state, user, spec);
}

std::string label_of(State& state, const Node& node) {
  if (state.config->mcs.source == Source::None) return {};
  for (const auto key : node.jobs) {
    const JobPtr job = wire::unpack(state.jobs.all().at(key));
    if (keeps_to_label(state.config->mcs, job->spec->resources)) return job->spec->resources.mcs_label;
  }
  return {};
}

}  // namespace sluice::core
