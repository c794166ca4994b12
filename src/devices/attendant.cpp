#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "base/text.h"
#include "devices/energy.h"
#include "devices/frequencies.h"
#include "devices/gpu.h"
#include "devices/host_files.h"
#include "devices/pam_session.h"
#include "devices/profile.h"
#include "devices/verbs.h"
#include "supervisor/process_figures.h"
#include "supervisor/process_tree.h"
#include "wire/codec.h"
#include "wire/socket.h"

namespace sluice::devices {
namespace {

constexpr Milliseconds kFirstSampleMs = 1000;
constexpr double kMillion = 1e6;
constexpr double kKilobyte = 1024;
constexpr double kMegabyte = 1 << 20;

template <class T>
double growth(T now, T before) {
  return now > before ? static_cast<double>(now - before) : 0;
}

// The 39th field of its line in /proc.
std::uint32_t last_cpu_of(pid_t pid) {
  constexpr std::size_t kAfterName = 36;
  const auto text = read_text(format("/proc/{}/stat", pid));
  const auto fields = split(std::string_view(text).substr(text.rfind(')') + 1), " ");
  return fields.size() > kAfterName ? parse_number<std::uint32_t>(fields[kAfterName]).value_or(0) : 0;
}

class Attendant {
 public:
  Attendant(wire::Attend work, wire::FrameBuffer& input) : work_(std::move(work)), input_(input) {}

  void run() {
    PamSession session;
    if (work_.site.use_pam) {
      auto limits = session.open(work_.owner.user);
      if (!limits) return tell({.failure = format("PAM refuses a session: {}", describe(limits.error()))});
      readings_.limits = std::move(*limits);
    }
    auto [locks, notices] = set_frequencies(work_);
    readings_.notices = std::move(notices);
    read_meter();
    answer();
    serve();
    read_meter();
    if (!locks.empty()) {
      locks.clear();
      restore_frequencies(work_.spool_folder);
    }
    answer();
    send_profile();
    answer();
  }

 private:
  struct Task {
    pid_t pid = 0;
    GpuProcess now;
    GpuProcess peak;
    Usage profiled;  // At the last sample.
    Milliseconds profiled_at = now_ms();
  };

  static void tell(const wire::Readings& readings) {
    std::ignore = wire::send_frame(STDIN_FILENO, wire::encode(readings));
  }

  void answer() {
    readings_.tasks.clear();
    for (const auto& [rank, task] : tasks_) {
      if (gpus_tell_) readings_.tasks.push_back({rank, task.peak.memory_bytes, task.peak.percent});
    }
    tell(readings_);
    readings_.notices.clear();
  }

  void serve() {
    const Milliseconds begun = now_ms();
    Milliseconds next_tasks = begun + kFirstSampleMs;
    Milliseconds next_power = begun + work_.energy_interval * 1000;
    sample_gpus();
    for (Poller poller; take_orders(); poller.wait()) {
      poller.watch(STDIN_FILENO, POLLIN, [this] { receive(); });
      if (work_.task_interval != 0 && (gpus_tell_ || work_.profiles_tasks)) {
        // At doubling times at first, so that short steps get some too.
        poller.call_at(next_tasks, [&] {
          sample_tasks();
          next_tasks = now_ms() + std::min(now_ms() - begun, work_.task_interval * 1000);
        });
      }
      if (work_.energy_interval != 0) {
        poller.call_at(next_power, [&] {
          sample_power();
          next_power = now_ms() + work_.energy_interval * 1000;
        });
      }
      if (profile_.is_due()) send_profile();
    }
  }

  void receive() {
    std::array<char, 4096> chunk{};
    const auto count = ::recv(STDIN_FILENO, chunk.data(), chunk.size(), 0);
    if (count > 0) input_.append({chunk.data(), static_cast<std::size_t>(count)});
    input_ended_ = count <= 0;
  }

  // Says whether more may come.
  bool take_orders() {
    while (const auto frame = input_.next().value_or(std::nullopt)) {
      const auto order = wire::decode<wire::ToAttendant>(*frame);
      if (const auto* task = order ? std::get_if<wire::FollowTask>(&*order) : nullptr) {
        tasks_[task->rank].pid = static_cast<pid_t>(task->pid);
        continue;
      }
      // GPUs are not sampled here: that would take their utilisation from the next regular sample.
      read_meter();
      answer();
    }
    return !input_ended_;
  }

  void read_meter() {
    if (work_.site.energy == EnergySource::None || (work_.site.energy == EnergySource::Gpu && work_.gpus.empty()))
      return;
    // The node's daemon logs a meter that fails.
    const auto now = read_energy(work_.site.energy, work_.spool_folder, work_.gpus);
    if (!now) return;
    if (!first_microjoules_) first_microjoules_ = *now;
    microjoules_ = std::max(microjoules_, growth(*now, *first_microjoules_));
    readings_.joules = static_cast<std::uint64_t>(microjoules_ / kMillion);
  }

  // An orphan counts for the first task, and another job's process for none.
  Task* task_of(pid_t pid) {
    for (; pid > 1 && !tasks_.empty(); pid = supervisor::parent_of(pid)) {
      if (pid == ::getppid()) return &tasks_.begin()->second;
      const auto task = std::ranges::find(tasks_, pid, [](const auto& entry) { return entry.second.pid; });
      if (task != tasks_.end()) return &task->second;
    }
    return nullptr;
  }

  void sample_gpus() {
    if (!work_.measures_gpus) return;
    for (auto& [rank, task] : tasks_) task.now = {};
    for (const auto& file : work_.gpus) {
      Gpu* gpu = find_gpu(file);
      const auto processes = gpu != nullptr ? gpu->processes() : std::nullopt;
      if (!processes) continue;
      gpus_tell_ = true;
      for (const auto& process : *processes) {
        Task* task = task_of(process.pid);
        if (task == nullptr) continue;
        task->peak.memory_bytes = std::max(task->peak.memory_bytes, task->now.memory_bytes += process.memory_bytes);
        task->peak.percent = std::max(task->peak.percent, task->now.percent += process.percent);
      }
    }
  }

  void sample_tasks() {
    sample_gpus();
    for (auto& [rank, task] : tasks_) {
      if (work_.profiles_tasks && task.pid != 0) profile_task(rank, task);
    }
  }

  void profile_task(std::uint32_t rank, Task& task) {
    wire::TaskUsage tree;
    supervisor::add_running(tree, task.pid);
    supervisor::visit_descendants(task.pid, [&](const HeldProcess& process) {
      supervisor::add_running(tree, process.pid());
      return true;
    });
    const Usage& now = tree.usage;
    const Usage before = std::exchange(task.profiled, now);
    const double seconds = std::max(growth(now_ms(), std::exchange(task.profiled_at, now_ms())), 1.0) / 1000;
    const double cpu = growth(amount_of(Metric::Cpu, now), amount_of(Metric::Cpu, before)) / kMillion;
    std::vector<Profile::Field> fields{{"CPUFrequency", static_cast<double>(present_frequency(last_cpu_of(task.pid)))},
                                       {"CPUTime", cpu},
                                       {"CPUUtilization", 100 * cpu / seconds},
                                       {"RSS", static_cast<double>(tree.rss_bytes) / kKilobyte},
                                       {"VMSize", static_cast<double>(now.max_virtual_bytes) / kKilobyte},
                                       {"Pages", growth(now.major_faults, before.major_faults)},
                                       {"ReadMB", growth(now.read_bytes, before.read_bytes) / kMegabyte},
                                       {"WriteMB", growth(now.written_bytes, before.written_bytes) / kMegabyte}};
    if (gpus_tell_) {
      fields.push_back({"GPUMemMB", static_cast<double>(task.now.memory_bytes) / kMegabyte});
      fields.push_back({"GPUUtilization", static_cast<double>(task.now.percent)});
    }
    profile_.add("task", rank, fields);
  }

  void sample_power() {
    read_meter();
    if (!first_microjoules_) return;
    const double milliseconds = std::max(growth(now_ms(), std::exchange(power_sampled_at_, now_ms())), 1.0);
    const double used = microjoules_ - std::exchange(power_sampled_, microjoules_);
    const std::array fields{Profile::Field{"Energy", used / kMillion},
                            Profile::Field{"Power", used / milliseconds / 1000}};
    profile_.add("energy", tasks_.empty() ? 0 : tasks_.begin()->first, fields);
  }

  void send_profile() {
    const auto sent = profile_.send();
    if (sent || std::exchange(has_complained_, true)) return;
    readings_.notices.push_back(format("some of its profile is lost: {}", describe(sent.error())));
  }

  const wire::Attend work_;
  wire::FrameBuffer& input_;
  bool input_ended_ = false;
  wire::Readings readings_;
  std::map<std::uint32_t, Task> tasks_;  // By rank.
  bool gpus_tell_ = false;
  std::optional<std::uint64_t> first_microjoules_;
  double microjoules_ = 0;  // Since then.
  double power_sampled_ = 0;
  Milliseconds power_sampled_at_ = now_ms();
  Profile profile_{work_};
  bool has_complained_ = false;
};

}  // namespace

int attend() {
  wire::FrameBuffer input;
  const auto frame = wire::receive_frame(STDIN_FILENO, input);
  auto order = frame ? wire::decode<wire::ToAttendant>(*frame) : fail(frame.error());
  auto* work = order ? std::get_if<wire::Attend>(&*order) : nullptr;
  if (work == nullptr) return 2;
  Attendant(std::move(*work), input).run();
  return 0;
}

}  // namespace sluice::devices
