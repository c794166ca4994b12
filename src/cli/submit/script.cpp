#include "cli/submit/script.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "model/batch_script.h"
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
  if (const auto sound = check_script(*text); !sound) return refuse_script(describe(sound.error()));
  script.text = std::move(*text);
  return script;
}

}  // namespace sluice::cli
