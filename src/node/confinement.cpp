#include "node/confinement.h"

#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "base/byte_lock.h"
#include "base/text.h"
#include "confine/cgroup.h"
#include "confine/namespaces.h"
#include "log/log.h"
#include "node/job.h"

namespace sluice::node {
namespace {

constexpr std::int64_t kKillRoundMs = 50;
constexpr Seconds kUnkillableProgramTimeout = 300;
// For the processes that finish a step's output, and for a supervisor that is only slow.
constexpr Seconds kSupervisorMargin = 30;

std::optional<StageFailure> failure_of(std::string_view what, const Result<>& result) {
  if (result) return std::nullopt;
  const std::string why = format("{}: {}", what, describe(result.error()));
  return StageFailure{.why = why, .drain_reason = why, .then = StageFailure::Then::Requeue};
}

void set_limits(CgroupSettings& cgroups, bool wanted) {
  cgroups.cores = cgroups.memory = cgroups.swap = cgroups.devices = wanted;
}

}  // namespace

class Confinement::GroupStage final : public Stage {
 public:
  explicit GroupStage(Confinement& owner) : owner_(owner) {}
  std::string_view name() const override { return "cgroups"; }
  bool applies_to(const Job& /*job*/) const override { return owner_.rules_.cgroups.demand != CgroupDemand::None; }

  void prepare(const Job& job, const Done& done) override {
    done(failure_of("cannot make the job's cgroups", owner_.make_groups(job)));
  }
  // While no daemon ran, groups with no process were cleared away.
  void recover(const Job& job) override {
    owner_.with_guests_.insert(job.attempt());
    if (owner_.rules_.roots.tracking.empty()) return;
    if (const auto made = owner_.make_groups(job); !made)
      log::error("job {}: {}", job.record().id, describe(made.error()));
  }
  void equip(const Job& job, wire::StartWork& work) override {
    if (owner_.groups_.has(job.record())) work.enclosure.group = group_name(job.record());
  }
  void clean_up(const Job& job, const Done& done) override {
    owner_.kill_all(job.launch().job, [this, &job, done](bool is_empty) {
      owner_.groups_.release(job.record(), is_empty);
      owner_.with_guests_.erase(job.attempt());
      done({});
    });
  }

 private:
  Confinement& owner_;
};

class Confinement::NamespaceStage final : public Stage {
 public:
  explicit NamespaceStage(Confinement& owner) : owner_(owner) {}
  std::string_view name() const override { return "namespace"; }
  bool applies_to(const Job& /*job*/) const override { return !owner_.rules_.namespaces.base_path.empty(); }

  void prepare(const Job& job, const Done& done) override {
    owner_.namespaces_.make(
        job.record(), [done](const Result<>& made) { done(failure_of("cannot make the job's namespaces", made)); });
  }
  void equip(const Job& job, wire::StartWork& work) override {
    work.enclosure.namespace_lock = owner_.namespaces_.lock_of(job.record());
  }
  // The first process of a PID namespace cannot end before all others, so nobody waits for that.
  void clean_up(const Job& job, const Done& done) override {
    if (owner_.given_up_.contains(job.attempt())) return done({});
    owner_.namespaces_.clear(job.record(), [done](const Result<>& cleared) {
      done(failure_of("cannot clear the job's namespaces", cleared));
    });
  }

 private:
  Confinement& owner_;
};

class Confinement::LeftoverStage final : public Stage {
 public:
  explicit LeftoverStage(Confinement& owner) : owner_(owner) {}
  std::string_view name() const override { return "leftovers"; }
  bool applies_to(const Job& job) const override { return owner_.with_guests_.contains(job.attempt()); }
  void clean_up(const Job& job, const Done& done) override {
    owner_.kill_all(job.launch().job, [done](bool) { done({}); });
  }

 private:
  Confinement& owner_;
};

JobPtr noted_job(const Journal& journal, AttemptId attempt) {
  const auto noted = journal.get<wire::ToNode>({attempt, NoteKind::Job});
  const auto* launch = noted ? std::get_if<wire::Launch>(&*noted) : nullptr;
  return launch != nullptr ? launch->job : nullptr;
}

Confinement::Confinement(Services& services)
    : services_(services), groups_(services.loop, rules_), namespaces_(services, rules_) {
  rules_.cgroups.demand = CgroupDemand::None;
  services_.places.set_on_unkillable([this](AttemptId attempt, StepId step) {
    if (const JobPtr job = noted_job(services_.journal, attempt)) give_up_on(*job, step);
  });
}

// A spawner clears the roots away once its jobs have ended, unless the last one has died.
Confinement::~Confinement() {
  if (rules_.roots.tracking.empty() || spawner_generation_ == services_.spawner.generation()) return;
  claim_ = {};
  confine::clear_roots(rules_.spool_folder, false);
}

void Confinement::add_first_stages(std::vector<std::unique_ptr<Stage>>& stages) {
  stages.push_back(std::make_unique<GroupStage>(*this));
  stages.push_back(std::make_unique<NamespaceStage>(*this));
}

void Confinement::add_last_stage(std::vector<std::unique_ptr<Stage>>& stages) {
  stages.push_back(std::make_unique<LeftoverStage>(*this));
}

void Confinement::configure(const wire::Welcome& welcome, const Hardware& found, wire::NodeContext& context) {
  if (services_.options.is_login) return;
  rules_ = wire::decode<NodeConfinement>(welcome.confinement).value_or(NodeConfinement{});
  rules_.memory = welcome.node.memory != 0 ? welcome.node.memory : found.memory;
  rules_.spool_folder = services_.options.spool_folder;
  rules_.roots = claim_.recall(rules_.spool_folder);
  os_cpus_ = context.os_cpus;
  choose_limits(welcome, found);
  lack_.clear();
  CgroupSettings& cgroups = rules_.cgroups;
  if (const auto made = cgroups.demand == CgroupDemand::None ? Result<>() : make_usable_roots(); made) {
    if (rules_.roots.version == CgroupVersion::Two) keep_daemon_apart(welcome.node);
  } else if (cgroups.demand == CgroupDemand::Required) {
    lack_ = describe(made.error());
    log::error("this node cannot confine jobs: {}", lack_);
  } else {
    log::warning("jobs get no cgroups: {}", describe(made.error()));
    cgroups.demand = CgroupDemand::None;
    set_limits(cgroups, false);
  }
  services_.places.set_patience(2 * welcome.settings.kill_wait + rules_.tasks.unkillable_timeout + kSupervisorMargin);
  context.confinement = wire::encode(rules_);
}

void Confinement::choose_limits(const wire::Welcome& welcome, const Hardware& found) {
  CgroupSettings& cgroups = rules_.cgroups;
  const bool is_root = ::geteuid() == 0;
  if (cgroups.demand == CgroupDemand::SafeDefault) {
    const bool matches =
        !os_cpus_.empty() && welcome.node.memory <= found.memory && !welcome.settings.trust_configured_hardware;
    set_limits(cgroups, is_root && matches);
    if (!cgroups.cores) cgroups.demand = CgroupDemand::None;
  }
  if (cgroups.demand == CgroupDemand::None && services_.hooks->contain) cgroups.demand = CgroupDemand::Tracking;
  if (cgroups.demand == CgroupDemand::Tracking && !is_root) cgroups.demand = CgroupDemand::None;
  if (cgroups.version == CgroupVersion::None) cgroups.demand = CgroupDemand::None;
  // Only a cgroup can find the orphans of a PID namespace.
  if (!rules_.namespaces.base_path.empty() && rules_.namespaces.own_pids) cgroups.demand = CgroupDemand::Required;
  cgroups.devices = cgroups.devices && !rules_.device_files.empty();
  if (cgroups.cores && os_cpus_.empty()) {
    log::warning("cores are not constrained, since this node's definition does not match its hardware");
    cgroups.cores = false;
  }
}

Result<> Confinement::make_roots() {
  SLUICE_TRY(services_.spawner.start());
  auto roots = claim_.make({rules_.cgroups, services_.options.name, rules_.spool_folder, services_.spawner.pid()});
  if (!roots) return fail(roots.error());
  rules_.roots = std::move(*roots);
  spawner_generation_ = services_.spawner.generation();
  return {};
}

// By default a node enforces as much as its host allows.
Result<> Confinement::make_usable_roots() {
  const auto make_and_try = [this]() -> Result<> {
    SLUICE_TRY(make_roots());
    for (const auto& plan : confine::plan_groups(rules_, os_cpus_, {IndexSet::of(0)})) {
      const std::string group = resolve_path(plan.root, "trial");
      SLUICE_TRY(confine::make_group(group));
      const auto applied = confine::apply_plan(plan, group);
      confine::remove_tree(group);
      SLUICE_TRY(applied);
    }
    return {};
  };
  CgroupSettings& cgroups = rules_.cgroups;
  auto made = make_and_try();
  for (const auto& [limit, name] : {std::pair{&cgroups.devices, "devices"}, {&cgroups.cores, "cores"}}) {
    if (made || cgroups.demand != CgroupDemand::SafeDefault || !std::exchange(*limit, false)) continue;
    const Error cause = made.error();
    if (made = make_and_try(); made) log::warning("{} are not constrained: {}", name, describe(cause));
  }
  return made;
}

void Confinement::keep_daemon_apart(const NodeConfig& node) const {
  const auto cpus = rules_.cgroups.cores ? confine::cpu_list(os_cpus_, node.specialized_cpus) : "";
  const auto settled =
      confine::settle_daemon(rules_.cgroups, cpus, rules_.cgroups.memory ? node.specialized_memory : 0);
  if (!settled) log::warning("the daemon itself has no limits: {}", describe(settled.error()));
}

void Confinement::report_lack() {
  if (!lack_.empty()) services_.care.hold("cgroups", "cgroups", format("cannot confine jobs: {}", lack_));
}

void Confinement::tidy() {
  groups_.tidy();
  namespaces_.tidy();
  std::erase_if(given_up_,
                [&](AttemptId attempt) { return services_.journal.bytes({attempt, NoteKind::Job}).empty(); });
}

Result<> Confinement::make_groups(const Job& job) {
  if (!lack_.empty()) return fail(lack_);
  // systemd's scope goes with its last process.
  if (rules_.cgroups.demand != CgroupDemand::None && spawner_generation_ != services_.spawner.generation())
    SLUICE_TRY(make_roots());
  const NodeShare* share = job.own_share();
  if (share == nullptr) return fail("the job has no share of this node");
  return groups_.make(job.record(),
                      confine::plan_groups(rules_, os_cpus_, {share->cpu_ids, share->memory, share->gres}));
}

std::vector<std::string> Confinement::extern_files(const Job& job) {
  if (!groups_.has(job.record())) return {};
  with_guests_.insert(job.attempt());
  auto files = groups_.extern_groups(job.record()).value_or(std::vector<std::string>());
  for (std::string& file : files) file += "/cgroup.procs";
  return files;
}

Result<std::vector<std::string>> Confinement::adopt(const Job& job, pid_t pid) {
  if (job.is_over()) return fail("the job is over");
  if (!groups_.has(job.record())) {
    if (rules_.cgroups.demand == CgroupDemand::None) return fail("jobs on this node have no cgroups");
    SLUICE_TRY(make_groups(job));
  }
  std::vector<std::string> namespaces;
  const std::string lock = namespaces_.lock_of(job.record());
  if (byte_owner(lock, confine::kReadyByte) != 0) {
    const pid_t holder = byte_owner(lock, confine::kHolderByte);
    if (rules_.namespaces.own_pids) namespaces.push_back(confine::namespace_path(holder, "pid"));
    namespaces.push_back(confine::namespace_path(holder, "mnt"));
  } else if (!rules_.namespaces.base_path.empty()) {
    return fail("the job has no namespaces on this node yet");
  }
  const auto groups = groups_.extern_groups(job.record());
  if (!groups) return fail(groups.error());
  with_guests_.insert(job.attempt());
  for (const std::string& group : *groups) SLUICE_TRY(confine::move_process(group, pid));
  return namespaces;
}

void Confinement::kill_all(const JobPtr& job, std::function<void(bool)> on_end, Milliseconds since) {
  const AttemptId attempt = attempt_of(*job);
  const bool is_empty = !groups_.kill(*job);
  const bool is_known = given_up_.contains(attempt);
  if (is_empty || is_known || now_ms() - since >= std::max<Seconds>(rules_.tasks.unkillable_timeout, 1) * 1000) {
    if (!is_empty && !is_known) give_up_on(*job, kExternStep);
    kill_rounds_.erase(attempt);
    return on_end(is_empty);
  }
  kill_rounds_[attempt] = services_.loop.after(
      kKillRoundMs, [this, job, on_end = std::move(on_end), since] { kill_all(JobPtr(job), on_end, since); });
}

void Confinement::give_up_on(const JobRecord& job, StepId step) {
  given_up_.insert(attempt_of(job));
  log::error("step {}.{} has processes that cannot be killed", job.id, step_name(step));
  services_.care.hold("unkillable", "unkillable",
                      format("Kill task failed (JobId={} StepId={})", job.id, step_name(step)));
  if (rules_.tasks.unkillable_program.empty()) return;
  services_.programs.run({},
                         {.command = {rules_.tasks.unkillable_program},
                          .variables = {"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "SLURM_CONF=" + services_.config_path,
                                        "SLURMD_NODENAME=" + services_.options.name, format("SLURM_JOB_ID={}", job.id),
                                        format("SLURM_JOBID={}", job.id), format("SLURM_STEP_ID={}", step),
                                        format("SLURM_STEPID={}", step)},
                          .timeout = kUnkillableProgramTimeout},
                         [](const ProgramResult& result) {
                           if (!result.succeeded()) log::error("UnkillableStepProgram: {}", result.explanation());
                         });
}

}  // namespace sluice::node
