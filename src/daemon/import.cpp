// sluice import
#include "importer/import.h"

#include <chrono>

#include "controller/site.h"
#include "daemon/launch.h"
#include "daemon/verbs.h"

namespace sluice::daemon {
namespace {

using Clock = std::chrono::steady_clock;

// On a terminal it rewrites one line. Elsewhere it adds lines, less often.
class ProgressLine {
 public:
  void show(const importer::Progress& progress) {
    if (Clock::now() < next_) return;
    next_ = Clock::now() + (on_terminal_ ? std::chrono::milliseconds(200) : std::chrono::seconds(5));
    const auto share = 100 * progress.bytes_read / std::max<std::uint64_t>(progress.bytes, 1);
    write(format("{}%, {} jobs{}", share, progress.jobs + progress.known + progress.unfinished,
                 on_terminal_ ? "\r" : "\n"));
  }
  void clear() const {
    if (on_terminal_) write("\33[K");
  }

 private:
  static void write(std::string_view text) { std::ignore = write_all(STDERR_FILENO, text); }

  bool on_terminal_ = ::isatty(STDERR_FILENO) != 0;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(on_terminal_ ? 0 : 1);
};

Result<importer::Progress> import_while_stopped(const ClusterFolder& folder, const Setup& setup,
                                                const importer::Import& task) {
  const auto lock = folder.lock();
  if (!lock) return fail(lock.error());
  Result<importer::Progress> imported;
  SLUICE_TRY(without_controller(folder, setup, [&]() -> Result<> {
    imported = importer::import_files(task);
    return imported ? Result<>() : fail(format("{}\nNothing is imported.", describe(imported.error())));
  }));
  return imported;
}

void sum_up(const Arguments& arguments, const importer::Progress& done) {
  say(arguments, format("{}: {} jobs, and {} records of accounts.",
                        arguments.dry_run ? "The files are sound" : "Imported", done.jobs, done.account_records));
  if (done.known != 0) say(arguments, format("Passed over, since they are here already: {} jobs.", done.known));
  if (done.unfinished != 0) say(arguments, format("Passed over, since they have not ended: {} jobs.", done.unfinished));
  if (done.uncharged != 0) {
    say(arguments, format("Without an association, and so in no fair share: {} jobs.", done.uncharged));
  }
  if (!arguments.dry_run) say(arguments, format("Job ids go on from {}.", done.next_job_id));
}

}  // namespace

Result<> import(const ClusterFolder& folder, const Arguments& arguments) {
  const auto setup = folder.read_setup();
  auto site = setup ? controller::read_site(setup->config_path) : fail(setup.error());
  if (!site) return fail(site.error());
  ProgressLine line;
  const importer::Import task{store_of(*setup),
                              std::move(site->config),
                              site->digest,
                              arguments.files,
                              arguments.delimiter,
                              [&](const importer::Progress& progress) {
                                if (!arguments.quiet) line.show(progress);
                              }};
  const auto done = arguments.dry_run ? importer::check_files(task) : import_while_stopped(folder, *setup, task);
  if (!arguments.quiet) line.clear();
  if (!done) return fail(done.error());
  sum_up(arguments, *done);
  return {};
}

}  // namespace sluice::daemon
