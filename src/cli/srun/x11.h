// --x11 at the command's end: the user's display, and a process that connects the job's X clients with it.
#pragma once

#include <sys/types.h>

#include <span>
#include <string>

#include "cli/srun/job_link.h"
#include "cli/submit/option_reader.h"

namespace sluice::cli {

class DisplayForwarder {
 public:
  DisplayForwarder() = default;
  DisplayForwarder(const DisplayForwarder&) = delete;
  DisplayForwarder& operator=(const DisplayForwarder&) = delete;
  ~DisplayForwarder();

  // Before submitting. It does nothing unless a component has --x11, and then the whole job gets it.
  OrExit<> find_display(std::span<JobSpec> components);
  // Once the job runs.
  void start(const JobAddress& job);

 private:
  std::string display_;
  pid_t pid_ = 0;
};

}  // namespace sluice::cli
