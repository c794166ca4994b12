#include "documents/history_selection.h"

#include <algorithm>
#include <tuple>

#include "base/hostlist.h"
#include "base/text.h"
#include "base/time.h"
#include "model/job_states.h"

namespace sluice::documents {
namespace {

using Text = HistoryRequest::Text;

bool ran_on(const std::vector<std::string>& nodes, const StepRecord& step) {
  if (nodes.empty()) return true;
  const auto own = expand_hostlist(step.node_list);
  return !own || std::ranges::any_of(*own, [&](const auto& node) { return std::ranges::binary_search(nodes, node); });
}

std::vector<std::string> list_of(const Text& text) { return split_copy(text.value_or("")); }

std::optional<std::int64_t> parse_count(std::string_view text) {
  const bool kilo = text.ends_with('k') || text.ends_with('K');
  const auto count = parse_number<std::uint32_t>(text.substr(0, text.size() - (kilo ? 1 : 0)));
  return count ? std::optional(std::int64_t{*count} * (kilo ? 1024 : 1)) : std::nullopt;
}

std::unexpected<Error> invalid(std::string_view flag, const Text& text) {
  return fail(format("Invalid --{} specification: {}", flag, printable(text.value_or(""))));
}

bool is_wanted(const std::vector<std::uint64_t>& wanted, std::uint64_t number) {
  return wanted.empty() || std::ranges::count(wanted, number) != 0;
}

}  // namespace

Result<> HistorySelection::read_filter(const HistoryRequest& request) {
  auto refs = parse_job_refs(request.jobs.value_or(""));
  if (!refs) return fail(format("Bad job/step specified: {}", printable(refs.error().detail)));
  refs_ = std::move(*refs);
  names_steps_ = std::ranges::any_of(refs_, [](const auto& ref) { return ref.step.has_value(); });
  query_.filter = {.jobs = whole_jobs(refs_),
                   .users = list_of(request.users),
                   .groups = list_of(request.groups),
                   .names = list_of(request.names),
                   .partitions = list_of(request.partitions),
                   .accounts = list_of(request.accounts),
                   .qos = list_of(request.qos),
                   .wckeys = list_of(request.wckeys),
                   .reservations = list_of(request.reservations),
                   .nodes = request.nodes};
  if (const auto list = request.states.value_or(""); !list.empty()) {
    auto states = parse_states(list);
    if (!states) return fail(format("unrecognized job state value '{}'", states.error().detail));
    states_ = std::move(*states);
  }
  if (const auto& answer = request.whole_hetjob) {
    if (!istarts_with("yes", *answer) && !istarts_with("no", *answer)) return invalid("whole-hetjob", answer);
    components_ = istarts_with("yes", *answer) ? Components::All : Components::OnlyNamed;
  }
  constraints_ = list_of(request.constraints);
  reasons_ = list_of(request.reasons);
  return {};
}

Result<> HistorySelection::read_period(const HistoryRequest& request) {
  const auto now = wall_clock();
  std::optional<Instant> since;
  std::optional<Instant> until;
  for (auto [text, instant] : {std::pair(&request.start, &since), std::pair(&request.end, &until)}) {
    if (*text && !(*instant = parse_instant(**text, now, Tense::Past))) {
      return fail(format("Invalid time specification: {}", printable(**text)));
    }
  }
  if (request.reach == HistoryRequest::Reach::Today) {
    at_present_ = states_ && refs_.empty() && !since && !until;
    if (states_ && since && !until) until = since;
    if (!since && refs_.empty()) since = states_ ? now : parse_instant("today", now, Tense::Past);
  }
  query_.since = since.value_or(0);
  query_.until = until.value_or(kForever);
  if (query_.since > until.value_or(now)) {
    return fail(format("Start time ({}) requested is after end time ({}).", format_instant(query_.since),
                       format_instant(until.value_or(now))));
  }
  return {};
}

Result<> HistorySelection::read_bounds(const HistoryRequest& request) {
  for (auto [flag, text, bounds] :
       {std::tuple("ncpus", &request.cpus, &cpus_), std::tuple("nnodes", &request.node_count, &nodes_)}) {
    if (!*text) continue;
    const auto [first, last] = split_once(**text, '-');
    const auto least = parse_count(first);
    const auto most = parse_count(last.value_or(first));
    if (!least || !most || *least > *most) return invalid(flag, *text);
    *bounds = {*least, *most};
  }
  if (!request.least_time_limit) return {};
  const auto least = parse_time_limit(*request.least_time_limit);
  const auto most = request.most_time_limit ? parse_time_limit(*request.most_time_limit) : least;
  if (!least) return invalid("timelimit-min", request.least_time_limit);
  if (!most) return invalid("timelimit-max", request.most_time_limit);
  time_limit_ = {*least, *most};
  return {};
}

Result<> HistorySelection::read_flags_and_ids(const HistoryRequest& request) {
  flags_ = list_of(request.flags);
  for (const auto& flag : flags_) {
    if (!render::is_job_flag(flag)) return fail(format("Invalid job flag {}", printable(flag)));
  }
  for (auto [flag, list, ids] : {std::tuple("associations", &request.associations, &associations_),
                                 std::tuple("reservation-id", &request.reservation_ids, &reservation_ids_),
                                 std::tuple("exit-code", &request.exit_code, &exit_codes_)}) {
    for (const auto& text : list_of(*list)) {
      const auto id = parse_number<std::uint32_t>(text);
      if (!id) return invalid(flag, *list);
      ids->push_back(*id);
    }
  }
  return {};
}

Result<HistorySelection> HistorySelection::read(const HistoryRequest& request) {
  HistorySelection selection;
  SLUICE_TRY(selection.read_filter(request));
  SLUICE_TRY(selection.read_period(request));
  SLUICE_TRY(selection.read_flags_and_ids(request));
  SLUICE_TRY(selection.read_bounds(request));
  selection.query_.all_attempts = request.duplicates;
  selection.query_.with_steps = request.with_steps;
  selection.query_.all_users = request.all_users;
  selection.query_.after = request.after;
  selection.each_task_ = request.each_task;
  selection.truncates_ = request.truncates;
  selection.by_submit_time_ = request.by_submit_time;
  return selection;
}

bool HistorySelection::was_in(JobState state, const render::JobRow& row) const {
  const auto& job = row.job;
  if (state == JobState::Pending && job.eligible_time > row.context.now) return false;
  if (at_present_) return state == JobState::Running ? is_active(job.state) : job.state == state && !is_over(state);
  const auto ended = is_over(job.state) ? job.end_time : kForever;
  const auto overlaps = [&](Instant from, Instant to) { return from <= query_.until && to >= query_.since; };
  switch (state) {
    case JobState::Pending:
      return job.eligible_time != 0 && overlaps(job.eligible_time, row.started() ? job.start_time : ended);
    case JobState::Running: return row.started() && overlaps(job.start_time, ended);
    // Only the end of the last suspension is on record, and the length of them all.
    case JobState::Suspended:
      if (job.state == state) return overlaps(job.suspend_time, kForever);
      return job.suspend_time != 0 && overlaps(job.suspend_time - job.suspended_for, job.suspend_time);
    default: return job.state == state && overlaps(ended, ended);
  }
}

bool HistorySelection::passes(const render::JobRow& row) const {
  const auto& job = row.job;
  if (job.submit_time > query_.until || (is_over(job.state) && job.end_time < query_.since)) return false;
  if (by_submit_time_ && job.submit_time < query_.since) return false;
  // As in Slurm, a job that may not start yet is left out, unless its id is given.
  const bool eligible = job.eligible_time != 0 && job.eligible_time <= std::min(query_.until, row.context.now);
  if (refs_.empty() && !by_submit_time_ &&
      (job.state == JobState::Pending ? !eligible : row.started() && job.eligible_time > query_.until)) {
    return false;
  }
  if (states_ && std::ranges::none_of(*states_, [&](auto state) { return was_in(state, row); })) return false;
  if (components_ == Components::OnlyNamed && job.het && !refs_.empty()) {
    const auto is_named = [&](const JobRef& ref) { return ref.het_offset ? names(ref, job) : ref.id == job.id; };
    if (std::ranges::none_of(refs_, is_named)) return false;
  }
  const auto was_asked = [&](const auto& feature) {
    return std::ranges::count(split(row.asked.constraint, "&|,[]()*"), feature) != 0;
  };
  const auto is_reason = [&](const auto& reason) { return iequals(reason, render::blocking_reason(row)); };
  const auto has_flag = [&](const auto& flag) { return render::has_job_flag(row, flag); };
  return cpus_.hold(render::held_count(row, TresType::Cpu)) && nodes_.hold(render::held_count(row, TresType::Node)) &&
         time_limit_.hold(job.time_limit) && std::ranges::all_of(constraints_, was_asked) &&
         (reasons_.empty() || std::ranges::any_of(reasons_, is_reason)) &&
         (flags_.empty() || std::ranges::any_of(flags_, has_flag)) && is_wanted(associations_, job.association) &&
         is_wanted(reservation_ids_, job.allocation.reservation_id) && is_wanted(exit_codes_, job.exit.code);
}

bool HistorySelection::shows_job(const JobRecord& job) const {
  return !names_steps_ || std::ranges::any_of(refs_, [&](const auto& ref) { return !ref.step && names(ref, job); });
}

bool HistorySelection::shows_step(const JobRecord& job, const StepRecord& step) const {
  const bool in_period = step.start_time <= query_.until && (step.end_time == 0 || step.end_time >= query_.since);
  return in_period && ran_on(query_.filter.nodes, step) && (!names_steps_ || render::names_step(refs_, job, step));
}

}  // namespace sluice::documents
