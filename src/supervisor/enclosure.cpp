#include "supervisor/enclosure.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "base/byte_lock.h"
#include "base/text.h"
#include "confine/cgroup.h"
#include "confine/namespaces.h"
#include "confine/roots.h"

namespace sluice::supervisor {
namespace {

// Version 1 shows no limit as a huge one.
constexpr std::uint64_t kNoLimit = 1ULL << 62;

std::vector<std::uint32_t> gpus_with_files(std::span<const Gres> held) {
  std::set<std::uint32_t> numbers;
  for (const Gres& gres : held) {
    if (gres.device && gres.variables != 0 && !gres.files.empty()) numbers.insert(*gres.device);
  }
  return {numbers.begin(), numbers.end()};
}

// Writing the file may wait for the removal of earlier steps' groups, so it is read first.
void pass_on(const std::string& group, std::string_view controller) {
  if (!confine::read_setting(group, "cgroup.subtree_control").contains(controller))
    std::ignore = confine::write_setting(group, "cgroup.subtree_control", format("+{}", controller));
}

}  // namespace

Enclosure::~Enclosure() {
  for (const std::string& group : made_) confine::remove_tree(group);
}

Result<> Enclosure::open(const wire::StartWork& work, StepId id, const confine::Holding& job,
                         const confine::Holding* step) {
  if (!work.enclosure.group.empty()) SLUICE_TRY(open_groups(work, id, job, step));
  return work.enclosure.namespace_lock.empty() ? Result<>() : open_namespaces(work.enclosure.namespace_lock);
}

Result<> Enclosure::open_groups(const wire::StartWork& work, StepId id, const confine::Holding& job,
                                const confine::Holding* step) {
  const CgroupRoots& roots = rules_.roots;
  group_ = job_group_ = resolve_path(roots.tracking, work.enclosure.group);
  // On version 1 a script lives in its job's groups, which saves making any.
  std::vector<confine::GroupPlan> plans;
  if (step != nullptr || is_unified()) plans = confine::plan_groups(rules_, node_.os_cpus, step ? *step : job, &job);
  for (const std::string& root : confine::paths_of(roots)) {
    if (root.empty()) continue;
    std::string group = resolve_path(root, work.enclosure.group);
    if (const auto plan = std::ranges::find(plans, root, &confine::GroupPlan::root); plan != plans.end()) {
      auto own = make_own_group(*plan, work, id);
      if (!own) return fail(own.error());
      group = std::move(*own);
      // The daemon removes a script's group with its job's, once the job's end is reported.
      if (step != nullptr) made_.push_back(group);
      SLUICE_TRY(confine::apply_plan(*plan, group));
    } else if (root != roots.tracking && !confine::exists(group)) {
      continue;
    }
    // Unlike cgroup.procs, this does not wait for every CPU.
    fence_.group_files.push_back(resolve_path(group, is_unified() ? "cgroup.procs" : "tasks"));
    if (root == roots.tracking) group_ = std::move(group);
  }
  if (is_unified()) fence_.group_folder.reset(::open(group_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  events_.reset(::open(resolve_path(group_, is_unified() ? "memory.events" : "memory.oom_control").c_str(),
                       O_RDONLY | O_CLOEXEC));
  earlier_kills_ = count_kills();
  if (rules_.cgroups.devices)
    gpus_ = gpus_with_files(step != nullptr && !rules_.namespaces.devices_by_job ? step->gres : job.gres);
  return {};
}

Result<std::string> Enclosure::make_own_group(const confine::GroupPlan& plan, const wire::StartWork& work, StepId id) {
  const std::string parent = resolve_path(plan.root, work.enclosure.group);
  if (is_unified()) {
    pass_on(parent, "memory");
    if (std::ranges::count(plan.settings, "cpuset.cpus", &confine::GroupSetting::file) != 0) pass_on(parent, "cpuset");
  } else if (plan.root != rules_.roots.tracking) {
    // A job that has all devices has no group for them.
    SLUICE_TRY(confine::make_group(parent));
  }
  std::string group = format("{}/step_{}", parent, step_name(id));
  const auto is_new = confine::make_group(group);
  if (!is_new) return fail(is_new.error());
  if (*is_new) return group;
  group += format(".{}.{}", work.key.run, work.key.place);
  SLUICE_TRY(confine::make_group(group));
  return group;
}

Result<> Enclosure::open_namespaces(const std::string& lock) {
  const pid_t holder = byte_owner(lock, confine::kHolderByte);
  // Unset for one that the supervisor is in already.
  const auto other = [&](std::string_view kind) {
    const std::string path = confine::namespace_path(holder, kind);
    struct stat theirs{};
    struct stat ours{};
    UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const bool same = ::fstat(file.get(), &theirs) == 0 &&
                      ::stat(confine::namespace_path(::getpid(), kind).c_str(), &ours) == 0 &&
                      theirs.st_ino == ours.st_ino;
    return same ? UniqueFd() : std::move(file);
  };
  fence_.mounts = other("mnt");
  fence_.users = other("user");
  fence_.pids = other("pid");
  if (fence_.pids) fence_.own_pids.reset(::open("/proc/self/ns/pid", O_RDONLY | O_CLOEXEC));
  if (!fence_.mounts || (fence_.pids && !fence_.own_pids) || holder == 0 ||
      byte_owner(lock, confine::kHolderByte) != holder) {
    return fail("the job's namespaces have gone");
  }
  return {};
}

std::vector<pid_t> Enclosure::members() const {
  return group_.empty() ? std::vector<pid_t>() : confine::members(group_);
}

void Enclosure::kill() {
  if (group_.empty()) return;
  confine::kill_members(group_);
  // Some kernels kill whatever starts straight in a group that was once killed.
  fence_.group_folder.reset();
}

std::uint64_t Enclosure::count_kills() const {
  constexpr std::string_view kLabel = "\noom_kill ";
  std::array<char, 256> buffer;
  const auto size = events_ ? ::pread(events_.get(), buffer.data(), buffer.size(), 0) : 0;
  const std::string_view text(buffer.data(), std::max<ssize_t>(size, 0));
  const auto at = text.find(kLabel);
  if (at == std::string_view::npos) return 0;
  const auto count = split_once(text.substr(at + kLabel.size()), '\n').before;
  return parse_number<std::uint64_t>(count).value_or(earlier_kills_) - earlier_kills_;
}

Enclosure::MemoryUse Enclosure::memory_use() const {
  const auto read = [&](const std::string& group) -> MemoryUse {
    const auto limit = confine::read_number(group, is_unified() ? "memory.max" : "memory.limit_in_bytes");
    const auto peak = confine::read_number(group, is_unified() ? "memory.peak" : "memory.max_usage_in_bytes");
    return {limit.value_or(kNoLimit) < kNoLimit ? *limit : 0, peak.value_or(limit.value_or(0))};
  };
  const MemoryUse own = read(group_);
  const MemoryUse job = read(job_group_);
  const bool reached_own = own.limit_bytes != 0 && own.peak_bytes >= own.limit_bytes - own.limit_bytes / 20;
  return reached_own || job.limit_bytes == 0 ? own : job;
}

void Enclosure::renumber_gpus(Variables& variables) const {
  if (gpus_.empty()) return;
  for (std::string& variable : variables) {
    const auto [name, list] = split_once(variable, '=');
    if (!is_gpu_variable(name) || name.contains("MPS")) continue;
    auto entries = split_copy(list.value_or(""));
    for (std::string& entry : entries) {
      const auto found = std::ranges::find(gpus_, parse_number<std::uint32_t>(entry).value_or(kUnlimited));
      if (found != gpus_.end()) entry = std::to_string(found - gpus_.begin());
    }
    variable = format("{}={}", name, join(entries));
  }
}

}  // namespace sluice::supervisor
