#include "node/site_scripts.h"

#include <algorithm>
#include <deque>
#include <list>
#include <set>

#include "log/log.h"
#include "model/hook_environment.h"
#include "model/hooks.h"
#include "node/confinement.h"
#include "node/job.h"

namespace sluice::node {
namespace {

// What the two stages share.
class SiteScripts {
 public:
  explicit SiteScripts(Services& services) : services_(services) {}

  const HookSettings& settings() const { return *services_.hooks; }

  // As on a COMPLETING node of Slurm's, no job begins beside an Epilog, which may sweep up all of its user's processes.
  void run_prolog(const Job& job, const Stage::Done& done) {
    if (!epilogs_.empty()) return waiting_.push_back({&job, done, epilogs_});
    start_prolog(job, done);
  }

  void run_epilog(const Job& job, const Stage::Done& done) {
    if (settings().epilog.empty()) return done({});
    epilogs_.insert(job.attempt());
    run(job, true, [this, attempt = job.attempt(), done](const std::optional<StageFailure>& failure) {
      epilogs_.erase(attempt);
      done(failure);
      wake_waiting(attempt, failure.has_value());
    });
  }

 private:
  struct Waiting {
    const Job* job;
    Stage::Done done;
    std::set<AttemptId> epilogs;
  };
  struct Run {
    std::string name;
    SiteProgram program;
    net::ProgramRunner::OnEnd on_end;
  };

  void start_prolog(const Job& job, const Stage::Done& done) {
    settings().prolog.empty() ? done({}) : run(job, false, done);
  }

  void wake_waiting(AttemptId epilog, bool has_failed) {
    std::list<Waiting> woken;
    for (auto next = waiting_.begin(); next != waiting_.end();) {
      const auto one = next++;
      one->epilogs.erase(epilog);
      if (has_failed || one->epilogs.empty()) woken.splice(woken.end(), waiting_, one);
    }
    const StageFailure failure{.why = format("an earlier job's Epilog failed on {}", services_.options.name),
                               .then = StageFailure::Then::Requeue};
    for (const Waiting& one : woken) has_failed ? one.done(failure) : start_prolog(*one.job, one.done);
  }

  void run(const Job& job, bool is_epilog, const Stage::Done& done) {
    const std::string_view key = is_epilog ? "Epilog" : "Prolog";
    SiteProgram program{.variables = script_variables(services_, job),
                        .timeout = is_epilog ? settings().epilog_timeout() : settings().prolog_timeout(),
                        .patterns = is_epilog ? settings().epilog : settings().prolog};
    if (settings().run_in_job) program.cgroups = services_.confinement->extern_files(job);
    program.variables.push_back(format("SLURM_SCRIPT_CONTEXT={}_slurmd", to_lower(key)));
    const auto on_end = [this, key, id = job.record().id, done](const ProgramResult& result) {
      if (result.succeeded()) return done({});
      log::error("{} of job {}: {}", key, id, result.explanation());
      // Sites' tools match on Slurm's two words, so a plain failure has no more.
      done(StageFailure{.why = format("{} on {}: {}", key, services_.options.name, result.failure),
                        .drain_reason = format("{} error{}", key, result.code != 0 ? "" : ": " + result.failure),
                        .then = StageFailure::Then::RequeueHeld});
    };
    if (!settings().serial) return services_.programs.run(run_name(key, job.record()), std::move(program), on_end);
    in_turn_.push_back({run_name(key, job.record()), std::move(program), on_end});
    if (in_turn_.size() == 1) start_first_in_turn();
  }

  void start_first_in_turn() {
    Run& first = in_turn_.front();
    services_.programs.run(first.name, std::move(first.program), [this](const ProgramResult& result) {
      const auto on_end = std::move(in_turn_.front().on_end);
      in_turn_.pop_front();
      if (!in_turn_.empty()) start_first_in_turn();
      on_end(result);
    });
  }

  Services& services_;
  std::set<AttemptId> epilogs_;
  std::list<Waiting> waiting_;
  std::deque<Run> in_turn_;  // Under PrologFlags=Serial. The first is running.
};

class PrologStage final : public Stage {
 public:
  explicit PrologStage(std::shared_ptr<SiteScripts> scripts) : scripts_(std::move(scripts)) {}
  std::string_view name() const override { return "prolog"; }
  bool applies_to(const Job& /*job*/) const override {
    return !scripts_->settings().prolog.empty() || !scripts_->settings().epilog.empty();
  }
  void prepare(const Job& job, const Done& done) override { scripts_->run_prolog(job, done); }

 private:
  std::shared_ptr<SiteScripts> scripts_;
};

class EpilogStage final : public Stage {
 public:
  explicit EpilogStage(std::shared_ptr<SiteScripts> scripts) : scripts_(std::move(scripts)) {}
  std::string_view name() const override { return "epilog"; }
  bool applies_to(const Job& /*job*/) const override { return !scripts_->settings().epilog.empty(); }
  void clean_up(const Job& job, const Done& done) override { scripts_->run_epilog(job, done); }

 private:
  std::shared_ptr<SiteScripts> scripts_;
};

}  // namespace

void add_site_scripts(std::vector<std::unique_ptr<Stage>>& stages, Services& services) {
  const auto scripts = std::make_shared<SiteScripts>(services);
  stages.push_back(std::make_unique<PrologStage>(scripts));
  stages.push_back(std::make_unique<EpilogStage>(scripts));
}

Variables script_variables(const Services& services, const Job& job) {
  Variables variables = job.launch().hook_variables;
  if (variables.empty()) variables = hook_variables(job.record(), services.settings.cluster_name);
  variables.insert(variables.end(), {"SLURMD_NODENAME=" + services.options.name, "SLURM_CONF=" + services.config_path,
                                     "SLUICE_SOCKET=" + services.options.socket_path});
  if (const NodeShare* share = job.own_share())
    set_variables(variables, gres_variables(share->gres, share->gres, "JOB"));
  if (job.is_over()) set_variables(variables, exit_variables(job.exit(), job.derived_exit()));
  return variables;
}

}  // namespace sluice::node
