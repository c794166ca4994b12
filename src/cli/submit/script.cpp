#include "cli/submit/script.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "model/limits.h"

namespace sluice::cli {
namespace {

std::unexpected<int> refuse_script(std::string message) { return report({std::move(message), 1}); }

// In the job's working folder, else in the caller's, else on the PATH.
std::string find_script(std::string_view name, std::string_view work_dir) {
  const auto here = current_folder().value_or(".");
  std::vector<std::string_view> folders = split(environment_value("PATH").value_or(""), ":");
  if (name.starts_with('.')) folders.clear();
  folders.insert(folders.begin(), {work_dir, ""});
  while (name.starts_with("./")) name.remove_prefix(2);
  for (const auto folder : folders) {
    auto path = resolve_path(folder.empty() || folder == "." ? here : resolve_path(here, folder), name);
    if (struct stat status{}; ::stat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode)) return path;
  }
  return {};
}

OrExit<> check_script(std::string_view text) {
  if (text.empty()) return refuse_script("Batch script is empty!");
  if (text.find_first_not_of(" \t\r\n\v\f") == std::string_view::npos) {
    return refuse_script("Batch script contains only whitespace!");
  }
  if (text.starts_with("\xEF\xBB\xBF")) {
    return refuse_script(
        "Batch script starts with a byte order mark, which hides its #! line.\n"
        "Save it as UTF-8 without one.");
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return refuse_script("Batch script is encoded as UTF-16 or UTF-32.\nSave it as UTF-8 without a byte order mark.");
  }
  if (!text.starts_with("#!")) {
    return refuse_script(
        "This does not look like a batch script.  The first\n"
        "line must start with #! followed by the path to an interpreter.\n"
        "For instance: #!/bin/sh");
  }
  if (text.contains('\0')) {
    return refuse_script("The Slurm controller does not allow scripts that\ncontain a NULL character '\\0'.");
  }
  if (text.contains("\r\n")) {
    return refuse_script("Batch script contains DOS line breaks (\\r\\n)\ninstead of expected UNIX line breaks (\\n).");
  }
  // The whole script would be its #! line, and nothing in it would run.
  if (split_once(text, '\n').before.contains('\r')) {
    return refuse_script("Batch script contains Mac line breaks (\\r)\ninstead of expected UNIX line breaks (\\n).");
  }
  return {};
}

}  // namespace

OrExit<BatchScript> load_script(const JobRequest& request, std::span<const std::string> operands) {
  if (request.wrap) {
    if (!operands.empty()) return refuse_script("Script arguments not permitted with --wrap option");
    return BatchScript{format("#!/bin/sh\n# This script was created by sbatch --wrap.\n\n{}\n", *request.wrap), "",
                       "wrap"};
  }
  BatchScript script{.job_name = "sbatch"};
  UniqueFd file;
  if (!operands.empty()) {
    script.path = find_script(operands[0], request.spec.work_dir);
    script.job_name = file_name_of(operands[0]);
    script.arguments.assign(operands.begin() + 1, operands.end());
    file.reset(::open(script.path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) return refuse_script(format("Unable to open file {}", printable(operands[0])));
  }
  auto text = read_all(file ? file.get() : STDIN_FILENO, kMaxScriptBytes);
  if (!text && text.error().code == ErrorCode::TooLarge) {
    return refuse_script(format("Batch script exceeds {} bytes", kMaxScriptBytes));
  }
  if (!text) return refuse_script(format("Unable to read the batch script: {}", describe(text.error())));
  SLUICE_TRY(check_script(*text));
  script.text = std::move(*text);
  return script;
}

}  // namespace sluice::cli
