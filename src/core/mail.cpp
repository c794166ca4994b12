#include "core/mail.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/time.h"
#include "core/hooks.h"
#include "core/programs.h"
#include "model/hook_environment.h"
#include "model/hooks.h"
#include "model/job_marks.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

constexpr Seconds kMailTimeout = 120;

struct EventWords {
  std::string_view type;  // In --mail-type.
  std::string_view said;
};

// In MailEvent's order.
constexpr auto kEvents = std::to_array<EventWords>({
    {"BEGIN", "Began"},
    {"END", "Ended"},
    {"FAIL", "Failed"},
    {"REQUEUE", "Requeued"},
    {"INVALID_DEPEND", "Invalid dependency"},
    {"STAGE_OUT", "StageOut/Teardown"},
    {"TIME_LIMIT", "Reached time limit"},
    {"TIME_LIMIT_90", "Reached 90% of time limit"},
    {"TIME_LIMIT_80", "Reached 80% of time limit"},
    {"TIME_LIMIT_50", "Reached 50% of time limit"},
});

const EventWords& words_of(MailEvent event) { return kEvents[static_cast<std::size_t>(event)]; }

bool has_type(const JobRecord& job, std::string_view type) {
  return std::ranges::count(split(job.spec->mail_types), type) != 0;
}
bool wants(const JobRecord& job, MailEvent event) { return has_type(job, words_of(event).type); }
bool is_summarised(const JobRecord& job) { return job.array && !has_type(job, "ARRAY_TASKS"); }

// mail(1) takes other words for options, files and commands, and would use them with SlurmUser's rights.
bool is_plain_address(std::string_view address) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  return is_letter(address.front()) && std::ranges::all_of(address, [&](char c) {
           return is_letter(c) || std::string_view("@.+-=%:'#").contains(c);
         });
}

std::string recipients_of(State& state, const JobRecord& job) {
  const std::string& domain = hooks_of(*state.config).mail_domain;
  std::vector<std::string> addresses;
  for (const auto address : split(job.spec->mail_user.empty() ? job.owner.user : job.spec->mail_user, ", ")) {
    if (!is_plain_address(address)) {
      state.note("job {} sends no mail to '{}', which is no address", display_id(job), printable(address));
    } else {
      addresses.push_back(address.contains('@') || domain.empty() ? std::string(address)
                                                                  : format("{}@{}", address, domain));
    }
  }
  return join(addresses);
}

struct Letter {
  MailEvent event = MailEvent::Begin;
  bool of_whole_array = false;
  std::string details;  // The end of the subject.
  Variables variables;
};

void post(State& state, const JobRecord& job, Letter letter) {
  const std::string& program = hooks_of(*state.config).mail_program;
  const std::string recipients = program.empty() ? "" : recipients_of(state, job);
  if (recipients.empty()) return;
  std::string who = format("Job_id={}", job.id);
  if (job.array && (letter.of_whole_array || !job.array->is_task)) {
    who = format("Array Summary Job_id={0}_* ({0})", job.array->id);
  } else if (job.array) {
    who = format("Array Task Job_id={} ({})", display_id(job), job.id);
  }
  const std::string_view said = words_of(letter.event).said;
  Variables variables = hook_variables(job, state.config->node.cluster_name);
  variables.push_back(format("SLURM_JOB_STATE={}", state_name(job.state)));
  variables.push_back(format("SLURM_JOB_MAIL_TYPE={}", said));
  if (is_over(job.state)) set_variables(variables, exit_variables(job.exit, job.derived_exit));
  set_variables(variables, std::move(letter.variables));
  auto subject = format("Slurm {} Name={} {}{}", who, printable(job.spec->name), said, letter.details);
  run_program_surely(
      state, "MailProg", {{program, "-s", std::move(subject), recipients}, std::move(variables), kMailTimeout},
      format("mail/{}", std::to_underlying(letter.of_whole_array && job.array ? job.array->first_key : job.key)));
}

void add_time(Letter& letter, std::string_view words, std::string_view variable, Seconds time) {
  const auto text = format_duration_padded(std::max<Seconds>(time, 0));
  if (!letter.of_whole_array) letter.details += format(", {} {}", words, text);
  letter.variables.push_back(format("SLURM_JOB_{}={}", variable, text));
}

// An attempt that is requeued for its exit code has failed like any other.
JobState mailed_outcome(const JobRecord& job) {
  const bool by_exit = job.reason == Reason::NonZeroExitCode || job.reason == Reason::RaisedSignal;
  return job.state == JobState::Requeued && by_exit ? JobState::Failed : job.state;
}

bool is_failure(JobState state) { return state != JobState::Completed && state != JobState::Cancelled; }

// Changes the array's summary, and stores it if that is news.
template <class Edit>
wire::ArraySummary summarise(State& state, const JobRecord& job, Edit edit) {
  const JobKey key = job.array ? job.array->first_key : JobKey::None;
  auto& summary = state.hooks->arrays[key];
  const auto before = summary;
  edit(summary);
  if (summary != before) {
    state.batch.named.push_back({format("{}{}", kArraySummaryPrefix, std::to_underlying(key)), wire::encode(summary)});
  }
  return before;
}

void add_task(wire::ArraySummary& summary, const JobRecord& job) {
  summary.least_code = summary.state ? std::min(summary.least_code, job.exit.code) : job.exit.code;
  summary.highest_code = std::max(summary.highest_code, job.exit.code);
  summary.highest_signal = std::max(summary.highest_signal, job.exit.signal);
  summary.has_failure |= is_failure(job.state);
  summary.is_mixed |= summary.state && summary.state != job.state;
  if (!summary.state) summary.state = job.state;
}

void mail_array_end(State& state, const JobRecord& job, const ArrayPart& array) {
  if (job.requeue_when_clear) {
    const auto before = summarise(state, job, [](auto& summary) { summary.was_requeued = true; });
    if (!before.was_requeued && wants(job, MailEvent::Requeue)) post(state, job, {MailEvent::Requeue, true});
    return;
  }
  summarise(state, job, [&](auto& summary) { add_task(summary, job); });
  if (state.jobs.find_array(array.id)->unfinished != 0) return;
  const auto summary = state.hooks->arrays.extract(array.first_key).mapped();
  state.batch.named.push_back({format("{}{}", kArraySummaryPrefix, std::to_underlying(array.first_key))});
  Letter letter{summary.has_failure && wants(job, MailEvent::Fail) ? MailEvent::Fail : MailEvent::End, true};
  if (!wants(job, letter.event)) return;
  letter.details = format(", {}, ", summary.is_mixed ? "Mixed" : state_name(job.state));
  letter.details += summary.highest_signal != 0 ? format("MaxSignal [{}]", summary.highest_signal)
                                                : format("ExitCode [{}-{}]", summary.least_code, summary.highest_code);
  letter.variables = {format("SLURM_JOB_EXIT_CODE_MIN={}", summary.least_code),
                      format("SLURM_JOB_EXIT_CODE_MAX={}", summary.highest_code)};
  if (summary.highest_signal != 0)
    letter.variables.push_back(format("SLURM_JOB_TERM_SIGNAL_MAX={}", summary.highest_signal));
  add_time(letter, "", "RUN_TIME", elapsed(job, state.now));
  post(state, job, std::move(letter));
}

void mail_once(State& state, Job& job, Mark mark, MailEvent event) {
  state.jobs.change(job, [&](JobRecord& record) { record.marks |= bit_of(mark); });
  send_mail(state, *job, event);
}

}  // namespace

void send_mail(State& state, const JobRecord& job, MailEvent event) {
  if (job.spec->mail_types.empty() || !wants(job, event)) return;
  Letter letter{event};
  if (event == MailEvent::Begin) {
    add_time(letter, "Queued time", "QUEUED_TIME", job.start_time - job.submit_time);
  } else if (event == MailEvent::StageOut) {
    add_time(letter, "time", "STAGE_OUT_TIME", state.now - job.end_time);
  } else if (event != MailEvent::InvalidDependency) {
    add_time(letter, "Run time", "RUN_TIME", elapsed(job, state.now));
  }
  if (event == MailEvent::End || event == MailEvent::Fail) {
    letter.details += format(", {}", state_name(mailed_outcome(job)));
    if (job.exit.signal == 0) letter.details += format(", ExitCode {}", job.exit.code);
    letter.variables.push_back(format("SLURM_JOB_EXIT_CODE_MAX={}", job.exit.code));
  }
  post(state, job, std::move(letter));
}

void mail_begin(State& state, const JobRecord& job) {
  if (job.spec->mail_types.empty() || !wants(job, MailEvent::Begin)) return;
  if (!is_summarised(job)) return send_mail(state, job, MailEvent::Begin);
  const auto before = summarise(state, job, [](auto& summary) { summary.has_begun = true; });
  if (!before.has_begun) post(state, job, {MailEvent::Begin, true});
}

void mail_end(State& state, const JobRecord& job) {
  const bool has_summary = job.array && state.hooks->arrays.contains(job.array->first_key);
  if (job.spec->mail_types.empty() && !has_summary) return;
  if (job.state == JobState::Timeout) send_mail(state, job, MailEvent::TimeLimit);
  if (job.array && (has_summary || is_summarised(job))) mail_array_end(state, job, *job.array);
  if (is_summarised(job)) return;
  const JobState outcome = mailed_outcome(job);
  if (job.requeue_when_clear) send_mail(state, job, MailEvent::Requeue);
  if (job.requeue_when_clear && outcome != JobState::Failed) return;
  send_mail(state, job, is_failure(outcome) && wants(job, MailEvent::Fail) ? MailEvent::Fail : MailEvent::End);
}

void mail_invalid_dependency(State& state, Job& job) {
  if (has_mark(*job, Mark::MailedInvalidDependency) || !wants(*job, MailEvent::InvalidDependency)) return;
  mail_once(state, job, Mark::MailedInvalidDependency, MailEvent::InvalidDependency);
}

Instant mail_time_used(State& state, Job& job) {
  struct Threshold {
    Seconds tenths;
    Mark mark;
    MailEvent event;
  };
  constexpr auto kThresholds = std::to_array<Threshold>({{5, Mark::MailedHalfTime, MailEvent::HalfTime},
                                                         {8, Mark::MailedEightTenths, MailEvent::EightTenths},
                                                         {9, Mark::MailedNineTenths, MailEvent::NineTenths}});
  if (job->spec->mail_types.empty() || job->time_limit >= kForever) return kForever;
  for (const auto& [tenths, mark, event] : kThresholds) {
    if (has_mark(*job, mark) || !wants(*job, event)) continue;
    const Instant due = job->start_time + job->suspended_for + job->time_limit * tenths / 10;
    if (due > state.now) return due;
    mail_once(state, job, mark, event);
  }
  return kForever;
}

}  // namespace sluice::core
