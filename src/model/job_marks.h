// The bits of JobRecord::marks.
#pragma once

#include "model/job.h"

namespace sluice {

enum class Mark : std::uint8_t {
  // From the end of one attempt until the next starts.
  Expedited,
  LaunchFailed,

  WasExpedited,
  Contained,  // It has an extern step.
  EpilogFailed,
  MailedInvalidDependency,
  MailedHalfTime,
  MailedEightTenths,
  MailedNineTenths,
  TakenBack,  // It had nodes that could not be powered up, and waits again.
};

constexpr std::uint32_t bit_of(Mark mark) { return 1U << static_cast<unsigned>(mark); }
inline bool has_mark(const JobRecord& job, Mark mark) { return (job.marks & bit_of(mark)) != 0; }

}  // namespace sluice
