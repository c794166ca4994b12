// Runs a step's tasks on this node.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <set>
#include <tuple>

#include "base/overloaded.h"
#include "base/text.h"
#include "mpi/node_server.h"
#include "mpi/types.h"
#include "steps/mpi_layout.h"
#include "supervisor/plugin_facts.h"
#include "supervisor/task_streams.h"
#include "supervisor/task_tools.h"
#include "supervisor/work.h"
#include "wire/codec.h"

namespace sluice::supervisor {
namespace {

constexpr int kAppendFlags = O_WRONLY | O_CREAT | O_APPEND;

// Output and error go through one descriptor if they have one path.
std::vector<StreamFile> output_files(const steps::TaskSetup& setup) {
  std::vector<StreamFile> files;
  if (setup.output.route == wire::Route::File) files.push_back({setup.output.path, kAppendFlags, {STDOUT_FILENO}});
  if (setup.error.route != wire::Route::File) return files;
  if (files.empty() || files.back().path != setup.error.path) files.push_back({setup.error.path, kAppendFlags, {}});
  files.back().streams.push_back(STDERR_FILENO);
  return files;
}

class StepWork final : public Work {
 public:
  using Work::Work;

 private:
  const wire::StepSpec& spec() const { return launch_.spec; }
  const wire::PartSpec& part() const { return spec().parts[launch_.layout.places[place_].part]; }

  Result<> begin() override {
    auto launch = wire::decode<wire::StepLaunch>(std::exchange(assignment().start.step, {}));
    if (!launch) return fail(launch.error());
    launch_ = std::move(*launch);
    place_ = assignment().start.key.place;
    const auto& places = launch_.layout.places;
    if (place_ >= places.size() || places[place_].part >= spec().parts.size())
      return fail("the step has no such place");
    const steps::CpuMap cpus{node().cores_per_socket, node().threads_per_core, node().os_cpus, node().numa_nodes};
    auto setups = steps::plan_tasks(launch_, place_, job(), node().settings, cpus);
    if (!setups) return fail(setups.error());
    setups_ = std::move(*setups);
    pids_.resize(setups_.size());
    SLUICE_TRY(enclose(bounds()));
    for (auto& setup : setups_) enclosure().renumber_gpus(setup.variables);
    Variables variables = std::move(launch_.spec.parts[places[place_].part].variables);
    describe_node(variables);
    gather_usage(variables);
    variables_ = std::make_shared<const Variables>(std::move(variables));
    open_streams();
    SLUICE_TRY(call_attendant());
    SLUICE_TRY(offer_mpi());
    return prepare_files();
  }

  Bounds bounds() const {
    Bounds asked{launch_.layout.id, &launch_.layout.places[place_], spec().kind == wire::StepKind::Tasks,
                 spec().srun_priority};
    if (spec().kill_on_out_of_memory || spec().outlast_out_of_memory)
      asked.oom_kills_step = spec().kill_on_out_of_memory;
    return asked;
  }

  // The interactive step takes its job's container, and no other step does.
  void contain(std::uint32_t task, ProcessPlan& plan) {
    const bool inherits = spec().kind == wire::StepKind::Interactive && part().container.empty();
    auto container = container_for({.bundle = inherits ? job().spec->container : part().container,
                                    .rank = setups_[task].rank,
                                    .work_dir = part().work_dir,
                                    .terminal = setups_[task].terminal});
    if (!container) return;
    container->wrap(plan);
    containers_[task] = std::move(container);
  }

  void open_streams() {
    streams_.emplace(launch_.layout, setups_,
                     steps::PlaceStreams::Effects{.report =
                                                      [this](steps::Follower to, std::string report) {
                                                        assignment().tell(wire::StreamReport{to, std::move(report)});
                                                      },
                                                  .resize = [this](wire::TerminalSize size) { pipes_->resize(size); },
                                                  .mpi =
                                                      [this](std::string_view bytes) {
                                                        if (mpi_) mpi_->receive_from_hub(bytes);
                                                      }});
    pipes_.emplace(*streams_, setups_.size());
  }

  Result<> call_attendant() {
    if (spec().kind == wire::StepKind::Helper) return {};
    const wire::StepPlace& place = launch_.layout.places[place_];
    SLUICE_TRY(attendant().call(job(), {launch_.layout.id, place.gres, place.cpu_ids, *variables_, &part()}));
    if (!setups_.empty()) setups_.front().report += attendant().notices() + container_notice(part().container);
    return {};
  }

  Result<> offer_mpi() {
    if (spec().kind != wire::StepKind::Tasks ||
        (!spec().mpi.empty() && !mpi::offers_servers(spec().mpi).value_or(false))) {
      return {};
    }
    auto server = mpi::NodeServer::create(
        {.layout = steps::mpi_layout(launch_.layout),
         .node = place_,
         .user = user().uid,
         .environment = *variables_,
         .send_to_hub = [this](std::string bytes) { streams_->send_mpi(std::move(bytes)); },
         .become_user =
             [this] {
               const Fence& fence = enclosure().fence();
               return fence.join_groups() == 0 && fence.join_namespaces() == 0 && become_user(user()) == 0;
             }});
    if (!server) return fail(server.error());
    mpi_ = std::move(*server);
    return {};
  }

  // Tasks may share a file, so one process empties them all before any task starts.
  Result<> prepare_files() {
    if (spec().append || (node().settings.append_output && !spec().truncate)) return start_tasks();
    std::set<std::string> paths;
    for (const auto& setup : setups_) {
      for (auto& file : output_files(setup)) paths.insert(std::move(file.path));
    }
    if (paths.empty()) return start_tasks();
    ProcessPlan plan{.umask = spec().umask, .work_dir = part().work_dir};
    for (const auto& path : paths) plan.files.push_back({path, kAppendFlags | O_TRUNC, {}});
    ++running_;
    const auto started = family().start(std::move(plan), [this](const Ended& ended) {
      --running_;
      if (!ended.setup_failure.empty()) return give_up(ended.setup_failure);
      if (is_ending()) return;
      if (const auto all = start_tasks(); !all) give_up(describe(all.error()));
    });
    if (started) return {};
    --running_;
    return fail(started.error());
  }

  Result<> start_tasks() {
    limits_ = propagated_limits(spec().limits, node().settings, attendant().session_limits());
    if (spec().kind != wire::StepKind::Helper) {
      begin_plugins([this] { return facts_of_step(node(), job(), user(), launch_, place_); }, *variables_,
                    spec().kind == wire::StepKind::Tasks);
    }
    for (std::uint32_t task = 0; task < setups_.size(); ++task) SLUICE_TRY(start_task(task));
    start_plugins();
    return {};
  }

  // The task's folder, variables and binding.
  ProcessPlan plan_beside(std::uint32_t task, std::vector<std::string> arguments) const {
    const steps::TaskSetup& setup = setups_[task];
    return {.umask = spec().umask,
            .work_dir = part().work_dir,
            .limits = limits_,
            .cpus = setup.os_cpus,
            .memory_nodes = setup.memory.nodes,
            .memory_preferred = setup.memory.preferred,
            .programs = spec().kind == wire::StepKind::Helper ? std::vector{node().command_path}
                                                              : program_candidates(arguments.front(), *variables_),
            .arguments = std::move(arguments),
            .shared_variables = variables_,
            .variables = setup.variables};
  }

  Result<> start_task(std::uint32_t task) {
    const steps::TaskSetup& setup = setups_[task];
    if (setup.arguments.empty()) return fail(format("task {} has no command", setup.rank));
    ProcessPlan plan = plan_beside(task, setup.arguments);
    plan.terminal = setup.terminal;
    plan.greeting = setup.report;
    contain(task, plan);
    wrap_task(plan, hooks(node().settings.task_prolog, part().task_prolog), spec().wait_for_children);

    auto ends = pipes_->open(task, setup, spec(), user().uid);
    if (!ends) return fail(ends.error());
    std::ranges::transform(*ends, plan.streams.begin(), &UniqueFd::get);
    if (setup.input.route == wire::Route::File) plan.files.push_back({setup.input.path, O_RDONLY, {STDIN_FILENO}});
    std::vector<UniqueFd> kept;
    for (StreamFile& file : output_files(setup)) {
      if (!spec().label) {
        plan.files.push_back(std::move(file));
        continue;
      }
      auto end = start_labeller(file.path, setup.rank);
      if (!end) return fail(end.error());
      for (const int stream : file.streams) plan.streams[stream] = end->get();
      kept.push_back(std::move(*end));
    }
    if (mpi_) {
      auto contact = mpi_->prepare_task(setup.rank);
      if (!contact) return fail(contact.error());
      set_variables(plan.variables, std::move(contact->environment));
      plan.kept_descriptor = kept.emplace_back(std::move(contact->descriptor)).get();
    }

    const auto on_start = [this, task](pid_t pid) {
      pids_[task] = pid;
      attendant().follow(setups_[task].rank, pid);
      streams_->task_started(task, pid);
    };
    SLUICE_TRY(start_task_process(setup.rank, setup.arguments, std::move(plan), on_start,
                                  [this, task](const Ended& ended) { end_task(task, ended); }));
    ++running_;
    return {};
  }

  // The end to write to.
  Result<UniqueFd> start_labeller(const std::string& path, std::uint32_t rank) {
    auto pipe = make_pipe(user().uid);
    if (!pipe) return fail(pipe.error());
    ProcessPlan plan{.streams = {pipe->read.get(), -1, -1},
                     .umask = spec().umask,
                     .work_dir = part().work_dir,
                     .files = {{path, kAppendFlags, {STDOUT_FILENO}}}};
    run_labeller(plan, rank, launch_.layout.tasks);
    const auto on_end = [this](const Ended& ended) {
      if (!ended.setup_failure.empty()) give_up(ended.setup_failure);
    };
    SLUICE_TRY(family().start(std::move(plan), on_end, Family::Role::Companion));
    return std::move(pipe->write);
  }

  void end_task(std::uint32_t task, const Ended& ended) {
    --running_;
    pids_[task] = 0;
    if (ended.never_began) return void(outcome().exit = ended.exit);
    attendant().follow(setups_[task].rank, 0);
    if (launch_.layout.tasks > 1)
      add_spreads(outcome().spreads, spreads_of_task(ended.usage, node().name, setups_[task].rank));
    if (!ended.setup_failure.empty()) give_up(ended.setup_failure);
    if (shell_status(ended.exit) > shell_status(outcome().exit)) outcome().exit = ended.exit;
    // In a step that is being ended, one task's going must not cut short the others' time to save their work.
    if (mpi_ && !is_ending()) mpi_->task_ended(setups_[task].rank);
    pipes_->drain(task);
    const bool lost_some = (ended.exit != ExitStatus{} || running_ == 0) && check_memory();
    const bool was_killed = ended.exit.signal == SIGKILL && !outcome().out_of_memory.empty() && !outcome().ended_by;
    streams_->task_ended(
        task, {.exit = ended.exit, .core_dumped = ended.core_dumped, .out_of_memory = lost_some || was_killed});
    if (const auto container = containers_.find(task); container != containers_.end())
      container->second->clear(family());
    const TaskHooks epilogs = hooks(node().settings.task_epilog, part().task_epilog);
    if (epilogs.empty() || !ended.setup_failure.empty()) return;
    ProcessPlan plan = plan_beside(task, setups_[task].arguments);
    run_epilogs(plan, epilogs);
    std::ignore = family().start(std::move(plan), nullptr, Family::Role::Companion);
  }

  TaskHooks hooks(const std::string& of_site, const std::string& of_user) const {
    return {spec().kind == wire::StepKind::Helper ? "" : of_site, of_user, node().settings.task_hook_timeout};
  }

  bool advance(Poller& poller) override {
    if (!streams_) return true;
    if (running_ == 0 && !std::exchange(tasks_over_, true)) {
      mpi_.reset();
      family().spare(0);
      family().reap();
      family().clear_leftovers();
    }
    if (mpi_) {
      family().spare(mpi_->server_process());
      poller.watch(mpi_->descriptor(), POLLIN, [this] {
        mpi_->serve();
        family().spare(mpi_->server_process());
      });
    }
    const bool processes_over = tasks_over_ && family().empty();
    if (processes_over && !output_over_ && pipes_->drain_to_end()) {
      output_over_ = true;
      streams_->finish();
    }
    pipes_->tend(poller);
    streams_->flush();
    return processes_over && ((output_over_ && streams_->delivered()) || has_waited_enough(poller));
  }

  // A step that is being killed does not wait for a stalled reader for ever.
  bool has_waited_enough(Poller& poller) {
    if (!is_ending()) return false;
    if (!delivery_deadline_) delivery_deadline_ = now_ms() + std::max<Seconds>(node().settings.kill_wait, 1) * 1000;
    poller.wake_at(*delivery_deadline_);
    return now_ms() >= *delivery_deadline_;
  }

  void take(const wire::PlaceOrder& order) override {
    if (!streams_) return;
    std::visit(Overloaded{[&](const wire::StreamOrder& stream) { streams_->receive(stream.follower, stream.order); },
                          [&](const wire::FollowerLeft& left) { streams_->forget(left.follower); },
                          [&](const wire::SignalPlace& signal) { family().signal(signal.signal); },
                          [&](const wire::MeasurePlace& query) { measure(query.query); }, [](const auto&) {}},
               order);
  }

  void measure(std::uint64_t query) {
    std::vector<pid_t> roots;
    std::vector<wire::TaskUsage> tasks;
    for (std::uint32_t task = 0; task < pids_.size(); ++task) {
      if (pids_[task] == 0) continue;
      roots.push_back(pids_[task]);
      tasks.push_back({.node = node().name, .rank = setups_[task].rank});
    }
    family().measure(roots, tasks);
    attendant().add_readings(tasks);
    assignment().tell(wire::PlaceMeasured{query, std::move(tasks)});
  }

  void announce_end(std::string_view words) override {
    if (place_ != 0 || running_ == 0 || spec().kind != wire::StepKind::Tasks) return;
    announce(format("*** STEP {}.{} {} ***", job().id, launch_.layout.id, words));
  }

  void write_error(std::string text) override {
    if (streams_) streams_->add_output(0, wire::Stream::Error, text);
  }

  wire::StepLaunch launch_;
  std::uint32_t place_ = 0;
  std::vector<steps::TaskSetup> setups_;
  std::shared_ptr<const Variables> variables_;
  std::vector<Limit> limits_;
  std::optional<steps::PlaceStreams> streams_;
  std::optional<TaskStreams> pipes_;
  std::unique_ptr<mpi::NodeServer> mpi_;
  std::map<std::uint32_t, std::unique_ptr<Container>> containers_;  // By task.
  std::vector<pid_t> pids_;                                         // By task; 0 unless it runs.
  std::uint32_t running_ = 0;                                       // Tasks, or the process that prepares their files.
  bool tasks_over_ = false;
  bool output_over_ = false;
  std::optional<Milliseconds> delivery_deadline_;
};

}  // namespace

std::unique_ptr<Work> step_work(Assignment assignment) { return std::make_unique<StepWork>(std::move(assignment)); }

}  // namespace sluice::supervisor
