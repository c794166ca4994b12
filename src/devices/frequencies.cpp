#include "devices/frequencies.h"

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "devices/gpu.h"
#include "devices/host_files.h"
#include "model/frequency.h"

namespace sluice::devices {
namespace {

constexpr std::uint32_t kCpuStepKilohertz = 100'000;
constexpr std::string_view kCpuPrefix = "cpu";
constexpr std::string_view kGpuPrefix = "gpu";

struct Policy {
  std::string governor;
  std::string least;
  std::string most;
  std::string speed;  // Under the userspace governor.
};

class Cpu {
 public:
  explicit Cpu(std::string_view name) : folder_(host_path(format("/sys/devices/system/cpu/{}/cpufreq", name))) {}

  std::string read(std::string_view file) const { return read_text(resolve_path(folder_, file)); }

  Policy policy() const {
    return {read("scaling_governor"), read("scaling_min_freq"), read("scaling_max_freq"), read("scaling_setspeed")};
  }

  Result<> apply(const Policy& policy) const {
    // Older kernels refuse a lower bound above the upper, even for a moment.
    std::ignore = write("scaling_max_freq", policy.most);
    SLUICE_TRY(write("scaling_min_freq", policy.least));
    SLUICE_TRY(write("scaling_max_freq", policy.most));
    SLUICE_TRY(write("scaling_governor", policy.governor));
    return policy.governor == kUserSpace ? write("scaling_setspeed", policy.speed) : Result<>();
  }

  Result<Policy> policy_for(const CpuFrequency& asked) const {
    Policy wanted = policy();
    const auto possible = frequencies();
    if (wanted.governor.empty() || possible.empty()) return fail("this node cannot scale its CPUs");
    if (asked.most) {
      const auto most = asked.most->among(possible);
      wanted.most = wanted.speed = std::to_string(most);
      wanted.least = std::to_string(std::min(asked.least.value_or(*asked.most).among(possible), most));
    }
    const auto governors = split_copy(read("scaling_available_governors"), " ");
    if (std::ranges::count(governors, asked.governor) != 0) {
      wanted.governor = asked.governor;
    } else if (!asked.most || asked.least) {
      // Without the userspace governor, equal bounds hold a frequency as well.
      return fail(format("this node has no governor {}", governor_name(asked.governor)));
    }
    if (!parse_number<std::uint32_t>(wanted.speed)) wanted.speed = wanted.most;
    return wanted;
  }

 private:
  Result<> write(std::string_view file, std::string_view value) const {
    return write_setting(resolve_path(folder_, file), value);
  }

  // Some drivers list them, and others give only a range.
  std::vector<std::uint32_t> frequencies() const {
    std::vector<std::uint32_t> all;
    for (const auto& word : split_copy(read("scaling_available_frequencies"), " ")) {
      if (const auto one = parse_number<std::uint32_t>(word)) all.push_back(*one);
    }
    const auto least = parse_number<std::uint32_t>(read("cpuinfo_min_freq"));
    const auto most = parse_number<std::uint32_t>(read("cpuinfo_max_freq"));
    if (all.empty() && least && most) {
      for (std::uint64_t one = *least; one < *most; one += kCpuStepKilohertz) all.push_back(one);
      all.push_back(*most);
    }
    std::ranges::sort(all);
    return all;
  }

  std::string folder_;
};

Result<UniqueFd> take_turn(const std::string& spool_folder) {
  return open_locked(resolve_path(spool_folder, "frequencies.lock"), LOCK_EX);
}

class Setter {
 public:
  explicit Setter(const wire::Attend& work)
      : work_(work), folder_(resolve_path(work.spool_folder, wire::kFrequencyFolder)) {}

  Result<> set_cpus() {
    const auto asked = settle_cpu_frequency(work_.cpu_frequency, work_.site);
    if (!asked) return fail(asked.error());
    // CPUs may share a policy, so all are noted before any is changed.
    std::vector<std::pair<Cpu, Policy>> changes;
    for (const auto number : work_.cpus) {
      const auto name = format("{}{}", kCpuPrefix, number);
      const Cpu cpu(name);
      auto wanted = cpu.policy_for(*asked);
      SLUICE_TRY(wanted);
      const auto [governor, least, most, speed] = cpu.policy();
      SLUICE_TRY(hold(name, format("{} {} {} {}", governor, least, most, speed)));
      changes.emplace_back(cpu, std::move(*wanted));
    }
    for (const auto& [cpu, wanted] : changes) SLUICE_TRY(cpu.apply(wanted));
    return {};
  }

  Result<> set_gpu(const std::string& file) {
    const auto asked = parse_gpu_frequency(work_.gpu_frequency).value_or(GpuFrequency{});
    Gpu* gpu = find_gpu(file);
    if (gpu == nullptr) return fail("it was not detected");
    std::vector<std::string> told;
    for (const auto& [clock, level] :
         {std::pair(Clock::Memory, asked.memory), std::pair(Clock::Graphics, asked.graphics)}) {
      if (!level) continue;
      const auto possible = gpu->frequencies(clock);
      if (possible.empty()) return fail("its driver offers none");
      SLUICE_TRY(hold(format("{}{}", kGpuPrefix, gpu->address), gpu->file));
      SLUICE_TRY(gpu->set_frequency(clock, level->among(possible)));
      told.push_back(format("{}_freq:{}", clock == Clock::Memory ? "memory" : "graphics", level->among(possible)));
    }
    if (asked.verbose && !told.empty()) held.notices.push_back("GpuFreq=" + join(told));
    return {};
  }

  HeldFrequencies held;

 private:
  // What an earlier holder noted is what the device had before them all.
  Result<> hold(const std::string& name, const std::string& before) {
    SLUICE_TRY(make_folders(folder_, 0700));
    auto file = open_locked(resolve_path(folder_, name), LOCK_SH);
    SLUICE_TRY(file);
    if (::lseek(file->get(), 0, SEEK_END) == 0) SLUICE_TRY(write_all(file->get(), before));
    held.locks.push_back(std::move(*file));
    return {};
  }

  const wire::Attend& work_;
  std::string folder_;
};

}  // namespace

HeldFrequencies set_frequencies(const wire::Attend& work) {
  const bool of_gpus = !work.gpu_frequency.empty() && !work.own_gpus.empty();
  if (work.cpus.empty() && !of_gpus) return {};
  Setter setter(work);
  const auto complain = [&](std::string_view what, const Result<>& outcome) {
    if (outcome) return;
    setter.held.notices.push_back(
        format("slurmstepd: error: cannot set the frequency of {}: {}", what, describe(outcome.error())));
  };
  // A slow driver is opened before others have to wait.
  if (of_gpus) host_gpus();
  const auto turn = take_turn(work.spool_folder);
  if (!turn) complain("any device", fail(turn.error()));
  if (turn && !work.cpus.empty()) complain("the CPUs", setter.set_cpus());
  if (turn && of_gpus) {
    for (const auto& file : work.own_gpus) complain(file, setter.set_gpu(file));
  }
  return std::move(setter.held);
}

void restore_frequencies(const std::string& spool_folder) {
  const auto turn = take_turn(spool_folder);
  if (!turn) return;
  for (const auto& path : entries_of(resolve_path(spool_folder, wire::kFrequencyFolder), "")) {
    if (!open_locked(path, LOCK_EX | LOCK_NB)) continue;
    const auto before = read_text(path);
    if (const auto name = file_name_of(path); name.starts_with(kCpuPrefix)) {
      auto words = split_copy(before, " ");
      words.resize(4);
      if (!words[2].empty()) std::ignore = Cpu(name).apply({words[0], words[1], words[2], words[3]});
    } else if (Gpu* gpu = find_gpu(before)) {
      gpu->reset_frequencies();
    }
    ::unlink(path.c_str());
  }
}

std::uint64_t present_frequency(std::uint32_t cpu) {
  return parse_number<std::uint64_t>(Cpu(format("{}{}", kCpuPrefix, cpu)).read("scaling_cur_freq")).value_or(0);
}

}  // namespace sluice::devices
