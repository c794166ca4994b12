#include <unistd.h>

#include <string>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "confine/namespaces.h"
#include "supervisor/plugin_host.h"
#include "supervisor/program_keeper.h"
#include "supervisor/spawner.h"
#include "supervisor/task_tools.h"
#include "wire/programs.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (const auto status = sluice::supervisor::run_task_tool(arguments)) return *status;
  if (const auto status = sluice::confine::run_namespace_tool(arguments)) return *status;
  if (const auto status = sluice::supervisor::run_plugin_tool(arguments)) return *status;
  if (arguments.size() == 1 && arguments.front() == sluice::wire::kKeepPrograms) {
    sluice::supervisor::keep_programs();
    return 0;
  }
  if (arguments.size() != 1 || !arguments.front().starts_with('/')) {
    std::ignore = sluice::write_all(STDERR_FILENO, "sluice-supervisor: only a node daemon starts this program\n");
    return 2;
  }
  sluice::supervisor::serve_spawns(arguments.front());
  return 0;
}
