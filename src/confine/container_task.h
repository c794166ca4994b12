// A task in an OCI container, as a supervisor describes it to the program that runs it as the job's user.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/confinement.h"

namespace sluice::confine {

constexpr std::string_view kOciProgram = "sluice-oci";
// Each comes before a ContainerTask, encoded and in hexadecimal. The first has the command after that.
constexpr std::string_view kRunContainer = "--run-task";
constexpr std::string_view kClearContainer = "--clear-task";

struct ContainerTask {
  OciSettings settings;
  std::string bundle;
  std::string folder;  // The task's own, for the files that the runtime gets.
  std::string node;
  JobId job = 0;
  StepId step = 0;
  std::uint32_t rank = 0;
  UserId uid = 0;
  std::string user;
  std::string work_dir;
  bool is_script = false;  // The command is a file of the host.
  bool terminal = false;
};

// What the patterns of oci.conf may name beyond a ContainerTask.
struct PatternValues {
  std::string bundle;
  std::string root;
  std::string variables_file;
  std::vector<std::string> command;
  pid_t pid = 0;
};

std::string expand_path(std::string_view pattern, const ContainerTask& task, const PatternValues& values);
// For the shell: each value stays one word.
std::string expand_command(std::string_view pattern, const ContainerTask& task, const PatternValues& values);

}  // namespace sluice::confine
