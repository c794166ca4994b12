// sluice logs: a batch job's output, read on its node, or from here where that node is away.
#include <unistd.h>

#include <algorithm>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/logs/file_tail.h"
#include "cli/srun/job_link.h"
#include "documents/one_job.h"
#include "model/file_pattern.h"

namespace sluice::cli {
namespace {

constexpr std::string_view kUsage =
    "Usage: sluice logs [-f] JOB\n"
    "Shows a batch job's output, and its errors on standard error if they have a file of their own.\n\n"
    "  -f, --follow  wait for the job to start, and go on until it ends";
constexpr std::int64_t kCheckEveryMs = 500;
constexpr std::int64_t kNodePatienceMs = 2000;

class Viewer {
 public:
  Viewer(JobRef ref, bool follow) : ref_(std::move(ref)), follow_(follow) {}

  Result<> run() {
    do {
      SLUICE_TRY(await_start());
      name_files();
      SLUICE_TRY(show_attempt());
    } while (follow_ && !is_finished(*job_));
    return {};
  }

 private:
  Result<> refresh() {
    auto job = documents::find_batch_job(client_, ref_);
    if (!job) return fail(job.error());
    job_ = std::move(*job);
    next_check_ms_ = now_ms() + kCheckEveryMs;
    return {};
  }

  Result<> await_start() {
    SLUICE_TRY(refresh());
    while (follow_ && job_->state == JobState::Pending) {
      ::usleep(kCheckEveryMs * 1000);
      SLUICE_TRY(refresh());
    }
    if (job_->allocation.shares.empty() && job_->attempt == 0) {
      return fail(format("job {} {}", to_string(ref_),
                         is_over(job_->state) ? "never started" : "has not started; -f waits for it"));
    }
    if (!job_->failure.empty()) return fail(format("job {} could not start: {}", to_string(ref_), job_->failure));
    attempt_ = attempt_of(*job_);
    return {};
  }

  // A later attempt appends, so what was shown of a file stays shown.
  void name_files() {
    const std::array paths = {output_path(*job_), error_path(*job_)};
    std::vector<wire::OutputFile> files;
    fds_.clear();
    for (std::size_t at = 0; at < paths.size(); ++at) {
      if (paths[at] == "/dev/null" || (at == 1 && paths[1] == paths[0])) continue;
      const auto known = std::ranges::find(files_, paths[at], &wire::OutputFile::path);
      const bool appends = known != files_.end() && job_->spec->open_mode != OpenMode::Truncate;
      files.push_back({paths[at], appends ? known->offset : 0});
      fds_.push_back(at == 0 ? STDOUT_FILENO : STDERR_FILENO);
    }
    files_ = std::move(files);
  }

  bool following() const {
    return follow_ && attempt_of(*job_) == attempt_ && job_->state != JobState::Pending && !is_finished(*job_);
  }

  Result<> show_attempt() {
    const auto shown = show_from_node();
    if (shown || shown.error().code == ErrorCode::Other || shown.error().code == ErrorCode::AccessDenied) return shown;
    while (true) {
      const bool goes_on = following();
      for (std::size_t at = 0; at < files_.size(); ++at) {
        const auto read = read_tail(files_[at], goes_on, [&](auto bytes) { return write_all(fds_[at], bytes); });
        if (!read)
          return fail(
              format("its node no longer serves job {}, and here: {}", to_string(ref_), describe(read.error())));
      }
      if (!goes_on) return {};
      ::usleep(kTailPauseMs * 1000);
      if (now_ms() >= next_check_ms_) SLUICE_TRY(refresh());
    }
  }

  std::optional<Result<>> take(std::string_view frame) {
    auto message = wire::decode<wire::FromJob>(frame);
    if (!message) return fail(message.error());
    if (const auto* error = std::get_if<Error>(&*message)) return fail(*error);
    const auto* piece = std::get_if<wire::FromPlace>(&*message);
    if (piece == nullptr || piece->place >= files_.size()) return Result<>();
    files_[piece->place].offset += piece->report.size();
    const auto written = write_all(fds_[piece->place], piece->report);
    return written ? std::nullopt : std::optional(written);
  }

  Result<> show_from_node() {
    std::optional<Result<>> outcome;
    std::optional<bool> asked_to_follow;  // On the present connection.
    JobLink link(
        {.open = {.job = {.id = job_->id}, .no_redirect = true, .for_output = true}, .patience_ms = kNodePatienceMs},
        {.greeting = [&] { return asked_to_follow.reset(), wire::ServeOutput{}; },
         .frame = [&](std::string_view frame) { outcome = outcome ? outcome : take(frame); },
         .failed = [&](Error error) { outcome = outcome.value_or(fail(std::move(error))); }});
    for (Poller poller; !outcome; poller.wait()) {
      if (following() && now_ms() >= next_check_ms_) SLUICE_TRY(refresh());
      if (link.open() && asked_to_follow != following()) {
        asked_to_follow = following();
        link.send_frame(wire::encode(wire::ReadOutput{files_, following()}));
      }
      link.watch(poller);
      if (following()) poller.wake_at(next_check_ms_);
    }
    return *outcome;
  }

  JobRef ref_;
  bool follow_;
  Client client_;
  JobPtr job_;
  AttemptId attempt_;
  std::int64_t next_check_ms_ = 0;
  std::vector<wire::OutputFile> files_;
  std::vector<int> fds_;  // Where each is shown.
};

int run_logs(int argc, char** argv) {
  bool follow = false;
  std::vector<std::string_view> operands;
  for (const std::string_view word : std::span(argv, argc).subspan(1)) {
    if (word == "-h" || word == "--help") return print(format("{}\n", kUsage)), 0;
    word == "-f" || word == "--follow" ? void(follow = true) : operands.push_back(word);
  }
  if (operands.size() != 1 || operands[0].starts_with('-')) return print_stderr(kUsage), 2;
  auto job = parse_one_job(operands[0]);
  if (job && job->step) job = fail("name a job, and not a step; sattach shows a running step's output");
  const auto shown = job ? Viewer(std::move(*job), follow).run() : fail(job.error());
  if (shown) return 0;
  print_error(describe(shown.error()));
  return 1;
}

const Command kLogs{"logs", run_logs, "show a job's output, from any host"};

}  // namespace
}  // namespace sluice::cli
