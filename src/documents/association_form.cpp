#include <algorithm>

#include "accounting/record_keys.h"
#include "accounting/selection.h"
#include "base/text.h"
#include "documents/account_forms.h"

namespace sluice::documents {
namespace {

using namespace render;
using A = Association;
using ShownAssociation = const Shown<A>&;
using Field = RecordField<Shown<A>>;

Field account_field() {
  return {{"account", "Its account", [](ShownAssociation r) -> auto& { return r.record.account; }},
          record_key::kAccount};
}
Field cluster_field() {
  return {{"cluster", "Its cluster; this one, if a request names none",
           [](ShownAssociation r) -> auto& { return r.all.directory.cluster(r.record.cluster)->name; }},
          record_key::kCluster};
}
Field partition_field() {
  return {{"partition", "The only partition that it is for",
           [](ShownAssociation r) -> auto& { return r.record.partition; }},
          record_key::kPartition};
}
Field user_field() {
  return {{"user", "Its user; empty for an account's own", [](ShownAssociation r) -> auto& { return r.record.user; }},
          record_key::kUser};
}
Field id_field() {
  return {{"id", "Its number, which names it in a request that has no account",
           [](ShownAssociation r) { return r.record.id; }},
          record_key::kId};
}

std::string_view parent_account(ShownAssociation r) {
  const auto* parent =
      r.all.query.without_parents || !r.record.user.empty() ? nullptr : r.all.directory.parent(r.record);
  return parent != nullptr ? std::string_view(parent->account) : "";
}

std::vector<std::string> qos_list(ShownAssociation r) {
  const auto& directory = r.all.directory;
  if (r.all.query.raw_qos) return accounting::raw_qos(directory, r.record, r.all.query.own_values_only);
  return split_copy(accounting::find_key<A>("QOS")->show(r.record, directory));
}

Result<> if_true(Term given, std::vector<Term>& terms) {
  if (given.value == "yes") terms.push_back(std::move(given));
  return {};
}

}  // namespace

const RecordForm<Shown<A>>& short_association_form() {
  static const RecordForm<Shown<A>> form{
      "assoc_short", {account_field(), cluster_field(), partition_field(), user_field(), id_field()}};
  return form;
}

// The keys are spelled as association_settings_form() needs them.
const RecordForm<Shown<A>>& association_form() {
  constexpr auto kOwn = &A::limits;
  constexpr auto kGroup = &Limits::group;
  constexpr auto kJob = &Limits::job;
  constexpr auto kUser = &Limits::per_user;
  static const Flags<Shown<A>> flags{{"DELETED", [](ShownAssociation r) { return r.record.deleted; }},
                                     {"NoUpdate"},
                                     {"Exact"},
                                     {"NoUsersAreCoords"},
                                     {"UsersAreCoords"}};
  static const RecordForm<Shown<A>> form{
      "assoc",
      {
          {{"accounting", "Its usage, if that was asked for", usage_schema(),
            [](ShownAssociation r) { return r.all.usage.of(r.record); }}},
          account_field(),
          cluster_field(),
          {{"comment", "Any text", [](ShownAssociation r) -> auto& { return r.record.comment; }}, "comment"},
          {{"default.qos", "The QOS of jobs that name none",
            [](ShownAssociation r) { return accounting::qos_names(r.all.directory, {&r.record.default_qos, 1}); }},
           "defaultqos"},
          {{"flags", "Whether it is deleted", flags}, "flags", plain_flags},
          count_field<A, kOwn, kGroup, &Quota::running_jobs>("max.jobs.per.count", "grpjobs",
                                                             "Running jobs, with those below it"),
          count_field<A, kOwn, kGroup, &Quota::accruing_jobs>("max.jobs.per.accruing", "grpjobsaccrue",
                                                              "Jobs that accrue age, with those below it"),
          count_field<A, kOwn, kGroup, &Quota::submitted_jobs>("max.jobs.per.submitted", "grpsubmitjobs",
                                                               "Running and pending jobs, with those below it"),
          count_field<A, kOwn, kJob, &JobLimits::wall_minutes>("max.jobs.per.wall_clock", "maxwalldurationperjob",
                                                               "A job's time limit, in minutes"),
          count_field<A, kOwn, kUser, &Quota::running_jobs>("max.jobs.active", "maxjobs", "A user's running jobs"),
          count_field<A, kOwn, kUser, &Quota::accruing_jobs>("max.jobs.accruing", "maxjobsaccrue",
                                                             "A user's jobs that accrue age"),
          count_field<A, kOwn, kUser, &Quota::submitted_jobs>("max.jobs.total", "maxsubmitjobs",
                                                              "A user's running and pending jobs"),
          tres_field<A, kOwn, kGroup, &Quota::tres>("max.tres.total", "grptres",
                                                    "What running jobs hold, with those below it"),
          tres_field<A, kOwn, kGroup, &Quota::tres_minutes>(
              "max.tres.group.minutes", "grptresmins",
              "TRES-minutes of past, present and future jobs, with those below it"),
          tres_field<A, kOwn, kGroup, &Quota::tres_run_minutes>(
              "max.tres.group.active", "grptresrunmins",
              "TRES-minutes that running jobs have left, with those below it"),
          tres_field<A, kOwn, kUser, &Quota::tres_run_minutes>("max.tres.minutes.total", "maxtresrunmins",
                                                               "TRES-minutes that a user's running jobs have left"),
          tres_field<A, kOwn, kJob, &JobLimits::tres_minutes>("max.tres.minutes.per.job", "maxtresminsperjob",
                                                              "A job's TRES-minutes"),
          tres_field<A, kOwn, kJob, &JobLimits::tres>("max.tres.per.job", "maxtresperjob", "What a job holds"),
          tres_field<A, kOwn, kJob, &JobLimits::tres_per_node>("max.tres.per.node", "maxtrespernode",
                                                               "What a job holds on each node"),
          count_field<A, kOwn, kGroup, &Quota::wall_minutes>("max.per.account.wall_clock", "grpwall",
                                                             "Minutes that jobs run, with those below it"),
          id_field(),
          {{"is_default", "Whether it is in its user's default account; false changes nothing",
            [](ShownAssociation r) { return accounting::is_default(r.all.directory, r.record); }},
           "isdefault",
           if_true},
          {{"lineage", "Its path from the root",
            [](ShownAssociation r) { return accounting::lineage(r.all.directory, r.record); }}},
          count_field<A, kOwn, &Limits::min_priority_threshold>("min.priority_threshold", "minpriothresh",
                                                                "The least priority for which nodes are set aside"),
          {{"parent_account", "The account that an account is in",
            [](ShownAssociation r) { return parent_account(r); }},
           "parent",
           unless_empty},
          partition_field(),
          count_field<A, &A::priority>("priority", "priority", "Its factor in a job's priority"),
          {{"qos", "The QOS that its jobs may use. +NAME and -NAME change the list",
            [](ShownAssociation r) { return qos_list(r); }},
           "qoslevel"},
          {{"shares_raw", "Its shares; 2147483647 stands for those of its parent",
            [](ShownAssociation r) { return r.record.shares; }},
           "fairshare"},
          user_field(),
      }};
  return form;
}

const RecordForm<>& association_settings_form() {
  static const auto form = [] {
    using namespace record_key;
    constexpr std::string_view kNoSettings[] = {kAccount, kCluster, kPartition, kUser, kId, "flags", "isdefault"};
    RecordForm<> made{"assoc_rec_set", {}};
    for (const auto& [property, key, translate] : association_form().writables) {
      if (std::ranges::count(kNoSettings, key) == 0)
        made.add({{key, property.description, property.shape}, key, translate});
    }
    return made;
  }();
  return form;
}

}  // namespace sluice::documents
