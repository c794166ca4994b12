// The mail that jobs ask for with --mail-type.
#pragma once

#include "core/state.h"

namespace sluice::core {

constexpr std::string_view kArraySummaryPrefix = "array-mail/";

enum class MailEvent : std::uint8_t {
  Begin,
  End,
  Fail,
  Requeue,
  InvalidDependency,
  StageOut,
  TimeLimit,
  NineTenths,
  EightTenths,
  HalfTime,
};

// If the job has asked for it.
void send_mail(State& state, const JobRecord& job, MailEvent event);
void mail_begin(State& state, const JobRecord& job);
// The attempt has finished.
void mail_end(State& state, const JobRecord& job);
void mail_invalid_dependency(State& state, Job& job);
// For a running job. Returns when the next such mail is due.
Instant mail_time_used(State& state, Job& job);

}  // namespace sluice::core
