#include "supervisor/login_environment.h"

#include <unistd.h>

#include "base/text.h"
#include "model/limits.h"

namespace sluice::supervisor {
namespace {

// Start-up files may print anything before it.
constexpr std::string_view kMarker = "SLUICE-LOGIN-VARIABLES";

}  // namespace

ProcessPlan login_plan(const wire::Identity& user, int output) {
  const auto name = file_name_of(user.shell);
  const std::string shell = name.empty() || name == "nologin" || name == "false" ? "/bin/sh" : user.shell;
  const bool has_home = !user.home.empty();
  return {.streams = {-1, output, -1},
          .umask = 022,
          .programs = {shell},
          .arguments = {format("-{}", file_name_of(shell)), "-c", format("echo {}; exec /usr/bin/env -0", kMarker)},
          .variables = {"HOME=" + (has_home ? user.home : "/"), "USER=" + user.user, "LOGNAME=" + user.user,
                        "SHELL=" + shell, "PATH=/usr/local/bin:/usr/bin:/bin"}};
}

Result<Variables> read_login_variables(int output) {
  ::lseek(output, 0, SEEK_SET);
  const auto text = read_all(output, kMaxEnvironmentBytes);
  if (!text) return fail(format("cannot load the login environment: {}", text.error().detail));
  const std::string line = format("{}\n", kMarker);
  const auto marker = text->find(line);
  if (marker == std::string::npos) return fail("cannot load the login environment: the login shell ran no command");
  Variables variables = split_copy(std::string_view(*text).substr(marker + line.size()), std::string_view("\0", 1));
  // These describe the shell that printed them.
  std::erase_if(variables, [](const std::string& variable) {
    const auto name = variable_name(variable);
    return !variable.contains('=') || name == "PWD" || name == "OLDPWD" || name == "SHLVL" || name == "_";
  });
  return variables;
}

}  // namespace sluice::supervisor
