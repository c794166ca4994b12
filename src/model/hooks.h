// The programs that a site runs around jobs, and what follows from a job's end.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/index_set.h"
#include "model/cluster.h"

namespace sluice {

enum class CompletionLog : std::uint8_t { None, File, Script };

struct HookSettings {
  // Patterns, as typed.
  std::vector<std::string> prolog;
  std::vector<std::string> epilog;
  std::vector<std::string> controller_prolog;
  std::vector<std::string> controller_epilog;
  Seconds shared_timeout = 0;  // These three are 0 where the file is silent.
  Seconds own_prolog_timeout = 0;
  Seconds own_epilog_timeout = 0;
  // PrologFlags, with all that its words imply.
  bool at_allocation = false;
  bool contain = false;
  bool defer_batch = false;
  bool no_hold = false;
  bool force_requeue = false;
  bool run_in_job = false;
  bool serial = false;
  bool x11 = false;
  bool release_after_failure = false;  // nohold_on_prolog_fail
  std::string reservation_prolog;
  std::string reservation_epilog;
  IndexSet requeue_codes;
  IndexSet requeue_hold_codes;
  bool expedited_requeue = false;
  std::string mail_program;
  std::string mail_domain;
  CompletionLog completion_log = CompletionLog::None;
  std::string completion_path;
  bool user_triggers = false;
  bool no_triggers = false;
  bool cron = false;
  bool explicit_cron_cancel = false;
  std::string primary_on_program;
  std::string primary_off_program;

  Seconds prolog_timeout() const { return finite(own_prolog_timeout); }
  Seconds epilog_timeout() const { return finite(own_epilog_timeout); }
  Seconds finite(Seconds own) const {
    constexpr Seconds kDefault = 3600;
    constexpr Seconds kLongest = 65'533;
    const Seconds asked = own != 0 ? own : shared_timeout;
    return asked == 0 ? kDefault : asked < kLongest ? asked : kLongest;
  }
};

inline const HookSettings& hooks_of(const ClusterConfig& config) {
  static const HookSettings none;
  return config.hooks ? *config.hooks : none;
}

}  // namespace sluice
