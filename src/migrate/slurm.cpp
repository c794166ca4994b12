#include "migrate/slurm.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/own_program.h"
#include "base/process.h"
#include "base/random.h"
#include "base/text.h"

namespace sluice::migrate {
namespace {

constexpr std::size_t kMaxAnswerBytes = std::size_t{4} << 30;
// These would filter or reshape the answers.
constexpr std::string_view kMisleading[] = {"SQUEUE_",     "SACCT_",       "SCONTROL_",       "SINFO_",
                                            "SLURM_CONF=", "SLURM_BITSTR", "SLURM_CLUSTERS=", "SLURM_TIME_FORMAT="};

bool has_slurm(std::string_view folder) {
  std::error_code error;
  const auto program = std::filesystem::canonical(resolve_path(folder, "scontrol"), error);
  return !error && program.filename() != "sluice";
}

Result<std::string> find_commands(const std::string& folder) {
  if (!folder.empty())
    return has_slurm(folder) ? Result<std::string>(folder) : fail(folder + " has no scontrol of Slurm's");
  const auto path = split_copy(environment_value("PATH").value_or(""), ":");
  const auto found = std::ranges::find_if(path, has_slurm);
  if (found == path.end()) return fail("Slurm's commands are not on PATH; name their folder with --slurm-bin");
  return *found;
}

}  // namespace

std::string_view value_of(const Fields& fields, std::string_view name) {
  const auto found = fields.find(name);
  if (found == fields.end() || found->second == "(null)" || found->second == "N/A" || found->second == "*") return {};
  return found->second;
}

Fields read_words(std::string_view text) {
  Fields fields;
  for (const auto word : split(text, " \n")) {
    if (const auto [name, value] = split_once(word, '='); value) fields.emplace(name, *value);
  }
  return fields;
}

std::vector<std::string_view> cut_at(std::string_view text, std::string_view delimiter) {
  std::vector<std::string_view> pieces;
  for (auto at = text.find(delimiter); at != std::string_view::npos; at = text.find(delimiter)) {
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + delimiter.size());
  }
  pieces.push_back(text);
  return pieces;
}

Result<Slurm> Slurm::reach(std::string config_path, const std::string& folder, std::string scratch) {
  Slurm slurm;
  auto commands = find_commands(folder);
  if (!commands) return fail(commands.error());
  slurm.folder_ = std::move(*commands);
  slurm.scratch_ = std::move(scratch);
  slurm.delimiter_ = "|";
  for (const unsigned char byte : random_bytes(8)) slurm.delimiter_ += static_cast<char>('a' + byte % 26);
  slurm.delimiter_ += '|';
  slurm.variables_ = {"SLURM_CONF=" + std::move(config_path), "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0"};
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable = *each;
    if (std::ranges::none_of(kMisleading, [&](auto start) { return variable.starts_with(start); }))
      slurm.variables_.emplace_back(variable);
  }
  const auto shown = slurm.ask({"scontrol", "show", "config"});
  if (!shown) return fail(shown.error());
  for (const auto line : split(*shown, "\n")) {
    if (const auto [key, value] = split_once(line, '='); value) slurm.settings_.emplace(trim(key), trim(*value));
  }
  return slurm;
}

std::string Slurm::scratch_file(std::string_view name) const { return resolve_path(scratch_, name); }

Result<> Slurm::ask_into(const std::string& path, std::vector<std::string> command) const {
  const auto errors_path = scratch_file("errors");
  const auto create = [](const std::string& file) {
    return UniqueFd(::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  };
  const auto output = create(path);
  const auto errors = create(errors_path);
  if (!output || !errors) return fail_errno(scratch_);
  const auto name = std::exchange(command[0], resolve_path(folder_, command[0]));
  const auto pid = start_helper(std::move(command), variables_, std::array{-1, output.get(), errors.get()});
  if (!pid) return fail(pid.error());
  int status = 0;
  if (TEMP_FAILURE_RETRY(::waitpid(*pid, &status, 0)) < 0) return fail_errno(name);
  if (status == 0) return {};
  return fail(format("Slurm's {} failed: {}", name, trim(read_file(errors_path).value_or("")).substr(0, 1000)));
}

Result<std::string> Slurm::ask(std::vector<std::string> command) const {
  const auto path = scratch_file("answer");
  SLUICE_TRY(ask_into(path, std::move(command)));
  return read_file(path, kMaxAnswerBytes);
}

}  // namespace sluice::migrate
