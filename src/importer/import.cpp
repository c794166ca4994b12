#include "importer/import.h"

#include <algorithm>
#include <filesystem>
#include <future>

#include "base/time.h"
#include "core/accounts.h"
#include "core/advance.h"
#include "core/configure.h"
#include "importer/account_files.h"
#include "importer/job_writer.h"

namespace sluice::importer {
namespace {

constexpr std::size_t kJobsPerBatch = 4096;

// In the order in which they are applied.
enum class Kind : std::uint8_t { Qos, Dump, Jobs };

struct Source {
  Kind kind;
  std::string path;
};

using Take = std::function<Result<>(std::vector<PastJob>)>;

Result<Kind> kind_of(const std::string& path, const std::string& delimiter) {
  // It is opened more than once.
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    return fail(format("{}: {}", path, error ? error.message() : "not a regular file"));
  }
  const auto file = TableFile::open(path, delimiter);
  if (!file) return fail(file.error());
  if (file->find_column("JobID") || file->find_column("JobIDRaw")) return Kind::Jobs;
  if (file->find_column("Name") && file->header().size() > 1) return Kind::Qos;
  const auto first = trim(split_once(file->header().front(), '-').before);
  if (first.starts_with('#') || iequals(first, "Cluster") || iequals(first, "QOS")) return Kind::Dump;
  return file->failure(
      format("this is neither a file of sacctmgr dump, nor the header of sacct -P or of sacctmgr -P "
             "show qos with '{}' between its names",
             printable(delimiter)));
}

class Run {
 public:
  explicit Run(const Import& task) : task_(task) {}

  Result<> sort_files() {
    for (const auto& path : task_.files) {
      const auto kind = kind_of(path, task_.delimiter);
      if (!kind) return fail(kind.error());
      sources_.push_back({*kind, path});
      if (std::error_code ignored; kind == Kind::Jobs) progress.bytes += std::filesystem::file_size(path, ignored);
    }
    std::ranges::stable_sort(sources_, {}, &Source::kind);
    return {};
  }

  // As a controller starts, so that the same code changes the accounts and keeps the usage.
  Result<> restore(Result<StoredState> stored) {
    if (!stored) return fail(stored.error());
    state.now = wall_clock();
    return core::restore(state, task_.config, task_.config_digest, std::move(*stored));
  }

  Result<> read_all(const Take& take) {
    for (const auto& [kind, path] : sources_)
      SLUICE_TRY(kind == Kind::Jobs ? read_jobs(path, take) : read_accounts(kind, path));
    return {};
  }

  core::State state;
  Progress progress;

 private:
  Result<> read_accounts(Kind kind, const std::string& path) {
    auto file = TableFile::open(path, task_.delimiter);
    if (!file) return fail(file.error());
    const auto request = kind == Kind::Qos ? read_qos_list(*file) : read_dump(path, task_.config.node.cluster_name);
    if (!request) return fail(request.error());
    const auto before = state.batch.accounts.size();
    const auto changed = core::change_accounts(state, {.identity = {.user = "root"}, .admin = true}, *request);
    if (!changed) return fail(format("{}: {}", path, describe(changed.error())));
    progress.account_records += state.batch.accounts.size() - before;
    return {};
  }

  // Another thread reads the next jobs while these are written.
  Result<> read_jobs(const std::string& path, const Take& take) {
    auto file = TableFile::open(path, task_.delimiter);
    auto lines = file ? SacctLineReader::start(*file) : fail(file.error());
    if (!lines) return fail(lines.error());
    JobFile jobs(*file, std::move(*lines), task_.config.node.cluster_name);
    const auto read_ahead = [&] { return std::async(std::launch::async, [&] { return jobs.read(kJobsPerBatch); }); };
    const auto read_before = progress.bytes_read;
    for (auto next = read_ahead();;) {
      auto some = next.get();
      if (!some) return fail(some.error());
      if (some->empty()) return {};
      progress.bytes_read = read_before + file->bytes_read();
      next = read_ahead();
      SLUICE_TRY(take(std::move(*some)));
      task_.on_progress(progress);
    }
  }

  const Import& task_;
  std::vector<Source> sources_;
};

}  // namespace

Result<Progress> import_files(const Import& task) {
  Run run(task);
  SLUICE_TRY(run.sort_files());
  SLUICE_TRY(store::change_at_once(task.location, [&](store::Store& store, store::Database& database) -> Result<> {
    SLUICE_TRY(run.restore(store.load()));
    // In a new store, this has the cluster's first size, which the writer looks for.
    SLUICE_TRY(store.commit(core::take_batch(run.state)));
    JobWriter writer(run.state, store, database, run.progress);
    SLUICE_TRY(run.read_all([&](std::vector<PastJob> jobs) { return writer.write(std::move(jobs)); }));
    SLUICE_TRY(writer.finish());
    if (task.then) SLUICE_TRY(task.then(run.state, database));
    return store.commit(core::take_batch(run.state));
  }));
  run.progress.next_job_id = std::max(run.state.counters.next_job_id, task.config.first_job_id);
  return run.progress;
}

Result<Progress> check_files(const Import& task) {
  Run run(task);
  SLUICE_TRY(run.sort_files());
  SLUICE_TRY(run.restore(store::read_store(task.location)));
  SLUICE_TRY(run.read_all([&](const std::vector<PastJob>& jobs) -> Result<> {
    for (const auto& past : jobs) ++(has_ended(*past.job) ? run.progress.jobs : run.progress.unfinished);
    return {};
  }));
  return run.progress;
}

}  // namespace sluice::importer
