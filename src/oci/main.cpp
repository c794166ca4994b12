// sluice-oci runs a task in its container, for a supervisor. By any other call it is scrun.
#include <string>
#include <vector>

#include "oci/scrun.h"
#include "oci/task_runner.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (const auto status = sluice::oci::run_container_tool(arguments)) return *status;
  return sluice::oci::run_scrun(argc, argv);
}
