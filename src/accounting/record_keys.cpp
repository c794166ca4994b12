#include "accounting/record_keys.h"

#include <algorithm>

#include "accounting/key_values.h"
#include "base/text.h"
#include "model/federation_state.h"

namespace sluice::accounting {
namespace {

using namespace values;
using L = Limits;
using G = Quota;
using J = JobLimits;

// The field that the member pointers lead to; without any, the record itself.
template <class Record, const auto& Value, auto... Path>
RecordKey<Record> key(std::string_view spellings, std::string_view header, int width) {
  return {spellings,
          header,
          width,
          [](const Record& record, const Directory& directory) { return Value.show((record.*....*Path), directory); },
          [](const Record& record, const Directory& directory) { return Value.dump((record.*....*Path), directory); },
          [](Record& record, const Term& term, const KeyContext& context) -> Result<> {
            if (term.op == Term::Operator::Set || Value.is_list) return Value.set((record.*....*Path), term, context);
            return fail(format("{} is no list, so it takes neither += nor -=", printable(term.key)));
          }};
}

// A federation is no part of one cluster's file.
std::string never_dumped(const ClusterRecord& /*cluster*/, Dir /*directory*/) { return ""; }

Result<> set_federation_state(ClusterRecord& cluster, const Term& term, Context /*context*/) {
  const auto* found = std::ranges::find_if(kFederationStates, [&](auto name) { return iequals(name, term.value); });
  if (found == std::end(kFederationStates) || term.op != Operator::Set) return invalid(term);
  cluster.federation_state = static_cast<FederationState>(found - std::begin(kFederationStates));
  return {};
}

template <class R>
std::vector<RecordKey<R>> with_limits(std::vector<RecordKey<R>> keys, std::initializer_list<RecordKey<R>> last) {
  constexpr auto kOwn = &R::limits;
  keys.insert(keys.end(),
              {
                  key<R, kTres, kOwn, &L::group, &G::tres_minutes>("GrpTRESM/ins", "GrpTRESMins", 13),
                  key<R, kTres, kOwn, &L::group, &G::tres_run_minutes>("GrpTRESR/unMins", "GrpTRESRunMins", 13),
                  key<R, kTres, kOwn, &L::group, &G::tres>("GrpT/RES", "GrpTRES", 13),
                  key<R, kCount, kOwn, &L::group, &G::running_jobs>("GrpJ/obs", "GrpJobs", 7),
                  key<R, kCount, kOwn, &L::group, &G::accruing_jobs>("GrpJobsA/ccrue", "GrpJobsAccrue", 13),
                  key<R, kCount, kOwn, &L::group, &G::submitted_jobs>("GrpS/ubmitJobs", "GrpSubmit", 9),
                  key<R, kMinutes, kOwn, &L::group, &G::wall_minutes>("GrpW/all", "GrpWall", 11),
                  key<R, kTres, kOwn, &L::job, &J::tres_minutes>("MaxTRESM/insPerJob MaxTRESMinsPJ", "MaxTRESMins", 13),
                  key<R, kTres, kOwn, &L::job, &J::tres>("MaxT/RESPerJob MaxTRESPJ", "MaxTRES", 13),
                  key<R, kTres, kOwn, &L::job, &J::tres_per_node>("MaxTRESPerN/ode MaxTRESPN", "MaxTRESPerNode", 14),
                  key<R, kCpus, kOwn, &L::group, &G::tres>("GrpC/PUs", "GrpCPUs", 8),
                  key<R, kCpus, kOwn, &L::group, &G::tres_minutes>("GrpCPUM/ins", "GrpCPUMins", 11),
                  key<R, kCpus, kOwn, &L::group, &G::tres_run_minutes>("GrpCPUR/unMins", "GrpCPURunMins", 13),
                  key<R, kMemory, kOwn, &L::group, &G::tres>("GrpM/emory", "GrpMem", 7),
                  key<R, kNodes, kOwn, &L::group, &G::tres>("GrpN/odes", "GrpNodes", 8),
                  key<R, kCpus, kOwn, &L::job, &J::tres>("MaxC/PUsPerJob", "MaxCPUs", 8),
                  key<R, kCpus, kOwn, &L::job, &J::tres_minutes>("MaxCPUM/insPerJob", "MaxCPUMins", 11),
                  key<R, kNodes, kOwn, &L::job, &J::tres>("MaxN/odesPerJob", "MaxNodes", 8),
              });
  keys.insert(keys.end(), last);
  return keys;
}

template <class R>
RecordKey<R> max_wall() {
  return key<R, kMinutes, &R::limits, &L::job, &J::wall_minutes>("MaxW/allDurationPerJob", "MaxWall", 11);
}

template <class R>
RecordKey<R> priority_threshold() {
  return key<R, kCount, &R::limits, &L::min_priority_threshold>("MinP/rioThreshold", "MinPrioThres", 12);
}

template <class R, const auto& Value, auto Member>
RecordKey<R> per_user(std::string_view spellings, std::string_view header, int width) {
  return key<R, Value, &R::limits, &L::per_user, Member>(spellings, header, width);
}

template <const auto& Value, auto Member>
RecordKey<Qos> per_account(std::string_view spellings, std::string_view header, int width) {
  return key<Qos, Value, &Qos::per_account, Member>(spellings, header, width);
}

}  // namespace

template <>
std::span<const RecordKey<Association>> keys_of() {
  using A = Association;
  static const auto keys = with_limits<A>(
      {
          key<A, kText, &A::comment>("Com/ment", "Comment", 20),
          key<A, kOneQos, &A::default_qos>("DefaultQ/OS DefQ/OS", "Def QOS", 9),
          key<A, kShares, &A::shares>("F/airshare Sh/ares", "Share", 9),
      },
      {
          per_user<A, kTres, &G::tres_run_minutes>("MaxTRESR/unMins", "MaxTRESRunMins", 15),
          per_user<A, kCount, &G::running_jobs>("MaxJ/obs", "MaxJobs", 7),
          per_user<A, kCount, &G::accruing_jobs>("MaxJobsA/ccrue", "MaxJobsAccrue", 13),
          per_user<A, kCount, &G::submitted_jobs>("MaxS/ubmitJobs", "MaxSubmit", 9),
          max_wall<A>(),
          priority_threshold<A>(),
          key<A, kCount, &A::priority>("Pri/ority", "Priority", 10),
          key<A, kGrants, &A::qos>("Q/OS QosL/evel", "QOS", 20),
      });
  return keys;
}

template <>
std::span<const RecordKey<Qos>> keys_of() {
  using Q = Qos;
  static const auto keys = with_limits<Q>(
      {
          key<Q, kLowerText, &Q::description>("D/escription Descriptions", "Descr", 20),
          key<Q, kQosFlags, &Q::flags>("F/lags", "Flags", 40),
          key<Q, kGraceTime, &Q::grace_time>("Gra/ceTime", "GraceTime", 10),
      },
      {
          key<Q, kFactor, &Q::limit_factor>("L/imitFactor", "LimitFactor", 11),
          per_user<Q, kTres, &G::tres>("MaxTRESPerU/ser MaxTRESPU", "MaxTRESPU", 13),
          per_user<Q, kCpus, &G::tres>("MaxCPUsPerU/ser MaxCPUsPU", "MaxCPUsPU", 9),
          per_user<Q, kNodes, &G::tres>("MaxNodesPerU/ser MaxNodesPU", "MaxNodesPU", 10),
          per_user<Q, kTres, &G::tres_run_minutes>("MaxTRESRunMinsPerU/ser MaxTRESRunMinsPU", "MaxTRESRunMinsPU", 16),
          per_user<Q, kCount, &G::running_jobs>("MaxJ/obsPerUser MaxJobsPU", "MaxJobsPU", 9),
          per_user<Q, kCount, &G::accruing_jobs>("MaxJobsAccruePerU/ser MaxJobsAccruePU", "MaxJobsAccruePU", 15),
          per_user<Q, kCount, &G::submitted_jobs>("MaxS/ubmitJobsPerUser MaxSubmitJobsPU MaxSubmitPU", "MaxSubmitPU",
                                                  11),
          per_account<kTres, &G::tres>("MaxTRESPerA/ccount MaxTRESPerAcct MaxTRESPA", "MaxTRESPA", 13),
          per_account<kTres, &G::tres_run_minutes>("MaxTRESRunMinsPerA/ccount MaxTRESRunMinsPerAcct MaxTRESRunMinsPA",
                                                   "MaxTRESRunMinsPA", 16),
          per_account<kCount, &G::running_jobs>("MaxJobsPerA/ccount MaxJobsPerAcct MaxJobsPA", "MaxJobsPA", 9),
          per_account<kCount, &G::accruing_jobs>("MaxJobsAccruePerA/ccount MaxJobsAccruePerAcct MaxJobsAccruePA",
                                                 "MaxJobsAccruePA", 15),
          per_account<kCount, &G::submitted_jobs>(
              "MaxSubmitJobsPerA/ccount MaxSubmitJobsPerAcct MaxSubmitJobsPA MaxSubmitPA", "MaxSubmitPA", 11),
          max_wall<Q>(),
          priority_threshold<Q>(),
          key<Q, kTres, &Q::limits, &L::job, &J::min_tres>("MinT/RESPerJob", "MinTRES", 13),
          key<Q, kCpus, &Q::limits, &L::job, &J::min_tres>("MinC/PUsPerJob", "MinCPUs", 8),
          key<Q, kQosList, &Q::preempts>("Pre/empt", "Preempt", 10),
          key<Q, kDuration, &Q::preempt_exempt_time>("PreemptE/xemptTime", "PreemptExemptTime", 19),
          key<Q, kPreemptMode>("PreemptM/ode", "PreemptMode", 11),
          key<Q, kNumber, &Q::priority>("Pri/ority", "Priority", 10),
          key<Q, kUsageFactor, &Q::usage_factor>("UsageF/actor", "UsageFactor", 11),
          key<Q, kFactor, &Q::usage_threshold>("UsageT/hreshold", "UsageThres", 10),
      });
  return keys;
}

template <>
std::span<const RecordKey<Account>> keys_of() {
  static const std::vector keys{
      key<Account, kLowerText, &Account::description>("D/escription Descriptions", "Descr", 20),
      key<Account, kLowerText, &Account::organization>("O/rganization Organizations", "Org", 20),
      key<Account, kAccountFlags, &Account::users_are_coordinators>("Fl/ags", "Flags", 20),
  };
  return keys;
}

template <>
std::span<const RecordKey<User>> keys_of() {
  static const std::vector keys{
      key<User, kLowerText, &User::default_account>("DefaultA/ccount DefaultAcct DefA/cct", "Def Acct", 10),
      key<User, kLowerText, &User::default_wckey>("DefaultW/CKey DefW/CKey", "Def WCKey", 10),
      key<User, kLevel, &User::level>("Ad/minLevel", "Admin", 9),
      key<User, kNames, &User::coordinates>("Coo/rdinator Coordinators", "Coord Accounts", 20),
  };
  return keys;
}

template <>
std::span<const RecordKey<ClusterRecord>> keys_of() {
  static const std::vector keys{
      key<ClusterRecord, kClassification, &ClusterRecord::classification>("Cla/ssification", "Class", 9),
      key<ClusterRecord, kNames, &ClusterRecord::features>("Fea/tures", "Features", 20),
      {"Fed/eration", "Federation", 10, [](const ClusterRecord& cluster, Dir) { return cluster.federation; },
       never_dumped,
       [](ClusterRecord& cluster, const Term& term, Context context) {
         return term.op == Operator::Set ? kLowerText.set(cluster.federation, term, context) : invalid(term);
       }},
      {"FedS/tate", "FedState", 12, [](const ClusterRecord& cluster, Dir) { return federation_state_name(cluster); },
       never_dumped, set_federation_state},
  };
  return keys;
}

template <>
std::span<const RecordKey<LicenseResource>> keys_of() {
  using R = LicenseResource;
  static const std::vector keys{
      key<R, kNumber, &R::count>("Co/unt", "Count", 6),
      key<R, kLowerText, &R::description>("D/escription Descriptions", "Descr", 20),
      key<R, kResourceFlags, &R::absolute>("F/lags", "Flags", 20),
      key<R, kLowerText, &R::server_type>("ServerT/ype M/anager", "ServerType", 10),
  };
  return keys;
}

Term make_term(std::string_view key, std::string_view value) {
  key = trim(key);
  const auto op = key.ends_with('+')   ? Term::Operator::Add
                  : key.ends_with('-') ? Term::Operator::Remove
                                       : Term::Operator::Set;
  return {std::string(trim(key.substr(0, key.size() - (op == Term::Operator::Set ? 0 : 1)))), op, std::string(value)};
}

std::string to_string(const Term& term) {
  const auto* sign = term.op == Term::Operator::Add ? "+" : term.op == Term::Operator::Remove ? "-" : "";
  return printable(format("{}{}={}", term.key, sign, term.value));
}

std::string qos_names(const Directory& directory, std::span<const QosId> ids) {
  std::vector<std::string> names;
  for (const auto id : ids) {
    if (const Qos* qos = directory.qos(id)) names.push_back(qos->name);
  }
  std::ranges::sort(names);
  return join(names);
}

std::vector<std::string> raw_qos(const Directory& directory, const Association& shown, bool own_only) {
  const auto& key = *find_key<Association>("QOS");
  std::vector<std::string> words;
  for (const auto* at = directory.association(shown.id); at != nullptr; at = directory.parent(*at)) {
    const auto own = split_copy(key.show(*at, directory));
    words.insert(words.begin(), own.begin(), own.end());
    if (own_only || at->qos.replaces) break;
  }
  return words;
}

std::string quoted(std::string_view text) { return format("{0}{1}{0}", text.contains('\'') ? '"' : '\'', text); }

}  // namespace sluice::accounting
