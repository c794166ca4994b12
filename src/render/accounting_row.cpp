#include "render/accounting_row.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/job_tres.h"

namespace sluice::render {
namespace {

using Row = const AccountingRow&;
using Job = const JobRow&;

constexpr std::array<std::string_view, 4> kStarters{"", "SchedSubmit", "SchedMain", "SchedBackfill"};  // By StartedBy.
constexpr std::string_view kStartReceived = "StartReceived";
constexpr std::string_view kNoStarter = "SchedNotSet";

Instant clipped(Row r, Instant when) { return when == 0 ? 0 : std::clamp(when, r.clip.since, r.clip.until); }

Instant start_of(Row r) {
  if (r.step != nullptr) return r.step->start_time;
  return r.job.started() ? r.job.job.start_time : 0;
}

Instant end_of(Row r) {
  if (r.step != nullptr) return r.step->end_time;
  return is_over(r.job.job.state) ? r.job.job.end_time : 0;
}

std::string_view starter_of(Job r) {
  return r.started() ? kStarters.at(static_cast<std::size_t>(r.job.started_by) % kStarters.size()) : "";
}

}  // namespace

Instant AccountingRow::start() const { return clipped(*this, start_of(*this)); }

Instant AccountingRow::end() const {
  const bool runs_past_clip = end_of(*this) == 0 && start_of(*this) != 0 && clip.until <= job.context.now;
  return runs_past_clip ? clip.until : clipped(*this, end_of(*this));
}

Seconds AccountingRow::elapsed() const {
  if (start_of(*this) == 0) return 0;
  const auto now = job.context.now;
  const auto whole = step != nullptr ? StepRow{job, *step}.elapsed() : sluice::elapsed(job.job, now);
  return std::min(whole, std::max<Seconds>(clipped(*this, end_of(*this) != 0 ? end_of(*this) : now) - start(), 0));
}

Seconds AccountingRow::suspended() const {
  const auto& record = job.job;
  if (step != nullptr && step->id != kBatchStep) return 0;
  return record.suspended_for + (record.state == JobState::Suspended ? job.context.now - record.suspend_time : 0);
}

std::uint64_t AccountingRow::total(std::uint64_t Usage::* figure) const {
  std::uint64_t sum = 0;
  for (const auto& one : step != nullptr ? std::span(step, 1) : steps) sum += one.usage.*figure;
  return sum;
}

TresList AccountingRow::held_tres() const {
  auto held = job.started() ? tres_held(job.job) : TresList{};
  if (step == nullptr && joules() != 0) count_of(held, {TresType::Energy}) = joules();
  if (step == nullptr) return held;
  auto own = step->gres;
  std::erase_if(own, [&](const TresCount& entry) { return !find_count(held, entry.tres); });
  count_of(own, {TresType::Cpu}) = step->cpus;
  if (step->memory != 0) count_of(own, {TresType::Memory}) = step->memory;
  count_of(own, {TresType::Node}) = step->nodes;
  return own;
}

std::string_view AccountingRow::node_list() const {
  if (step != nullptr) return step->node_list;
  return job.started() ? std::string_view(job.job.allocation.node_list) : "None assigned";
}

Seconds planned(const JobRow& row) {
  const auto& job = row.job;
  const auto until = row.started() ? job.start_time : is_over(job.state) ? job.end_time : row.context.now;
  return job.eligible_time == 0 ? 0 : std::max<Seconds>(until - job.eligible_time, 0);
}

std::string job_flags(const JobRow& row) {
  if (!row.started()) return {};
  return starter_of(row).empty() ? std::string(kStartReceived) : format("{},{}", starter_of(row), kStartReceived);
}

std::string blocking_reason(const JobRow& row) {
  using enum Reason;
  constexpr Reason kNotBlocking[] = {Priority, Resources, NonZeroExitCode, RaisedSignal, TimeLimit};
  const auto reason = row.view.reason;
  if (reason == None || std::ranges::count(kNotBlocking, reason) != 0)
    return std::string(reason_name(row.job.last_obstacle));
  return std::string(split_once(row.reason(), ',').before);
}

std::int64_t held_count(const JobRow& row, TresType type) {
  if (!row.started()) return 0;
  const auto& job = row.job;
  if (job.state == JobState::Resizing)
    return static_cast<std::int64_t>(find_count(job.allocated_tres, type).value_or(0));
  return type == TresType::Cpu ? allocated_cpus(job.allocation) : std::ssize(job.allocation.shares);
}

bool is_job_flag(std::string_view name) {
  return iequals(name, kStartReceived) || iequals(name, kNoStarter) ||
         std::ranges::any_of(kStarters, [&](auto flag) { return iequals(flag, name); });
}

bool has_job_flag(const JobRow& row, std::string_view name) {
  if (iequals(name, kNoStarter)) return starter_of(row).empty();
  return row.started() && (iequals(name, kStartReceived) || iequals(name, starter_of(row)));
}

}  // namespace sluice::render
