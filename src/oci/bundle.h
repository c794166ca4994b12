// The JSON of the OCI runtime specification: a bundle's config.json, and a container's state.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/job_environment.h"

namespace sluice::oci {

constexpr std::string_view kConfigFile = "config.json";
constexpr std::string_view kSpecificationVersion = "1.0.2";

struct Bundle {
  std::string version;
  std::string root;  // Absolute.
  std::vector<std::string> command;
  bool terminal = false;
  std::map<std::string, std::string> annotations;
};
Result<Bundle> read_bundle(const std::string& folder);

// What a task changes in its copy of config.json.
struct TaskChanges {
  std::vector<std::string> command;
  Variables variables;  // These win over the bundle's.
  bool terminal = false;
  std::vector<std::string> disabled_hooks;
  std::string mounted_folder;  // If set, it is bound at `mount_point`.
  std::string mount_point;
};
Result<std::string> config_for_task(const std::string& folder, TaskChanges changes);

struct ContainerState {
  std::string id;
  std::string status;
  pid_t pid = 0;
  std::string bundle;
  std::map<std::string, std::string> annotations;
};
std::optional<ContainerState> parse_state(std::string_view text);
std::string to_json(const ContainerState& state);
// A line of a runtime's log, as container engines read it.
std::string log_line(std::string_view level, std::string_view message);

}  // namespace sluice::oci
