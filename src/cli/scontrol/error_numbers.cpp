// scontrol errnumstr.
#include "render/error_numbers.h"

#include <cstring>

#include "cli/command.h"
#include "cli/scontrol/shell.h"

namespace sluice::cli::scontrol {

int describe_error_number(Shell& shell, Words words) {
  const auto number = parse_number<int>(words[0]);
  if (!number) return shell.complain("numeric arguments required for keyword:errnumstr");
  const auto code = render::error_code_of(*number);
  if (!code && *number >= render::kFirstSlurmErrorNumber) {
    return shell.complain(format("scontrol: error: Sluice has no error with the number {}", *number));
  }
  print(format("{}\n", code ? code_text(*code) : std::strerror(*number)));
  return 0;
}

}  // namespace sluice::cli::scontrol
