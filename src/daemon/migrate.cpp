// sluice migrate
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/time.h"
#include "config/config.h"
#include "controller/site.h"
#include "daemon/launch.h"
#include "daemon/verbs.h"
#include "migrate/config_copy.h"
#include "migrate/migration.h"

namespace sluice::daemon {
namespace {

namespace fs = std::filesystem;

// For what Slurm's commands write, and for all of a dry run.
class Scratch {
 public:
  Scratch() {
    std::error_code unset;
    path_ = fs::temp_directory_path(unset) / "sluice-migrate-XXXXXX";
    if (::mkdtemp(path_.data()) == nullptr) path_.clear();
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

void say_list(const Arguments& arguments, std::string_view heading, const std::vector<std::string>& lines) {
  if (!lines.empty()) say(arguments, format("{}\n  {}", heading, join(lines, "\n  ")));
}

// Returns the path of the copy's slurm.conf, if the daemons would run with it.
Result<std::string> move_config(const Arguments& arguments, const std::string& source, const std::string& folder) {
  const auto said = migrate::copy_config(source, folder);
  if (!said) return fail(said.error());
  say_list(arguments, "Configuration:", *said);
  auto path = resolve_path(folder, "slurm.conf");
  auto loaded = config::load(path);
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::vector<std::string> obstacles;
  for (auto& problem : loaded.problems) {
    if (problem.file.starts_with(folder + '/')) problem.file.erase(0, folder.size() + 1);
    const bool blocks = problem.unenforced || problem.severity == config::Severity::Error;
    (blocks ? obstacles : problem.severity == config::Severity::Note ? notes : warnings).push_back(describe(problem));
  }
  say_list(arguments, "Not needed, or under another name:", notes);
  say_list(arguments, "Without effect, or doubtful:", warnings);
  say_list(arguments, "Settings that do not carry over:", obstacles);
  if (!obstacles.empty()) {
    return fail(format("the daemons would not start with those settings. Change them in {}, and run this again",
                       arguments.dry_run ? "the copy that --files-only makes" : folder));
  }
  SLUICE_TRY(migrate::check_apart(config::load(source).config.daemons, loaded.config.daemons));
  return path;
}

Result<migrate::Outcome> bring_into(store::Location location, const std::string& config_path,
                                    const migrate::Survey& found) {
  auto site = controller::read_site(config_path);
  if (!site) return fail(site.error());
  return migrate::bring(found, {.location = std::move(location),
                                .config = std::move(site->config),
                                .config_digest = site->digest,
                                .on_progress = [](const auto& /*progress*/) {}});
}

Result<migrate::Outcome> bring_into_cluster(const ClusterFolder& folder, const Arguments& arguments,
                                            const std::string& config_path, const migrate::Survey& found) {
  SLUICE_TRY(up(folder, {.config_path = config_path, .local_nodes = arguments.local_nodes, .no_start = true}));
  const auto lock = folder.lock();
  const auto setup = lock ? folder.read_setup() : fail(lock.error());
  if (!setup) return fail(setup.error());
  SLUICE_TRY(make_folders(std::string(folder_of(setup->store_path)), 0700));
  Result<migrate::Outcome> outcome;
  SLUICE_TRY(without_controller(folder, *setup, [&]() -> Result<> {
    outcome = bring_into(store_of(*setup), config_path, found);
    return outcome ? Result<>() : fail(format("{}\nThe store is as it was.", describe(outcome.error())));
  }));
  return outcome;
}

// A job that has left Slurm's queue since the last run must not run here too.
Result<> write_release_list(const Arguments& arguments, const std::string& path, const migrate::Survey& found,
                            const migrate::Outcome& outcome) {
  std::vector<std::string> gone;
  for (const auto& word : split_copy(read_file(path).value_or(""), "\n")) {
    if (!std::ranges::binary_search(found.queue.pending, parse_number<JobId>(word).value_or(0), {},
                                    &migrate::PendingJob::id))
      gone.push_back(word);
  }
  if (!gone.empty()) say(arguments, format("No longer pending on Slurm, so cancel them here: {}.", join(gone)));
  std::string text;
  for (const auto id : outcome.to_release) text += format("{}\n", id);
  SLUICE_TRY(replace_file(path, text, 0644, Durability::PowerLoss));
  if (!text.empty())
    say(arguments,
        format("Once Slurm is stopped, release the jobs that it did not hold:\n  xargs -r scontrol release <{}", path));
  return {};
}

void report(const Arguments& arguments, const migrate::Outcome& outcome) {
  say_list(arguments, arguments.dry_run ? "Would carry over:" : "Carried over:",
           {format("records of accounts, users and QOS: {}", outcome.records.account_records),
            format("jobs that have ended, with their usage: {}", outcome.records.jobs),
            format("reservations: {}", outcome.reservations),
            format("pending jobs, now held: {}{}", outcome.jobs,
                   outcome.here_already == 0 ? "" : format(", besides {} that came before", outcome.here_already)),
            format("job ids go on from {}", outcome.records.next_job_id)});
  say_list(arguments, "To check before the release:", outcome.doubts);
  say_list(arguments, "Left behind:", outcome.left_behind);
}

}  // namespace

Result<> migrate(const ClusterFolder& folder, const Arguments& arguments) {
  const auto source_folder = real_path(std::string(folder_of(arguments.files[0])));
  const auto source = resolve_path(source_folder, file_name_of(arguments.files[0]));
  auto target = real_path(arguments.files[1]);
  if (::access(source.c_str(), R_OK) != 0) return fail_errno(source);
  if (!fs::is_regular_file(source)) return fail(format("{} is no file; name Slurm's slurm.conf", source));
  if (target == source_folder) return fail("the copy needs a folder of its own, since Slurm's files stay as they are");
  if (!arguments.files_only && ::geteuid() != 0)
    return fail("only root sees all of Slurm's jobs; or give --files-only");
  const auto since = arguments.since.empty() ? 0 : parse_instant(arguments.since, wall_clock(), Tense::Past);
  if (!since) return fail("--since takes a time such as 2024-01-01");
  const Scratch scratch;
  if (scratch.path().empty()) return fail_errno("a temporary folder");
  if (arguments.dry_run) {
    const auto real = std::exchange(target, resolve_path(scratch.path(), "config"));
    std::error_code passed_over;
    fs::copy(real, target, fs::copy_options::recursive | fs::copy_options::copy_symlinks, passed_over);
  }
  const auto config_path = move_config(arguments, source, target);
  if (!config_path) return fail(config_path.error());
  if (arguments.files_only) return {};

  const auto slurm = migrate::Slurm::reach(source, arguments.slurm_programs, scratch.path());
  const auto found = slurm ? migrate::survey(*slurm, *since) : fail(slurm.error());
  if (!found) return fail(found.error());
  const auto outcome =
      arguments.dry_run ? bring_into(store::Location(resolve_path(scratch.path(), "store"), ""), *config_path, *found)
                        : bring_into_cluster(folder, arguments, *config_path, *found);
  if (!outcome) return fail(outcome.error());
  report(arguments, *outcome);
  return arguments.dry_run ? Result<>() : write_release_list(arguments, folder.file("migrated-jobs"), *found, *outcome);
}

}  // namespace sluice::daemon
