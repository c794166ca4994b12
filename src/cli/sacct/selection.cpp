#include "cli/sacct/selection.h"

#include <algorithm>

#include "base/time.h"
#include "cli/query/common.h"

namespace sluice::cli::sacct {
namespace {

std::vector<std::string> list_of(const Arguments& arguments, std::string_view flag) {
  return split_copy(arguments.all_values(flag));
}

std::optional<std::int64_t> parse_count(std::string_view text) {
  const bool kilo = text.ends_with('k') || text.ends_with('K');
  const auto count = parse_number<std::uint32_t>(text.substr(0, text.size() - (kilo ? 1 : 0)));
  return count ? std::optional(std::int64_t{*count} * (kilo ? 1024 : 1)) : std::nullopt;
}

std::unexpected<Error> invalid(const Arguments& arguments, std::string_view flag) {
  return fail(format("Invalid --{} specification: {}", flag, printable(arguments.value(flag))));
}

}  // namespace

Result<> Selection::read_filter(const Arguments& arguments) {
  auto refs = parse_job_refs(arguments.all_values("jobs"));
  if (!refs) return fail(format("Bad job/step specified: {}", printable(refs.error().detail)));
  refs_ = std::move(*refs);
  names_steps_ = std::ranges::any_of(refs_, [](const auto& ref) { return ref.step.has_value(); });
  query_.all_users = arguments.prefers("allusers", "user");
  query_.filter = {.jobs = whole_jobs(refs_),
                   .users = query_.all_users ? std::vector<std::string>() : list_of(arguments, "user"),
                   .groups = list_of(arguments, "group"),
                   .names = list_of(arguments, "name"),
                   .partitions = list_of(arguments, "partition"),
                   .accounts = list_of(arguments, "accounts"),
                   .qos = list_of(arguments, "qos"),
                   .wckeys = list_of(arguments, "wckeys")};
  if (arguments.has("nodelist")) {
    auto nodes = read_node_filter(arguments.value("nodelist"));
    if (!nodes) return fail(nodes.error());
    query_.filter.nodes = std::move(*nodes);
  }
  if (const auto list = arguments.all_values("state"); !list.empty()) {
    auto states = parse_states(list);
    if (!states) return fail(format("unrecognized job state value '{}'", states.error().detail));
    states_ = std::move(*states);
  }
  if (arguments.has("whole-hetjob")) {
    const auto answer = arguments.value("whole-hetjob");
    if (!istarts_with("yes", answer) && !istarts_with("no", answer)) return invalid(arguments, "whole-hetjob");
    components_ = istarts_with("yes", answer) ? Components::All : Components::OnlyNamed;
  }
  constraints_ = list_of(arguments, "constraints");
  reasons_ = list_of(arguments, "reason");
  return {};
}

Result<> Selection::read_period(const Arguments& arguments, Reach reach) {
  const auto now = wall_clock();
  std::optional<Instant> since;
  std::optional<Instant> until;
  for (auto [flag, instant] : {std::pair("starttime", &since), std::pair("endtime", &until)}) {
    if (arguments.has(flag) && !(*instant = parse_instant(arguments.value(flag), now, Tense::Past))) {
      return fail(format("Invalid time specification: {}", printable(arguments.value(flag))));
    }
  }
  if (reach == Reach::Today) {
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

Result<> Selection::read_bounds(const Arguments& arguments) {
  for (auto [flag, bounds] : {std::pair("ncpus", &cpus_), std::pair("nnodes", &nodes_)}) {
    if (!arguments.has(flag)) continue;
    const auto [first, last] = split_once(arguments.value(flag), '-');
    const auto least = parse_count(first);
    const auto most = parse_count(last.value_or(first));
    if (!least || !most || *least > *most) return invalid(arguments, flag);
    *bounds = {*least, *most};
  }
  if (!arguments.has("timelimit-min")) return {};
  const auto least = parse_time_limit(arguments.value("timelimit-min"));
  const auto most = arguments.has("timelimit-max") ? parse_time_limit(arguments.value("timelimit-max")) : least;
  if (!least || !most) return invalid(arguments, least ? "timelimit-max" : "timelimit-min");
  time_limit_ = {*least, *most};
  return {};
}

Result<> Selection::read_flags_and_associations(const Arguments& arguments) {
  flags_ = list_of(arguments, "flags");
  for (const auto& flag : flags_) {
    if (!render::is_job_flag(flag)) return fail(format("Invalid job flag {}", printable(flag)));
  }
  for (const auto& text : list_of(arguments, "associations")) {
    const auto id = parse_number<AssociationId>(text);
    if (!id) return invalid(arguments, "associations");
    associations_.push_back(*id);
  }
  return {};
}

Result<Selection> Selection::read(const Arguments& arguments, Reach reach) {
  if (!arguments.operands.empty())
    return fail(format("Unknown arguments: {}", printable(join(arguments.operands, " "))));
  Selection selection;
  SLUICE_TRY(selection.read_filter(arguments));
  SLUICE_TRY(selection.read_period(arguments, reach));
  SLUICE_TRY(selection.read_flags_and_associations(arguments));
  SLUICE_TRY(selection.read_bounds(arguments));
  selection.query_.all_attempts = arguments.has("duplicates");
  selection.query_.with_steps = !arguments.has("allocations");
  selection.each_task_ = arguments.has("array");
  selection.truncates_ = arguments.has("truncate");
  return selection;
}

bool Selection::was_in(JobState state, const render::JobRow& row) const {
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

bool Selection::passes(const render::JobRow& row) const {
  const auto& job = row.job;
  if (job.submit_time > query_.until || (is_over(job.state) && job.end_time < query_.since)) return false;
  // As in Slurm, a job that may not start yet is left out, unless its id is given.
  const bool eligible = job.eligible_time != 0 && job.eligible_time <= std::min(query_.until, row.context.now);
  if (refs_.empty() &&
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
         (flags_.empty() || std::ranges::any_of(flags_, has_flag)) &&
         (associations_.empty() || std::ranges::count(associations_, job.association) != 0);
}

bool Selection::shows_job(const JobRecord& job) const {
  return !names_steps_ || std::ranges::any_of(refs_, [&](const auto& ref) { return !ref.step && names(ref, job); });
}

bool Selection::shows_step(const JobRecord& job, const StepRecord& step) const {
  const bool in_period = step.start_time <= query_.until && (step.end_time == 0 || step.end_time >= query_.since);
  return in_period && (!names_steps_ || render::names_step(refs_, job, step));
}

}  // namespace sluice::cli::sacct
