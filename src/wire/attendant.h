// What a supervisor and its attendant say to each other. An attendant is a `sluice-devices attend` that does for one
// script or step all that needs a driver or a big library: frequencies, meters, profiles and the PAM session. It puts
// things back, and sends its last Readings, when its input ends. Both are of one release, but encoded by position.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/device_settings.h"
#include "model/job.h"

namespace sluice::wire {

constexpr std::string_view kDevicesProgram = "sluice-devices";
// In the spool: for each CPU or GPU whose frequency is set, a file that says how to put it back.
constexpr std::string_view kFrequencyFolder = "frequencies";

// What a node's daemon tells its supervisors for this.
struct Attendance {
  DeviceSettings site;
  std::string spool_folder;
  std::vector<std::string> variables;  // An attendant's environment.
  bool has_gpus = false;
};

// The first message. Answer: Readings, once the tasks may start.
struct Attend {
  DeviceSettings site;
  std::string spool_folder;
  std::string cluster;
  std::string node;
  JobId job = 0;
  std::string sluid;
  StepId step = 0;
  Owner owner;
  std::vector<std::uint32_t> cpus;  // The kernel's numbers.
  std::string cpu_frequency;
  // The first device file of each GPU that it may use, and of each that it has for itself.
  std::vector<std::string> gpus;
  std::vector<std::string> own_gpus;
  std::string gpu_frequency;
  bool measures_gpus = false;
  bool profiles_tasks = false;
  Seconds task_interval = 0;
  Seconds energy_interval = 0;  // 0: energy is not profiled.
};

struct FollowTask {
  std::uint32_t rank = 0;
  std::uint32_t pid = 0;  // 0: it has ended.
};
// Answer: Readings.
struct ReadMeters {};
using ToAttendant = std::variant<Attend, FollowTask, ReadMeters>;

struct SessionLimit {
  int resource = 0;
  std::uint64_t soft = 0;
  std::uint64_t hard = 0;
};

// The peaks so far.
struct TaskReading {
  std::uint32_t rank = 0;
  std::uint64_t gpu_memory_bytes = 0;
  std::uint64_t gpu_percent = 0;
};

struct Readings {
  std::string failure;               // The tasks must not start.
  std::vector<std::string> notices;  // In the first, for the user; afterwards for the node's log.
  std::vector<SessionLimit> limits;  // That PAM has changed.
  std::uint64_t joules = 0;
  std::vector<TaskReading> tasks;  // Empty unless GPUs are measured.
};

}  // namespace sluice::wire
