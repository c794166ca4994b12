#include "model/batch_script.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace sluice {

Result<> check_script(std::string_view text) {
  if (text.empty()) return fail("Batch script is empty!");
  if (text.find_first_not_of(" \t\r\n\v\f") == std::string_view::npos) {
    return fail("Batch script contains only whitespace!");
  }
  if (text.starts_with("\xEF\xBB\xBF")) {
    return fail(
        "Batch script starts with a byte order mark, which hides its #! line.\n"
        "Save it as UTF-8 without one.");
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return fail("Batch script is encoded as UTF-16 or UTF-32.\nSave it as UTF-8 without a byte order mark.");
  }
  if (!text.starts_with("#!")) {
    return fail(
        "This does not look like a batch script.  The first\n"
        "line must start with #! followed by the path to an interpreter.\n"
        "For instance: #!/bin/sh");
  }
  if (text.contains('\0')) {
    return fail("The Slurm controller does not allow scripts that\ncontain a NULL character '\\0'.");
  }
  if (text.contains("\r\n")) {
    return fail("Batch script contains DOS line breaks (\\r\\n)\ninstead of expected UNIX line breaks (\\n).");
  }
  // The whole script would be its #! line, and nothing in it would run.
  if (split_once(text, '\n').before.contains('\r')) {
    return fail("Batch script contains Mac line breaks (\\r)\ninstead of expected UNIX line breaks (\\n).");
  }
  return {};
}

void pass_on_to_steps(const JobRequest& request, std::vector<std::string>& variables) {
  const bool nested =
      std::ranges::any_of(variables, [](const auto& each) { return each.starts_with("SLURM_JOB_ID="); });
  const OpenMode mode = request.spec.open_mode;
  const std::pair<std::string_view, std::string_view> settings[] = {
      {"SLURM_OPEN_MODE=", mode == OpenMode::Default ? "" : (mode == OpenMode::Append ? "a" : "t")},
      {"SLURM_EXPORT_ENV=", request.exports},
      {"SLURM_MEM_BIND=", request.memory_binding},
      {"SLURM_ACCTG_FREQ=", request.accounting_frequency},
  };
  for (const auto& setting : settings) {
    if (setting.second.empty() && !nested) continue;
    std::erase_if(variables, [&](const auto& each) { return each.starts_with(setting.first); });
    if (!setting.second.empty()) variables.push_back(format("{}{}", setting.first, setting.second));
  }
}

}  // namespace sluice
