// A node daemon's errands for `sluice-devices`, which alone calls drivers.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/site_program.h"
#include "model/host_devices.h"
#include "wire/node_link.h"
#include "wire/supervisor.h"

namespace sluice::node {

struct Services;

// `neighbour` is any of Sluice's programs.
SiteProgram devices_program(const std::string& neighbour, std::vector<std::string> arguments);
// What `devices_program(..., {"gpus"})` has found.
Result<std::vector<FoundGpu>> gpus_in(const ProgramResult& result);

std::shared_ptr<const wire::Attendance> attendance_for(const Services& services, const wire::Welcome& welcome,
                                                       const Hardware& hardware);
// Puts back what an attendant that was killed has left set.
void restore_frequencies(Services& services);

}  // namespace sluice::node
