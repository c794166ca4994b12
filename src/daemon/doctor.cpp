// sluice doctor
#include <array>

#include "daemon/findings.h"
#include "daemon/host_verbs.h"
#include "log/log.h"

namespace sluice::daemon {
namespace {

constexpr int kSick = 2;

struct Subject {
  std::string_view name;
  Checkup* check;
  bool needs_controller = false;
};

constexpr auto kSubjects = std::to_array<Subject>({
    {"daemons", check_daemons},
    {"keys", check_own_keys},
    {"cgroups", check_cgroups},
    {"disks", check_disks},
    {"controllers", check_controllers},
    {"clock", check_clock, true},
    {"certificates", check_certificates, true},
    {"nodes", check_nodes, true},
    {"users", check_users, true},
    {"configuration", check_configuration, true},
});

}  // namespace

Result<int> examine(const Arguments& arguments) {
  log::set_level(log::Level::Error);
  const auto folder = ClusterFolder::find(arguments.folder, arguments.config_path);
  const auto setup = folder ? folder->read_setup() : fail(folder.error());
  SLUICE_TRY(setup);
  const bool has_controller = ask_once<wire::Pong>(*setup, wire::Ping{}).has_value();
  int status = 0;
  for (const auto& [name, check, needs_controller] : kSubjects) {
    const auto findings = needs_controller && !has_controller ? fail("no controller answers") : check(*folder, *setup);
    if (!findings) {
      say(arguments, format("skipped {}: {}", name, printable(describe(findings.error()))));
      continue;
    }
    if (findings->empty()) say(arguments, format("ok      {}", name));
    for (const auto& [trouble, remedy] : *findings) {
      say({}, format("PROBLEM {}: {}\n        {}", name, printable(trouble), printable(remedy)));
      status = kSick;
    }
  }
  return status;
}

}  // namespace sluice::daemon
