#include "controller/usage_report.h"

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <unordered_set>

#include "accounting/utilization.h"
#include "model/job_tres.h"
#include "wire/codec.h"
#include "wire/packed_job.h"

namespace sluice::controller {
namespace {

using enum UsageQuery::Subject;

Period period_of(const UsageQuery& query) { return {query.since, query.until}; }

accounting::UsageSums::Admits admits_for(const UsageTask& task) {
  const bool tells_of_jobs = task.query.subject == Sizes || task.query.subject == WckeySizes;
  return [&sight = task.sight, tells_of_jobs](const Payer& payer) {
    return sight.sees_usage_of(payer.owner.user, payer.account) &&
           (!tells_of_jobs || sight.sees_jobs_of(payer.owner.uid, payer.account));
  };
}

template <class Term>
std::uint32_t index_of(Term term, std::vector<Term>& terms, std::unordered_map<std::string, std::uint32_t>& known) {
  const auto [found, is_new] = known.try_emplace(wire::encode(term), terms.size());
  if (is_new) terms.push_back(std::move(term));
  return found->second;
}

// In parts, to bound its memory. The command adds up the rows that have the same names.
Result<> sum_records(const UsageTask& task, store::HistoryReader& history, UsagePage& page) {
  constexpr std::size_t kStretchesPerPart = 1 << 20;
  for (Result<bool> more = true; *more;) {
    UsageTerms terms;
    std::vector<Stretch> stretches;
    std::unordered_map<std::string, std::uint32_t> payers;
    std::unordered_map<std::string, std::uint32_t> charges;
    while (*more && stretches.size() < kStretchesPerPart) {
      std::vector<JobPtr> jobs;
      more = task.scan->next_records(history, jobs);
      if (!more) return fail(more.error());
      for (const auto& job : jobs) {
        for (auto& [stretch, charge] : stretches_of(*job)) {
          stretch.payer = index_of(payer_of(*job), terms.payers, payers);
          stretch.charge = index_of(std::move(charge), terms.charges, charges);
          stretches.push_back(stretch);
        }
      }
    }
    accounting::UsageSums sums(task.query, terms, admits_for(task));
    sums.add(stretches);
    std::ranges::move(sums.rows(), std::back_inserter(page.rows));
  }
  return {};
}

Result<> sum_ledger(const UsageTask& task, store::ReportReader& reports, UsagePage& page) {
  const auto& query = task.query;
  auto reservations =
      query.subject == Associations ? reports.events({true, query.since, query.until}) : Result<std::vector<Event>>();
  const auto snapshot = reservations ? reports.take_snapshot(period_of(query)) : fail(reservations.error());
  if (!snapshot) return fail(snapshot.error());
  accounting::UsageSums sums(query, reports.terms(), admits_for(task));
  accounting::ReservedUse reserved(period_of(query), query.tres, reports.terms(), std::move(*reservations));
  SLUICE_TRY(reports.read(*snapshot, [&](auto stretches) {
    sums.add(stretches);
    reserved.add(stretches);
  }));
  page.rows = sums.rows();
  for (auto& row : reserved.idle_rows()) {
    if (accounting::is_among(query.filter.users, row.user) && task.sight.sees_usage_of(row.user, row.account)) {
      page.rows.push_back(std::move(row));
    }
  }
  return {};
}

// Of the rows' accounts and those above them. A deleted account stays where it last was.
std::vector<AccountParent> parents_of(const std::vector<UsageRow>& rows, const accounting::ById<Association>& all) {
  std::unordered_set<std::string_view> used;
  for (const auto& row : rows) used.insert(row.account);
  std::vector<bool> listed(all.size());
  std::vector<AccountParent> parents;
  for (const auto& start : all) {
    if (!start || !start->user.empty() || start->cluster != kOwnCluster || !used.contains(start->account)) continue;
    for (const auto* one = start.get(); one->parent != 0 && !listed[one->id]; one = all[one->parent].get()) {
      listed[one->id] = true;
      parents.push_back({one->account, all[one->parent]->account});
    }
  }
  return parents;
}

Result<> settle_cluster(const UsageTask& task, store::ReportReader& reports, const std::vector<Event>& events,
                        UsagePage& page) {
  const auto& query = task.query;
  auto reservations = reports.events({true, query.since, query.until});
  const auto snapshot = reservations ? reports.take_snapshot(period_of(query)) : fail(reservations.error());
  if (!snapshot) return fail(snapshot.error());
  accounting::Utilization utilization(period_of(query), query.tres, reports.terms(), events, std::move(*reservations));
  SLUICE_TRY(reports.read(*snapshot, [&](auto stretches) { utilization.add(stretches); }));
  for (const auto& handle : task.pending) {
    const JobPtr job = wire::unpack(handle);
    if (job->eligible_time == 0 || job->hold != Hold::None || !reservation_of(*job).empty()) continue;
    utilization.add_waiting({job->eligible_time, task.now},
                            amount_in(tres_asked(*job), {TresType::Cpu}) * core::task_count(*job));
  }
  page.cluster = utilization.result();
  return {};
}

// A reservation that touches the period counts whole.
Result<> settle_reservations(const UsageTask& task, store::ReportReader& reports, UsagePage& page) {
  const auto& query = task.query;
  auto reservations = reports.events({true, query.since + 1, query.until});
  if (!reservations) return fail(reservations.error());
  if (reservations->empty()) return {};
  const Period whole{std::ranges::min(*reservations, {}, &Event::start).start,
                     std::min(std::ranges::max(*reservations, {}, &Event::end).end, task.now)};
  const auto snapshot = reports.take_snapshot(whole);
  if (!snapshot) return fail(snapshot.error());
  accounting::ReservedUse reserved(whole, query.tres, reports.terms(), std::move(*reservations));
  SLUICE_TRY(reports.read(*snapshot, [&](auto stretches) { reserved.add(stretches); }));
  page.reservations = reserved.all();
  return {};
}

Result<> settle_tres(const ClusterConfig& config, UsageQuery& query) {
  auto tracked = standard_tres();
  tracked.insert(tracked.end(), config.accounting.tracked.begin(), config.accounting.tracked.end());
  if (query.tres.size() > tracked.size()) return fail("more TRES are named than this cluster tracks");
  for (auto& tres : query.tres) {
    const auto found = std::ranges::find_if(
        tracked, [&](const Tres& one) { return one.type == tres.type && iequals(one.name, tres.name); });
    if (found == tracked.end()) return fail(format("this cluster does not track {}", printable(to_string(tres))));
    tres = *found;
  }
  if (query.tres.empty()) query.tres = std::move(tracked);
  return {};
}

}  // namespace

Result<UsagePage> make_report(UsageTask& task, store::ReportReader& reports, store::HistoryReader& history) {
  auto& query = task.query;
  SLUICE_TRY(settle_tres(*task.config, query));
  // A job that has started in this very second has used nothing yet, but it counts.
  query.until = std::clamp<Instant>(query.until, 0, task.now + (query.counts_jobs ? 1 : 0));
  query.since = std::clamp<Instant>(query.since, 0, task.now + 1);
  std::ranges::sort(query.size_classes);
  UsagePage page{task.config->node.cluster_name, task.now, query.tres};
  if (query.since > query.until) return page;
  const auto events = reports.events({false, query.since, query.until});
  if (!events) return fail(events.error());
  page.cluster = accounting::capacity_in(period_of(query), query.tres, *events);
  if (query.subject == Cluster) {
    SLUICE_TRY(settle_cluster(task, reports, *events, page));
  } else if (query.subject == Reservations) {
    SLUICE_TRY(settle_reservations(task, reports, page));
  } else {
    SLUICE_TRY(task.scan ? sum_records(task, history, page) : sum_ledger(task, reports, page));
    page.parents = parents_of(page.rows, task.associations);
  }
  return page;
}

}  // namespace sluice::controller
