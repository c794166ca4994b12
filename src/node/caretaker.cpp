#include "node/caretaker.h"

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "base/process.h"
#include "log/log.h"
#include "node/site_scripts.h"

namespace sluice::node {
namespace {

constexpr std::uint32_t kKeptBytes = 64 << 10;
constexpr std::size_t kMaxFeatures = 256;
constexpr NoteKey kRebootKey{.kind = NoteKind::Obeyed, .index = 1};
// For the keeper of programs to have started RebootProgram.
constexpr std::int64_t kStopDelayMs = 1000;

CheckResult result_of(const CheckCommand& command, const ProgramResult& ended) {
  CheckResult result{command.name};
  const auto lines = split(trim(ended.output), "\r\n");
  const bool exited = ended.succeeded() || ended.code != 0;
  // A check that hangs or crashes has usually met the fault that it looks for.
  const bool was_stopped =
      ended.timed_out || ended.failure.contains(" was killed ") || ended.failure.contains(" wrote more ");
  result.outcome = exited ? outcome_of_exit(ended.code) : was_stopped ? CheckOutcome::Failed : CheckOutcome::Error;
  if (exited && !lines.empty()) {
    result.message = lines.back().substr(0, kMaxCheckMessageBytes);
  } else if (result.outcome != CheckOutcome::Skipped) {
    result.message = ended.failure;
  }
  if (!command.name.starts_with(kHelperPrefix)) return result;
  result.lines = split_copy(ended.output, ", \t\r\n");
  if (result.lines.size() > kMaxFeatures) result.lines.resize(kMaxFeatures);
  return result;
}

}  // namespace

class Caretaker::JobChecks final : public Stage {
 public:
  explicit JobChecks(Caretaker& owner) : owner_(owner) {}

  std::string_view name() const override { return "checks"; }
  void configure(const wire::Welcome& welcome) override {
    owner_.settings_ = welcome.checks.value_or(std::make_shared<wire::NodeChecks>());
  }
  bool applies_to(const Job& /*job*/) const override { return !owner_.settings_->checks.empty(); }
  void prepare(const Job& job, const Done& done) override {
    const auto begin = [this, &job, done] { run_from(owner_.settings_, 0, job, true, done); };
    const auto sweep = sweeps_.find(job.record().owner.uid);
    sweep == sweeps_.end() ? begin() : sweep->second.waiting.push_back(begin);
  }
  void clean_up(const Job& job, const Done& done) override {
    owner_.leaving_.insert(job.attempt());
    run_from(owner_.settings_, 0, job, false, [this, attempt = job.attempt(), done](std::optional<StageFailure> none) {
      owner_.leaving_.erase(attempt);
      done(std::move(none));
    });
  }

 private:
  // A check that is told that a user has no job left may delete that user's files, so the next job waits for it.
  struct Sweep {
    std::size_t running = 0;
    std::vector<net::Callback> waiting;
  };

  void end_sweep(UserId user) {
    if (--sweeps_.at(user).running != 0) return;
    const auto ended = sweeps_.extract(user);
    for (const auto& begin : ended.mapped().waiting) begin();
  }

  static bool is_for(const Check& check, const wire::NodeChecks& settings, const Job& job, bool before) {
    const NodeShare* share = job.own_share();
    const auto gpus = share != nullptr ? count_gres(share->gres, kGpu) : 0;
    return (before ? check.when.before_job : check.when.after_job) && !(check.skips_cpu_jobs && gpus == 0) &&
           !(check.skips_partial_gpu_jobs && gpus != 0 && gpus < settings.gpus);
  }

  // In the file's order, so that one can clean up before the next one measures.
  void run_from(const std::shared_ptr<const wire::NodeChecks>& settings, std::size_t next, const Job& job, bool before,
                const Done& done) {
    while (next < settings->checks.size() && !is_for(settings->checks[next], *settings, job, before)) ++next;
    if (next == settings->checks.size()) return done({});
    const bool sweeps = !before && owner_.company_of(&job).of_user == 0;
    if (sweeps) ++sweeps_[job.record().owner.uid].running;
    const auto on_result = [this, settings, next, &job, before, sweeps, done](CheckResult result) {
      const Check& check = settings->checks[next];
      const bool stops_job = before && result.outcome == CheckOutcome::Failed && check.reaction == Reaction::Drain &&
                             std::ranges::count(owner_.distrusted_, check.name()) == 0;
      const auto why =
          format("check {} on {}: {}", check.name(), owner_.services_.options.name, printable(result.message));
      report(std::move(result));
      if (sweeps) end_sweep(job.record().owner.uid);
      if (stops_job) return done(StageFailure{.why = why, .then = StageFailure::Then::Requeue});
      run_from(settings, next + 1, job, before, done);
    };
    owner_.run(settings->checks[next].command, before ? "before" : "after", &job, false, on_result);
  }

  // A stream of jobs that all pass costs the controller nothing.
  void report(CheckResult result) {
    const bool is_news = std::exchange(last_outcomes_[result.name], result.outcome) != result.outcome;
    if (!is_news && result.outcome != CheckOutcome::Failed) return;
    result.beside_job = true;
    const auto subject = "check " + result.name;
    owner_.services_.care.send(subject, {std::move(result)});
  }

  Caretaker& owner_;
  std::map<std::string, CheckOutcome> last_outcomes_;
  std::map<UserId, Sweep> sweeps_;
};

std::unique_ptr<Stage> Caretaker::make_stage() { return std::make_unique<JobChecks>(*this); }

// A job that is being ended, or is in its Epilog, still has files and processes. Of jobs that end together, the last
// to reach its checks finds itself alone.
Caretaker::Company Caretaker::company_of(const Job* job) const {
  const bool is_leaving = job != nullptr && leaving_.contains(job->attempt());
  Company company;
  for (const auto& [attempt, other] : jobs_.all()) {
    if (other.get() == job || other->is_clear() || (is_leaving && leaving_.contains(attempt))) continue;
    ++company.jobs;
    if (job != nullptr && other->record().owner.uid == job->record().owner.uid) ++company.of_user;
  }
  return company;
}

void Caretaker::run(const CheckCommand& command, std::string_view occasion, const Job* job, bool holds,
                    const std::function<void(CheckResult)>& on_result) {
  const auto [other_jobs, user_jobs] = company_of(job);
  SiteProgram program{.command = {command.program}, .timeout = command.timeout, .kept_bytes = kKeptBytes};
  if (command.program.empty()) program.command = {"/bin/bash", "-c", command.script, command.name};
  program.command.insert(program.command.end(), command.arguments.begin(), command.arguments.end());
  if (job != nullptr) program.variables = script_variables(services_, *job);
  const auto& options = services_.options;
  set_variables(
      program.variables,
      {format("PATH={}:{}", folder_of(options.supervisor_path), kCheckPath), "SLURMD_NODENAME=" + options.name,
       "SLURM_CONF=" + services_.config_path, "SLUICE_SOCKET=" + options.socket_path, "SLUICE_CHECK=" + command.name,
       format("SLUICE_CHECK_WHEN={}", occasion), format("SLUICE_CHECK_HOLDS={}", holds ? 1 : 0),
       format("SLUICE_GPUS={}", settings_->gpus), format("SLUICE_OTHER_JOBS={}", other_jobs),
       format("SLUICE_USER_JOBS={}", user_jobs)});
  set_variables(program.variables, command.variables);
  services_.programs.run("", std::move(program),
                         [command, on_result](const ProgramResult& ended) { on_result(result_of(command, ended)); });
}

void Caretaker::start(Ordered order) {
  const auto [running, is_new] = running_.try_emplace(order.command.name);
  if (!is_new) {
    if (order.round != 0) running->second = std::move(order);
    return;
  }
  run(order.command, order.round != 0 ? "start" : "periodic", nullptr, order.holds,
      [this, round = order.round](CheckResult result) {
        auto again = std::move(running_.extract(result.name).mapped());
        result.round = round;
        // The controller asks again for whatever is lost.
        services_.controller.send(CareReport{0, std::make_shared<CareNews>(std::move(result))});
        if (again) start(std::move(*again));
      });
}

void Caretaker::reboot(const RebootNode& order, std::size_t next_helper) {
  const auto answer = [this, serial = order.serial](const std::string& failure, bool may_yet_reboot) {
    services_.care.send("reboot", {RebootAnswer{serial, failure, may_yet_reboot}});
  };
  if (next_helper < order.helpers.size()) {
    return run(order.helpers[next_helper], "reboot", nullptr, false, [=, this](const CheckResult& result) {
      if (result.outcome == CheckOutcome::Passed) return reboot(order, next_helper + 1);
      answer(format("the helper of {}: {}", result.name, result.message), false);
    });
  }
  if (!order.program) return answer("", false);
  services_.journal.put_bytes(kRebootKey, std::to_string(order.serial));
  // A full disk may be the very reason for the reboot.
  std::ignore = services_.journal.flush();
  log::info("rebooting with {}", order.program->program);
  run(*order.program, "reboot", nullptr, false, [answer](const CheckResult& result) {
    if (result.outcome != CheckOutcome::Passed)
      answer("RebootProgram: " + result.message, result.outcome != CheckOutcome::Error);
  });
  if (order.stops_daemon) stop_timer_ = services_.loop.after(kStopDelayMs, [this] { services_.loop.stop(); });
}

void Caretaker::obey(const CareInstruction& instruction) {
  std::visit(Overloaded{[&](const CareNoted& noted) { services_.care.committed(noted.serial); },
                        [&](const DistrustChecks& order) { distrusted_ = order.names; },
                        [&](const RunChecks& order) {
                          for (const auto& command : order.checks) {
                            start({command, order.round, std::ranges::count(order.holding, command.name) != 0});
                          }
                        },
                        [&](const RebootNode& order) {
                          const bool is_done = services_.journal.bytes(kRebootKey) == std::to_string(order.serial);
                          if (std::exchange(reboot_serial_, order.serial) != order.serial && !is_done) reboot(order, 0);
                        }},
             instruction.what);
}

std::string machine_identity() {
  constexpr std::size_t kLongest = 128;
  if (const auto given = environment_value("SLUICE_MACHINE")) return std::string(given->substr(0, kLongest));
  // Hosts that boot one image may share the second. Users see the result, and should learn neither.
  for (const char* path : {"/sys/class/dmi/id/product_uuid", "/etc/machine-id"}) {
    const auto text = read_file(path, kLongest).value_or("");
    if (trim(text).empty()) continue;
    std::uint64_t digest = 0xcbf29ce484222325;  // FNV-1a, which no release will change.
    for (const char byte : trim(text)) digest = (digest ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return format("{:012x}", digest >> 16);
  }
  return {};
}

}  // namespace sluice::node
