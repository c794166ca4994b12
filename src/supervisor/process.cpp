#include "supervisor/process.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <csignal>
#include <cstring>
#include <iterator>

#include "base/file.h"
#include "base/text.h"
#include "supervisor/raw_syscall.h"

namespace sluice::supervisor {
namespace {

constexpr std::string_view kDefaultPath = "/usr/local/bin:/usr/bin:/bin";
constexpr std::size_t kWordBits = sizeof(unsigned long) * CHAR_BIT;

struct OwnLimits {
  std::array<rlimit, RLIMIT_NLIMITS> limits{};
  std::array<bool, RLIMIT_NLIMITS> is_raised{};  // Above `limits`, for some PAM session.
  rlim_t inherited_open_files = 0;
  bool may_share_memory = false;
};
OwnLimits own;

std::vector<unsigned long> mask_of(const std::vector<std::uint32_t>& numbers) {
  if (numbers.empty()) return {};
  std::vector<unsigned long> mask(std::ranges::max(numbers) / kWordBits + 1);
  for (const auto number : numbers) mask[number / kWordBits] |= 1UL << (number % kWordBits);
  return mask;
}

// From here on, what the child runs may use no heap, no errno and no lock.

[[noreturn]] void leave(long status) {
  while (true) raw_call(SYS_exit_group, status);
}

template <class... Pieces>
void say(Pieces... pieces) {
  const auto piece = [](std::string_view text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
  const std::array vector{piece(pieces)...};
  raw_call(SYS_writev, STDERR_FILENO, vector.data(), vector.size());
}

// The first error that matters, or 0. It cuts the path short in place, and mends it again.
long make_folders_above(std::string& path) {
  long first_error = 0;
  for (std::size_t end = 1; end < path.size() && first_error == 0; ++end) {
    if (path[end] != '/') continue;
    path[end] = '\0';
    if (raw_call(SYS_faccessat, AT_FDCWD, path.c_str(), F_OK) != 0) {
      first_error = raw_call(SYS_mkdirat, AT_FDCWD, path.c_str(), 0777);
      if (first_error == -EEXIST) first_error = 0;
    }
    path[end] = '/';
  }
  return first_error;
}

}  // namespace

std::vector<std::string> program_candidates(const std::string& command, const Variables& variables) {
  if (command.contains('/')) return {command};
  const auto path = std::ranges::find(variables, "PATH", variable_name);
  std::vector<std::string> candidates;
  const bool has_path = path != variables.end() && path->contains('=');
  for (const auto folder : split(has_path ? *split_once(*path, '=').after : kDefaultPath, ":")) {
    candidates.push_back(resolve_path(folder, command));
  }
  candidates.push_back("./" + command);
  return candidates;
}

void learn_own_limits() {
  for (int resource = 0; resource < RLIMIT_NLIMITS; ++resource) ::getrlimit(resource, &own.limits[resource]);
  rlimit& open_files = own.limits[RLIMIT_NOFILE];
  own.inherited_open_files = std::exchange(open_files.rlim_cur, open_files.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &open_files);
  // With this debugging setting the user could trace the child, and so write to the supervisor's memory.
  const bool traceable = trim(read_file("/proc/sys/fs/suid_dumpable").value_or("1")) == "1";
  own.may_share_memory = kRawCallsSpareErrno && !traceable;
}

std::vector<Limit> propagated_limits(const std::vector<ResourceLimit>& submitted, const NodeSettings& settings,
                                     std::span<const wire::SessionLimit> session) {
  auto wanted = own.limits;
  wanted[RLIMIT_NOFILE].rlim_cur = own.inherited_open_files;
  for (const auto& [resource, soft, hard] : session) {
    if (resource < 0 || resource >= RLIMIT_NLIMITS) continue;
    wanted[resource] = {soft, hard};
    // A task sets its limits as the user, who can only lower them.
    const rlimit raised{own.limits[resource].rlim_cur, hard};
    if (hard > own.limits[resource].rlim_max && ::setrlimit(resource, &raised) == 0) own.is_raised[resource] = true;
  }
  for (const ResourceLimit& limit : submitted) {
    if (limit.resource < 0 || limit.resource >= RLIMIT_NLIMITS) continue;
    if (limit.asked || std::ranges::count(settings.propagated_limits, limit.resource) != 0) {
      wanted[limit.resource].rlim_cur = std::min<rlim_t>(limit.soft, wanted[limit.resource].rlim_max);
    }
  }
  std::vector<Limit> changes;
  for (int resource = 0; resource < RLIMIT_NLIMITS; ++resource) {
    const rlimit& present = own.limits[resource];
    const bool differs = wanted[resource].rlim_cur != present.rlim_cur || wanted[resource].rlim_max != present.rlim_max;
    if (differs || own.is_raised[resource]) changes.push_back({resource, wanted[resource]});
  }
  return changes;
}

long become_user(const wire::Identity& user) {
  if (const long self = raw_call(SYS_geteuid); self != 0) return self == user.uid ? 0 : -EPERM;
  if (const long error = raw_call(SYS_setgroups, user.groups.size(), user.groups.data())) return error;
  if (const long error = raw_call(SYS_setresgid, user.gid, user.gid, user.gid)) return error;
  return raw_call(SYS_setresuid, user.uid, user.uid, user.uid);
}

Process::Process(ProcessPlan plan, const wire::Identity& user, const Fence& fence)
    : plan_(std::move(plan)),
      user_(user),
      fence_(fence),
      joins_groups_(!plan_.programs.empty()),
      parent_(fence.pids ? 0 : ::getpid()),
      cpu_mask_(mask_of(plan_.cpus)),
      memory_mask_(mask_of(plan_.memory_nodes)) {
  point_at_plan();
}

void Process::point_at_plan() {
  arguments_.clear();
  variables_.clear();
  for (const auto& argument : plan_.arguments) arguments_.push_back(argument.c_str());
  arguments_.push_back(nullptr);

  std::vector<std::string_view> taken{variable_name(pid_variable_.data())};
  std::ranges::transform(plan_.variables, std::back_inserter(taken), variable_name);
  std::ranges::sort(taken);
  if (plan_.shared_variables) {
    for (const auto& variable : *plan_.shared_variables) {
      if (!std::ranges::binary_search(taken, variable_name(variable))) variables_.push_back(variable.c_str());
    }
  }
  for (const auto& variable : plan_.variables) variables_.push_back(variable.c_str());
  variables_.push_back(pid_variable_.data());
  variables_.push_back(nullptr);
}

Result<> Process::share_memory() {
  void* shared = ::mmap(nullptr, sizeof(ChildMemory), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return fail_errno("cannot start a process");
  memory_.reset(static_cast<ChildMemory*>(shared), [](void* memory) { ::munmap(memory, sizeof(ChildMemory)); });
  return {};
}

void Process::run_here(Interlude& interlude) {
  interlude_ = &interlude;
  leave(enter(this));
}

Result<pid_t> Process::start() {
  if (own.may_share_memory) {
    memory_ = std::make_unique_for_overwrite<ChildMemory>();
  } else {
    SLUICE_TRY(share_memory());
  }
  memory_->setback = {};
  long pid = fence_.lend_pids();
  if (pid == 0) pid = spawn();
  fence_.restore_pids();
  if (pid < 0) return fail(format("cannot start a process: {}", std::strerror(static_cast<int>(-pid))));
  return static_cast<pid_t>(pid);
}

long Process::spawn() {
  if (own.may_share_memory && joins_groups_ && fence_.group_folder) {
    joins_groups_ = false;
    if (const long pid = fence_.clone_inside(enter, this, memory_->stack.data(), kStackBytes); pid > 0) return pid;
    joins_groups_ = true;
  }
  const pid_t pid =
      own.may_share_memory ? ::clone(enter, memory_->stack.data() + kStackBytes, CLONE_VM | SIGCHLD, this) : ::fork();
  if (pid == 0) enter(this);
  return pid < 0 ? -errno : pid;
}

std::string Process::setup_failure() const {
  const auto [what, path, error] = memory_->setback;
  if (error == 0) return {};
  return format("{}{}{}: {}", what, *path != '\0' ? " " : "", path, std::strerror(static_cast<int>(error)));
}

int Process::enter(void* process) {
  auto& self = *static_cast<Process*>(process);
  ProcessPlan& plan = self.plan_;
  const Fence& fence = self.fence_;
  if (self.joins_groups_) self.check(fence.join_groups(), "cannot enter the job's cgroup");
  self.bind();
  if (fence.priority) raw_call(SYS_setpriority, PRIO_PROCESS, 0, *fence.priority);
  self.check(fence.join_namespaces(), "cannot enter the job's namespaces");
  self.take_descriptors();
  if (self.interlude_ != nullptr) self.interlude_->while_privileged(plan);
  self.check(become_user(self.user_), "cannot become user", self.user_.user.c_str());
  // The spawner clears up after a supervisor; this is for when both are killed. A change of user would reset it.
  raw_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  if (raw_call(SYS_getppid) != self.parent_) leave(1);
  const std::uint64_t no_signals = 0;
  raw_call(SYS_rt_sigprocmask, SIG_SETMASK, &no_signals, 0, sizeof no_signals);
  raw_call(SYS_umask, plan.umask);
  if (!plan.work_dir.empty()) {
    self.check(raw_call(SYS_chdir, plan.work_dir.c_str()), "cannot enter the working folder", plan.work_dir.c_str());
  }
  for (StreamFile& file : plan.files) self.open_file(file);
  if (!plan.greeting.empty()) say(std::string_view(plan.greeting));
  for (const Limit& limit : plan.limits) {
    self.check(raw_call(SYS_prlimit64, 0, limit.resource, &limit.value, 0), "cannot set a resource limit");
  }
  if (self.interlude_ != nullptr) {
    self.interlude_->before_program(plan);
    self.point_at_plan();
  }
  self.execute();
}

void Process::check(long result, const char* what, const char* path) {
  if (result >= 0) return;
  memory_->setback = {what, path, -result};
  leave(1);
}

void Process::take_descriptors() {
  for (int stream = 0; stream < std::ssize(plan_.streams); ++stream) {
    if (plan_.streams[stream] >= 0) check(raw_call(SYS_dup3, plan_.streams[stream], stream, 0), "cannot pass a stream");
  }
  // All others close on exec too, but a user's path under /proc/self/fd must not reach them before that.
  const int kept = plan_.kept_descriptor;
  if (interlude_ == nullptr && kept > 3) raw_call(SYS_close_range, 3, kept - 1, 0);
  if (interlude_ == nullptr) raw_call(SYS_close_range, std::max(kept + 1, 3), UINT_MAX, 0);
  if (kept >= 0) raw_call(SYS_fcntl, kept, F_SETFD, 0);

  if (!plan_.terminal) return check(raw_call(SYS_setpgid, 0, 0), "cannot make a process group");
  check(raw_call(SYS_setsid), "cannot make a session");
  check(raw_call(SYS_ioctl, STDIN_FILENO, TIOCSCTTY, 0), "cannot take the terminal");
}

void Process::bind() {
  if (!cpu_mask_.empty()) {
    check(raw_call(SYS_sched_setaffinity, 0, cpu_mask_.size() * sizeof(unsigned long), cpu_mask_.data()),
          "cannot bind to the allocated CPUs");
  }
  if (memory_mask_.empty()) return;
  const long result = raw_call(SYS_set_mempolicy, plan_.memory_preferred ? MPOL_PREFERRED : MPOL_BIND,
                               memory_mask_.data(), memory_mask_.size() * kWordBits + 1);
  // A kernel without NUMA has one memory node, to which all is bound.
  if (result != -ENOSYS) check(result, "cannot bind memory");
}

void Process::open_file(StreamFile& file) {
  const auto open = [&] { return raw_call(SYS_openat, AT_FDCWD, file.path.c_str(), file.flags | O_NOCTTY, 0666); };
  long fd = open();
  if (fd == -ENOENT && (file.flags & O_CREAT) != 0) {
    check(make_folders_above(file.path), "cannot make the folder of", file.path.c_str());
    fd = open();
  }
  check(fd, "cannot open", file.path.c_str());
  // Until its program runs, this process's files in /proc describe the supervisor's memory.
  struct statfs system{};
  raw_call(SYS_fstatfs, fd, &system);
  if (system.f_type == PROC_SUPER_MAGIC) check(-EACCES, "cannot open", file.path.c_str());
  for (const int stream : file.streams) check(raw_call(SYS_dup3, fd, stream, 0), "cannot open", file.path.c_str());
  raw_call(SYS_close, fd);
}

void Process::execute() {
  if (plan_.programs.empty()) leave(0);
  char* digits = pid_variable_.data() + std::string_view(pid_variable_.data()).size();
  std::to_chars(digits, &pid_variable_.back(), raw_call(SYS_getpid));

  long error = ENOENT;
  for (const std::string& program : plan_.programs) {
    // A failed execve costs far more than this.
    if (plan_.programs.size() > 1 && raw_call(SYS_faccessat, AT_FDCWD, program.c_str(), F_OK) != 0) continue;
    error = -raw_call(SYS_execve, program.c_str(), arguments_.data(), variables_.data());
    if (error != EACCES) break;
  }
  say("slurmstepd: error: execve(): ", std::string_view(plan_.arguments.front()), ": ",
      ::strerrordesc_np(static_cast<int>(error)), "\n");
  leave(error);
}

}  // namespace sluice::supervisor
