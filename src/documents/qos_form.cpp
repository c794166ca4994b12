#include <algorithm>
#include <array>

#include "accounting/record_keys.h"
#include "base/text.h"
#include "base/time.h"
#include "documents/account_forms.h"

namespace sluice::documents {
namespace {

using namespace render;
using ShownQos = const Shown<Qos>&;
using enum QosFlag;

constexpr std::pair<std::string_view, QosFlag> kFlagNames[] = {
    {"PARTITION_MINIMUM_NODE", PartitionMinNodes},
    {"PARTITION_MAXIMUM_NODE", PartitionMaxNodes},
    {"PARTITION_TIME_LIMIT", PartitionTimeLimit},
    {"ENFORCE_USAGE_THRESHOLD", EnforceUsageThreshold},
    {"NO_RESERVE", NoReserve},
    {"REQUIRED_RESERVATION", RequiresReservation},
    {"DENY_LIMIT", DenyOnLimit},
    {"OVERRIDE_PARTITION_QOS", OverPartQos},
    {"NO_DECAY", NoDecay},
    {"USAGE_FACTOR_SAFE", UsageFactorSafe},
    {"RELATIVE", Relative},
};

Names all_flag_names() {
  static const auto all = [] {
    std::string names = "NOT_SET,ADD,REMOVE,DELETED,PARTITION_QOS";
    for (const auto& [name, flag] : kFlagNames) names.append(",").append(name);
    return names;
  }();
  return {all};
}

std::vector<std::string_view> flags_of(const Qos& qos) {
  std::vector<std::string_view> names;
  if (qos.deleted) names.emplace_back("DELETED");
  for (const auto& [name, flag] : kFlagNames) {
    if (qos.has(flag)) names.push_back(name);
  }
  return names;
}

Result<> to_flags(Term given, std::vector<Term>& terms) {
  Qos sample;
  for (const auto word : split(given.value)) {
    const auto* known = std::ranges::find_if(kFlagNames, [&](const auto& one) { return iequals(one.first, word); });
    if (known != std::end(kFlagNames)) {
      sample.flags |= 1U << static_cast<unsigned>(known->second);
    } else if (iequals(word, "ADD") || iequals(word, "NOT_SET")) {
      given.op = Term::Operator::Add;
    } else if (iequals(word, "REMOVE")) {
      given.op = Term::Operator::Remove;
    } else if (!iequals(word, "PARTITION_QOS")) {  // It follows from slurm.conf.
      SLUICE_TRY(plain_flags({.value = std::string(word)}, terms));
    }
  }
  given.value = accounting::find_key<Qos>(given.key)->show(sample, {});
  terms.push_back(std::move(given));
  return {};
}

std::vector<std::string> preempt_mode(ShownQos r) {
  auto words = split_copy(to_upper(accounting::find_key<Qos>("PreemptMode")->show(r.record, r.all.directory)));
  std::ranges::replace(words, std::string("CLUSTER"), std::string("DISABLED"));
  return words;
}

Result<> to_duration(Term given, std::vector<Term>& terms) {
  if (const auto seconds = parse_number<std::uint32_t>(given.value)) given.value = format_duration_padded(*seconds);
  terms.push_back(std::move(given));
  return {};
}

}  // namespace

Result<> to_preempt_mode(Term given, std::vector<Term>& terms) {
  auto words = split_copy(to_lower(given.value));
  std::erase(words, "disabled");
  given.value = words.empty() ? "cluster" : join(words);
  terms.push_back(std::move(given));
  return {};
}

const RecordForm<Shown<Qos>>& qos_form() {
  using Q = Qos;
  constexpr auto kOwn = &Q::limits;
  constexpr auto kGroup = &Limits::group;
  constexpr auto kJob = &Limits::job;
  constexpr auto kUser = &Limits::per_user;
  constexpr auto kAccount = &Q::per_account;
  static const RecordForm<Shown<Q>> form{
      "qos",
      {
          {{"description", "Any text", [](ShownQos r) -> auto& { return r.record.description; }}, "Description"},
          {{"flags", "Its flags. With ADD or REMOVE, a request changes only those that it names", all_flag_names(),
            [](ShownQos r) { return flags_of(r.record); }},
           "Flags",
           to_flags},
          {{"id", "Its number, which names it in a request that has no name", [](ShownQos r) { return r.record.id; }},
           record_key::kId},
          {{"limits.grace_time", "Seconds that a preempted job may still run",
            [](ShownQos r) { return r.record.grace_time; }},
           "GraceTime"},
          count_field<Q, kOwn, kGroup, &Quota::accruing_jobs>("limits.max.active_jobs.accruing", "GrpJobsAccrue",
                                                              "Jobs that accrue age"),
          count_field<Q, kOwn, kGroup, &Quota::running_jobs>("limits.max.active_jobs.count", "GrpJobs", "Running jobs"),
          count_field<Q, kOwn, kGroup, &Quota::submitted_jobs>("limits.max.jobs.count", "GrpSubmitJobs",
                                                               "Running and pending jobs"),
          count_field<Q, kAccount, &Quota::running_jobs>("limits.max.jobs.active_jobs.per.account", "MaxJobsPA",
                                                         "An account's running jobs"),
          count_field<Q, kOwn, kUser, &Quota::running_jobs>("limits.max.jobs.active_jobs.per.user", "MaxJobsPU",
                                                            "A user's running jobs"),
          count_field<Q, kAccount, &Quota::submitted_jobs>("limits.max.jobs.per.account", "MaxSubmitPA",
                                                           "An account's running and pending jobs"),
          count_field<Q, kOwn, kUser, &Quota::submitted_jobs>("limits.max.jobs.per.user", "MaxSubmitPU",
                                                              "A user's running and pending jobs"),
          tres_field<Q, kOwn, kGroup, &Quota::tres>("limits.max.tres.total", "GrpTRES", "What running jobs hold"),
          tres_field<Q, kOwn, kGroup, &Quota::tres_minutes>("limits.max.tres.minutes.total", "GrpTRESMins",
                                                            "TRES-minutes of past, present and future jobs"),
          tres_field<Q, kOwn, kGroup, &Quota::tres_run_minutes>("limits.max.tres.minutes.per.qos", "GrpTRESRunMins",
                                                                "TRES-minutes that running jobs have left"),
          tres_field<Q, kOwn, kJob, &JobLimits::tres_minutes>("limits.max.tres.minutes.per.job", "MaxTRESMinsPJ",
                                                              "A job's TRES-minutes"),
          tres_field<Q, kAccount, &Quota::tres_run_minutes>("limits.max.tres.minutes.per.account", "MaxTRESRunMinsPA",
                                                            "TRES-minutes that an account's running jobs have left"),
          tres_field<Q, kOwn, kUser, &Quota::tres_run_minutes>("limits.max.tres.minutes.per.user", "MaxTRESRunMinsPU",
                                                               "TRES-minutes that a user's running jobs have left"),
          tres_field<Q, kAccount, &Quota::tres>("limits.max.tres.per.account", "MaxTRESPA",
                                                "What an account's jobs hold"),
          tres_field<Q, kOwn, kJob, &JobLimits::tres>("limits.max.tres.per.job", "MaxTRESPJ", "What a job holds"),
          tres_field<Q, kOwn, kJob, &JobLimits::tres_per_node>("limits.max.tres.per.node", "MaxTRESPN",
                                                               "What a job holds on each node"),
          tres_field<Q, kOwn, kUser, &Quota::tres>("limits.max.tres.per.user", "MaxTRESPU", "What a user's jobs hold"),
          count_field<Q, kOwn, kGroup, &Quota::wall_minutes>("limits.max.wall_clock.per.qos", "GrpWall",
                                                             "Minutes that jobs run"),
          count_field<Q, kOwn, kJob, &JobLimits::wall_minutes>("limits.max.wall_clock.per.job", "MaxWall",
                                                               "A job's time limit, in minutes"),
          count_field<Q, kAccount, &Quota::accruing_jobs>("limits.max.accruing.per.account", "MaxJobsAccruePA",
                                                          "An account's jobs that accrue age"),
          count_field<Q, kOwn, kUser, &Quota::accruing_jobs>("limits.max.accruing.per.user", "MaxJobsAccruePU",
                                                             "A user's jobs that accrue age"),
          count_field<Q, &Q::limit_factor>("limits.factor", "LimitFactor",
                                           "Scales the TRES limits of a job's association"),
          count_field<Q, kOwn, &Limits::min_priority_threshold>("limits.min.priority_threshold", "MinPrioThreshold",
                                                                "The least priority for which nodes are set aside"),
          tres_field<Q, kOwn, kJob, &JobLimits::min_tres>("limits.min.tres.per.job", "MinTRESPerJob",
                                                          "The least that a job must ask for"),
          {{"name", "Its name", [](ShownQos r) -> auto& { return r.record.name; }}, record_key::kName},
          {{"preempt.list", "The QOS whose jobs it preempts",
            [](ShownQos r) { return split_copy(accounting::qos_names(r.all.directory, r.record.preempts)); }},
           "Preempt"},
          {{"preempt.mode", "What becomes of its jobs when they are preempted; DISABLED leaves that to the cluster",
            Names{"DISABLED,SUSPEND,REQUEUE,CANCEL,GANG,WITHIN"}, [](ShownQos r) { return preempt_mode(r); }},
           "PreemptMode",
           to_preempt_mode},
          {{"preempt.exempt_time", "Seconds that a job runs before it may be preempted",
            [](ShownQos r) { return limit_of(r.record.preempt_exempt_time); }},
           "PreemptExemptTime",
           to_duration},
          {{"priority", "Its factor in a job's priority", [](ShownQos r) { return Number(r.record.priority); }},
           "Priority"},
          {{"usage_factor", "Scales what its jobs are charged",
            [](ShownQos r) { return RealNumber(r.record.usage_factor); }},
           "UsageFactor"},
          count_field<Q, &Q::usage_threshold>("usage_threshold", "UsageThreshold",
                                              "The least fair share with which a job may start"),
      }};
  return form;
}

}  // namespace sluice::documents
