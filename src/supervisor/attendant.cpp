#include "supervisor/attendant.h"

#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.h"
#include "model/frequency.h"
#include "model/gather_interval.h"
#include "model/sluid.h"
#include "wire/codec.h"

namespace sluice::supervisor {
namespace {

// A driver that is not kept loaded takes seconds to open each GPU.
constexpr Seconds kPatience = 30;
constexpr Milliseconds kAnswerMs = 500;

std::string first_set(const std::string& one, const std::string& other) { return one.empty() ? other : one; }

void choose_gpus(wire::Attend& work, std::span<const Gres> held) {
  for (const auto& gres : held) {
    if (gres.files.empty() || (gres.name != kGpu && !is_gpu_share(gres.name))) continue;
    if (std::ranges::count(work.gpus, gres.files.front()) == 0) work.gpus.push_back(gres.files.front());
    if (gres.name == kGpu && !gres.instance.starts_with("MIG-")) work.own_gpus.push_back(gres.files.front());
  }
}

// A step's options, else its job's, else the site's.
Result<wire::Attend> plan_work(const wire::NodeContext& node, const JobRecord& job, const Charge& charge) {
  static const wire::PartSpec no_options;
  const auto& [site, spool_folder, variables, has_gpus] = **node.attendance;
  const wire::PartSpec& part = charge.part != nullptr ? *charge.part : no_options;
  wire::Attend work;
  if (charge.part != nullptr || site.script_cpu_frequency) {
    work.cpu_frequency = first_set(part.cpu_frequency, job.spec->cpu_frequency);
    const auto asked = settle_cpu_frequency(work.cpu_frequency, site);
    if (!asked) return fail(asked.error());
    charge.cpu_ids.for_each([&](std::uint32_t id) {
      if (!asked->governor.empty() && id < node.os_cpus.size()) work.cpus.push_back(node.os_cpus[id]);
    });
  }
  if (has_gpus) choose_gpus(work, charge.gres);
  work.gpu_frequency = first_set(part.gpu_frequency, first_set(job.spec->gpu_frequency, site.gpu_frequency));
  const auto profile = first_set(part.profile, first_set(job.spec->profile, site.influx.default_profile));
  work.profiles_tasks = site.profiles && has_profile(profile, "task");
  work.measures_gpus = !work.gpus.empty() && (site.tracks_gpu_use || work.profiles_tasks) && !site.forbids_gpu_use;
  const bool profiles_energy = site.profiles && site.energy != EnergySource::None && has_profile(profile, "energy");
  if (!work.measures_gpus && !work.profiles_tasks && !profiles_energy) return work;

  const auto asked = std::ranges::find(charge.variables, "SLURM_ACCTG_FREQ", variable_name);
  const auto intervals = asked == charge.variables.end() ? "" : split_once(*asked, '=').after.value_or("");
  work.task_interval = parse_gather_interval(intervals, node.settings.gather_interval).value_or(0);
  if (profiles_energy)
    work.energy_interval = parse_gather_interval(intervals, site.energy_interval, "energy").value_or(0);
  return work;
}

bool is_needed(const wire::Attend& work, const DeviceSettings& site) {
  const bool has_meter = site.energy == EnergySource::Rapl || (site.energy == EnergySource::Gpu && !work.gpus.empty());
  return site.use_pam || has_meter || work.measures_gpus || work.profiles_tasks || !work.cpus.empty() ||
         (!work.gpu_frequency.empty() && !work.own_gpus.empty());
}

}  // namespace

Result<> Attendant::call(const JobRecord& job, const Charge& charge) {
  if (!node_.attendance) return {};
  auto work = plan_work(node_, job, charge);
  SLUICE_TRY(work);
  if (!work->cpu_frequency.empty() && node_.os_cpus.empty()) {
    notices_ = "slurmstepd: error: --cpu-freq is ignored, since this node binds no task to its CPUs\n";
  }
  const wire::Attendance& attendance = **node_.attendance;
  if (!is_needed(*work, attendance.site)) return {};
  name_ = format("{}.{}", job.id, step_name(charge.step));
  work->site = attendance.site;
  work->spool_folder = attendance.spool_folder;
  work->cluster = node_.settings.cluster_name;
  work->node = node_.name;
  work->job = job.id;
  work->sluid = sluid_of(job);
  work->step = charge.step;
  work->owner = job.owner;
  sending_time_ = attendance.site.profiles ? 2 * attendance.site.influx.timeout : 0;
  if (const auto started = start(*work); !started) {
    abandon(describe(started.error()));
  } else if (!receive(kPatience * 1000)) {
    abandon(format("{} did not get ready", wire::kDevicesProgram));
  }
  if (!readings_.failure.empty()) return fail(readings_.failure);
  // All else that it does is a service, but a session may be the site's policy.
  if (!socket_ && attendance.site.use_pam) return fail(format("cannot open a PAM session: {}", join(warnings_, "; ")));
  limits_ = readings_.limits;
  for (const auto& line : std::exchange(warnings_, {}))
    notices_ += format("{}{}\n", socket_ ? "" : "slurmstepd: error: ", line);
  if (!socket_) warnings_ = {"its attendant failed at the start"};
  return {};
}

Result<> Attendant::start(const wire::Attend& work) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("socketpair");
  socket_.reset(ends[0]);
  const UniqueFd theirs(ends[1]);
  std::string program = resolve_path(folder_of(node_.command_path), wire::kDevicesProgram);
  std::string verb = "attend";
  const std::array<char*, 3> arguments{program.data(), verb.data()};
  auto texts = (*node_.attendance)->variables;
  std::vector<char*> variables(texts.size() + 1);
  std::ranges::transform(texts, variables.begin(), [](std::string& text) { return text.data(); });
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, program.c_str(), &actions, nullptr, arguments.data(), variables.data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return fail(format("{}: {}", program, std::strerror(error)));
  family_.add_attendant(pid);
  // One that has stopped reading must not stop the supervisor.
  const timeval limit{.tv_sec = 1};
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  unanswered_ = 1;
  return wire::send_frame(socket_.get(), wire::encode(wire::ToAttendant(work)));
}

// Takes all that has come, and waits that long for the answers that are owed. Says whether none is left.
bool Attendant::receive(Milliseconds patience) {
  for (const Milliseconds deadline = now_ms() + patience; socket_;) {
    while (const auto frame = input_.next().value_or(std::nullopt)) {
      readings_ = wire::decode<wire::Readings>(*frame).value_or(readings_);
      for (auto& line : std::exchange(readings_.notices, {})) warnings_.push_back(std::move(line));
      unanswered_ -= std::min(unanswered_, 1U);
    }
    pollfd ready{socket_.get(), POLLIN, 0};
    const auto wait_ms = unanswered_ == 0 ? 0 : std::max<Milliseconds>(deadline - now_ms(), 0);
    if (::poll(&ready, 1, static_cast<int>(wait_ms)) <= 0) break;
    std::array<char, 4096> chunk{};
    const auto count = ::recv(socket_.get(), chunk.data(), chunk.size(), 0);
    if (count > 0) {
      input_.append({chunk.data(), static_cast<std::size_t>(count)});
    } else {
      socket_.reset();
    }
  }
  return unanswered_ == 0;
}

void Attendant::abandon(std::string_view why) {
  warnings_.emplace_back(why);
  socket_.reset();
  family_.kill_attendant();
}

void Attendant::follow(std::uint32_t rank, pid_t pid) {
  if (!socket_ || deadline_) return;
  if (pid != 0) ranks_.push_back(rank);
  const wire::ToAttendant order = wire::FollowTask{rank, static_cast<std::uint32_t>(pid)};
  if (!wire::send_frame(socket_.get(), wire::encode(order))) abandon("its attendant has stopped");
}

// The node's energy counts for its first task.
Usage Attendant::usage_of(std::uint32_t rank, bool is_first) const {
  Usage usage{.joules = is_first ? readings_.joules : 0};
  const auto task = std::ranges::find(readings_.tasks, rank, &wire::TaskReading::rank);
  if (task == readings_.tasks.end()) return usage;
  usage.gpu_memory_bytes = task->gpu_memory_bytes;
  usage.gpu_percent = task->gpu_percent;
  return usage;
}

void Attendant::add_readings(std::span<wire::TaskUsage> tasks) {
  if (socket_ && !deadline_ && unanswered_ == 0 &&
      wire::send_frame(socket_.get(), wire::encode(wire::ToAttendant(wire::ReadMeters{})))) {
    ++unanswered_;
    receive(kAnswerMs);
  }
  for (auto& task : tasks) add_usage(task.usage, usage_of(task.rank, &task == tasks.data()));
}

bool Attendant::tend(Poller& poller) {
  if (!socket_) return true;
  if (!deadline_ && !family_.has_started_children()) {
    ::shutdown(socket_.get(), SHUT_WR);
    ++unanswered_;
    deadline_ = now_ms() + (kPatience + sending_time_) * 1000;
  }
  if (deadline_ && now_ms() >= *deadline_) {
    abandon("its attendant did not finish");
    return true;
  }
  if (deadline_) poller.wake_at(*deadline_);
  poller.watch(socket_.get(), POLLIN, [this] {
    if (!socket_) return;
    const bool has_finished = receive(0) && deadline_;
    if (!socket_ && !has_finished) warnings_.emplace_back("its attendant has died");
  });
  return false;
}

void Attendant::add_readings(wire::PlaceOutcome& outcome) const {
  if (!warnings_.empty()) outcome.warning = format("step {}: {}", name_, join(warnings_, "; "));
  Spreads spreads;
  for (const auto rank : ranks_) {
    const Usage usage = usage_of(rank, rank == ranks_.front());
    add_usage(outcome.usage, usage);
    add_spreads(spreads, spreads_of_task(usage, node_.name, rank));
  }
  const auto known = outcome.spreads.size();
  if (known != 0 && spreads.size() > known) {
    outcome.spreads.insert(outcome.spreads.end(), spreads.begin() + static_cast<std::ptrdiff_t>(known), spreads.end());
  }
}

}  // namespace sluice::supervisor
