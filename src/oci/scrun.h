// scrun: an OCI runtime whose containers are jobs. `create` leaves a salloc behind, the container's monitor, whose
// command, the anchor, waits for `start` and then runs srun. A container's status follows from their locks.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "base/file.h"
#include "model/job_environment.h"

namespace sluice::oci {

constexpr std::string_view kAnchorVerb = "anchor";
constexpr off_t kMonitorByte = 0;
constexpr off_t kAnchorByte = 1;

// A container's files.
struct Spool {
  std::string folder;

  std::string lock() const { return resolve_path(folder, "lock"); }
  std::string state() const { return resolve_path(folder, "state.json"); }
  std::string job() const { return resolve_path(folder, "job"); }  // Its id.
  std::string started() const { return resolve_path(folder, "started"); }
  std::string failure() const { return resolve_path(folder, "failure"); }
};

struct CreateRequest {
  Spool spool;
  std::string id;
  std::string bundle;
  std::string console_socket;
  std::string pid_file;
  Variables variables;  // Those that describe the call.
};

// A program beside this one.
std::string sibling(std::string_view name);
// Returns once the job has its nodes, and the container has been staged.
Result<> create_container(const CreateRequest& request);
// The container's exit status.
int run_anchor(const Spool& spool);

int run_scrun(int argc, char** argv);

}  // namespace sluice::oci
