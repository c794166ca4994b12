#include "node/devices.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/folder.h"
#include "base/text.h"
#include "log/log.h"
#include "node/services.h"
#include "wire/attendant.h"
#include "wire/codec.h"

namespace sluice::node {
namespace {

// Those of the daemon's that say where hardware and libraries are.
std::vector<std::string> passed_variables() {
  constexpr std::array kPrefixes{"HWLOC_", "LD_LIBRARY_PATH=", "SLUICE_HOST_ROOT="};
  std::vector<std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable = *each;
    if (std::ranges::any_of(kPrefixes, [&](const char* one) { return variable.starts_with(one); })) {
      variables.emplace_back(variable);
    }
  }
  return variables;
}

}  // namespace

SiteProgram devices_program(const std::string& neighbour, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), resolve_path(folder_of(neighbour), wire::kDevicesProgram));
  return {.command = std::move(arguments), .variables = passed_variables(), .timeout = 30, .kept_bytes = 1 << 20};
}

Result<std::vector<FoundGpu>> gpus_in(const ProgramResult& result) {
  auto found = result.succeeded() ? wire::decode<HostDevices>(result.output) : fail(result.explanation());
  if (!found) return fail(format("cannot look for GPUs: {}", describe(found.error())));
  return std::move(found->gpus);
}

std::shared_ptr<const wire::Attendance> attendance_for(const Services& services, const wire::Welcome& welcome,
                                                       const Hardware& hardware) {
  return std::make_shared<wire::Attendance>(welcome.devices ? **welcome.devices : DeviceSettings{},
                                            services.options.spool_folder, passed_variables(),
                                            hardware.devices && !(*hardware.devices)->gpus.empty());
}

void restore_frequencies(Services& services) {
  const auto& spool = services.options.spool_folder;
  if (list_folder(resolve_path(spool, wire::kFrequencyFolder)).empty()) return;
  services.programs.run("", devices_program(services.options.supervisor_path, {"restore", spool}),
                        [](const ProgramResult& result) {
                          if (!result.succeeded()) log::error("cannot restore frequencies: {}", result.explanation());
                        });
}

}  // namespace sluice::node
