// Runs a batch script.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <tuple>

#include "base/text.h"
#include "model/file_pattern.h"
#include "supervisor/login_environment.h"
#include "supervisor/plugin_facts.h"
#include "supervisor/task_tools.h"
#include "supervisor/work.h"
#include "wire/codec.h"

namespace sluice::supervisor {
namespace {

constexpr std::string_view kNowhere = "/dev/null";
// So that a notice comes before what the script prints when it gets SIGTERM.
constexpr Milliseconds kNoticeWaitMs = 200;

std::vector<StreamFile> stream_files(const JobRecord& job, const NodeSettings& settings) {
  const OpenMode mode = job.spec->open_mode;
  const bool append =
      mode == OpenMode::Append || (mode == OpenMode::Default && (settings.append_output || job.attempt > 0));
  const int write_flags = O_WRONLY | O_CREAT | O_APPEND | (append ? 0 : O_TRUNC);
  std::vector<StreamFile> files{{input_path(job), O_RDONLY, {STDIN_FILENO}},
                                {output_path(job), write_flags, {STDOUT_FILENO}}};
  if (std::string error = error_path(job); error == files.back().path) {
    files.back().streams.push_back(STDERR_FILENO);
  } else {
    files.push_back({std::move(error), write_flags, {STDERR_FILENO}});
  }
  std::erase_if(files, [](const StreamFile& file) { return file.path == kNowhere; });
  return files;
}

void wait_briefly_for(pid_t child) {
  for (const Milliseconds deadline = now_ms() + kNoticeWaitMs; now_ms() < deadline; ::usleep(200)) {
    siginfo_t ended{};
    if (::waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0) return;
  }
}

class ScriptWork final : public Work {
 public:
  using Work::Work;

 private:
  Result<> begin() override {
    auto environment = wire::decode<Environment>(std::exchange(assignment().start.environment, {}));
    if (!environment) return fail(environment.error());
    environment_ = std::move(*environment);
    SLUICE_TRY(enclose({.submitted_priority = environment_.priority}));
    return environment_.load_login ? start_login() : start_script();
  }

  Result<> start_login() {
    login_output_.reset(::memfd_create("login", MFD_CLOEXEC));
    if (!login_output_) return fail_errno("cannot load the login environment");
    login_deadline_ = now_ms() + kLoginTimeout * 1000;
    SLUICE_TRY(family().start(login_plan(user(), login_output_.get()), [this](const Ended& ended) {
      const UniqueFd output = std::move(login_output_);
      if (is_ending()) {
        outcome().exit = ended.exit;
      } else if (const auto started = start_after_login(output.get()); !started) {
        give_up(ended.setup_failure.empty() ? describe(started.error()) : ended.setup_failure);
      }
    }));
    return {};
  }

  Result<> start_after_login(int output) {
    auto variables = read_login_variables(output);
    if (!variables) return fail(variables.error());
    std::swap(environment_.variables, *variables);
    set_variables(environment_.variables, std::move(*variables));
    return start_script();
  }

  Variables script_variables(const NodeShare& share) {
    const std::string& cluster = node().settings.cluster_name;
    Variables own = job_variables(job(), cluster);
    for (auto& variable : component_variables(assignment().launch.components, cluster)) {
      own.push_back(std::move(variable));
    }
    utsname host{};
    ::uname(&host);
    own.insert(own.end(), {"ENVIRONMENT=BATCH", "SLURM_PROCID=0", "SLURM_LOCALID=0", "SLURM_NODEID=0", "SLURM_GTIDS=0",
                           format("SLURM_PRIO_PROCESS={}", environment_.priority),
                           format("SLURM_CPUS_ON_NODE={}", share.cpus), format("HOSTNAME={}", +host.nodename)});
    set_variables(own, topology_variables(share));
    Variables devices = gres_variables(share.gres, share.gres, "JOB");
    enclosure().renumber_gpus(devices);
    set_variables(own, std::move(devices));
    for (const auto& variable : job().spec->spank_environment)
      own.push_back(format("{}{}", spank::kJobPrefix, variable));
    Variables variables = std::move(environment_.variables);
    drop_job_variables(variables);
    set_variables(variables, std::move(own));
    describe_node(variables);
    return variables;
  }

  Result<> start_script() {
    const Allocation& allocation = job().allocation;
    if (allocation.batch_share >= allocation.shares.size()) return fail("the job has no share of this node");
    const NodeShare& share = allocation.shares[allocation.batch_share];
    const std::string& path = assignment().start.script_path;
    ProcessPlan plan{.umask = environment_.umask,
                     .work_dir = job().spec->work_dir,
                     .files = stream_files(job(), node().settings),
                     .programs = {path},
                     .arguments = job().spec->arguments,
                     .shared_variables = std::make_shared<Variables>(script_variables(share))};
    gather_usage(*plan.shared_variables);
    SLUICE_TRY(attendant().call(job(), {kBatchStep, share.gres, share.cpu_ids, *plan.shared_variables}));
    plan.limits = propagated_limits(environment_.limits, node().settings, attendant().session_limits());
    plan.greeting = attendant().notices() + container_notice(job().spec->container);
    plan.arguments.insert(plan.arguments.begin(), path);
    share.cpu_ids.for_each([&](std::uint32_t id) {
      if (id < node().os_cpus.size()) plan.cpus.push_back(node().os_cpus[id]);
    });
    const auto command = plan.arguments;
    begin_plugins([&] { return facts_of_script(node(), job(), user(), command); }, *plan.shared_variables, false);
    prepare_epilog(plan);
    container_ = container_for({.bundle = job().spec->container, .work_dir = job().spec->work_dir, .is_script = true});
    if (container_) container_->wrap(plan);
    wrap_task(plan, {node().settings.task_prolog, "", node().settings.task_hook_timeout}, false);
    const auto on_end = [this](const Ended& ended) {
      script_ = 0;
      outcome().exit = ended.exit;
      if (!ended.setup_failure.empty()) give_up(ended.setup_failure);
      check_memory();
      if (container_) container_->clear(family());
      if (epilog_ && ended.setup_failure.empty() && !ended.never_began)
        std::ignore = family().start(std::move(*epilog_), nullptr, Family::Role::Companion);
      family().clear_leftovers();
    };
    const auto on_start = [this](pid_t pid) {
      script_ = pid;
      has_run_ = true;
      attendant().follow(0, pid);
    };
    SLUICE_TRY(start_task_process(0, command, std::move(plan), on_start, on_end));
    has_started_ = true;
    start_plugins();
    return {};
  }

  void prepare_epilog(const ProcessPlan& script) {
    const TaskHooks epilogs{node().settings.task_epilog, "", node().settings.task_hook_timeout};
    if (epilogs.empty()) return;
    epilog_ = ProcessPlan{.umask = script.umask,
                          .work_dir = script.work_dir,
                          .limits = script.limits,
                          .cpus = script.cpus,
                          .shared_variables = script.shared_variables};
    run_epilogs(*epilog_, epilogs);
  }

  bool advance(Poller& poller) override {
    if (login_output_ && !is_ending()) {
      poller.wake_at(login_deadline_);
      if (now_ms() >= login_deadline_) give_up(format("the login environment took over {} s to load", kLoginTimeout));
    }
    return true;
  }

  void take(const wire::PlaceOrder& order) override {
    if (const auto* signal = std::get_if<wire::SignalPlace>(&order); signal && script_ != 0) {
      if (signal->script_only) {
        ::kill(script_, signal->signal);
      } else {
        family().signal(signal->signal);
      }
    } else if (const auto* notice = std::get_if<wire::NoticeForPlace>(&order)) {
      announce(printable(notice->message));
    } else if (const auto* measure = std::get_if<wire::MeasurePlace>(&order)) {
      std::vector<wire::TaskUsage> tasks(script_ != 0 ? 1 : 0, {.node = node().name});
      family().measure(std::span(&script_, tasks.size()), tasks);
      attendant().add_readings(tasks);
      assignment().tell(wire::PlaceMeasured{measure->query, std::move(tasks)});
    }
  }

  void announce_end(std::string_view words) override { announce(format("*** JOB {} {} ***", job().id, words)); }

  // Only a process of the user may open the file. As a companion it is neither suspended nor cut short by SIGTERM.
  void write_error(std::string text) override {
    std::string path = error_path(job());
    if (!has_started_ || path == kNowhere) return;
    // A plugin may have failed before the script made it.
    const int flags = O_WRONLY | O_APPEND | O_NONBLOCK | (has_run_ ? 0 : O_CREAT);
    const auto writer = family().start({.umask = environment_.umask,
                                        .files = {{std::move(path), flags, {STDERR_FILENO}}},
                                        .greeting = std::move(text)},
                                       nullptr, Family::Role::Companion);
    if (writer) wait_briefly_for(*writer);
  }

  Environment environment_;
  std::optional<ProcessPlan> epilog_;
  UniqueFd login_output_;
  Milliseconds login_deadline_ = 0;
  pid_t script_ = 0;
  bool has_started_ = false;
  bool has_run_ = false;
  std::unique_ptr<Container> container_;
};

}  // namespace

std::unique_ptr<Work> script_work(Assignment assignment) { return std::make_unique<ScriptWork>(std::move(assignment)); }

}  // namespace sluice::supervisor
