// The contents of ChangeHooks, ListHooks and HookReply.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/trigger.h"

namespace sluice::wire {

struct SetTrigger {
  Trigger trigger;
};

// Those that match all that is given.
struct ClearTriggers {
  std::uint32_t id = 0;
  std::string job;
  std::optional<UserId> user;
};

struct CronEntry {
  JobSpec spec;  // With `cron` set.
  std::string script;
  // From its first #SCRON line to its own, counted from 0.
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
};

// All of it, or nothing.
struct SetCrontab {
  std::optional<UserId> user;       // Unset: the caller.
  std::optional<std::string> text;  // Unset: remove it.
  std::vector<CronEntry> entries;
};

struct HookChange {
  std::variant<SetTrigger, ClearTriggers, SetCrontab> what;
};

struct ListTriggers {};
struct ShowCrontab {
  std::optional<UserId> user;
};
struct HookQuery {
  std::variant<ListTriggers, ShowCrontab> what;
};

struct RefusedEntry {
  std::uint32_t entry = 0;
  Error error;
};

struct HookAnswer {
  std::vector<Trigger> triggers;
  std::optional<std::string> crontab;
  std::optional<RefusedEntry> refused;  // Then the old crontab stays.
};

}  // namespace sluice::wire
