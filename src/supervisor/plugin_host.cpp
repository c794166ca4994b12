#include "supervisor/plugin_host.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <tuple>

#include "base/text.h"

namespace sluice::supervisor {
namespace {

constexpr off_t kMaxMessageBytes = 64 << 10;

// The end to read from comes first.
Result<std::array<UniqueFd, 2>> open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("pipe");
  return std::array{UniqueFd(ends[0]), UniqueFd(ends[1])};
}

bool is_child(pid_t pid) {
  siginfo_t ended{};
  return ::waitid(P_PID, pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

std::string take_messages(int file) {
  std::string text(std::max<off_t>(::lseek(file, 0, SEEK_CUR), 0), '\0');
  std::ignore = ::pread(file, text.data(), text.size(), 0);
  std::ignore = ::pwrite(file, std::string(text.size(), '\0').data(), text.size(), 0);
  std::erase(text, '\0');
  return text;
}

Result<> PluginHost::add(std::uint32_t rank, std::vector<std::string> command, ProcessPlan plan,
                         std::function<void(pid_t)> on_start, Family::OnEnd on_end) {
  HostedTask task{.command = std::move(command), .on_start = std::move(on_start), .on_end = std::move(on_end)};
  for (int* fd : {&plan.streams[0], &plan.streams[1], &plan.streams[2], &plan.kept_descriptor}) {
    if (*fd < 0) continue;
    const int original = *fd;
    *fd = task.descriptors.emplace_back(::fcntl(original, F_DUPFD_CLOEXEC, 3)).get();
    if (*fd < 0) return fail_errno("cannot start a process");
    if (fd != &plan.kept_descriptor) continue;
    std::ranges::replace(plan.variables, format("PMI_FD={}", original), format("PMI_FD={}", *fd));
  }
  task.process = std::make_unique<Process>(std::move(plan), hosting_.user, hosting_.fence);
  SLUICE_TRY(task.process->share_memory());
  hosting_.tasks.push_back(std::move(task));
  hosting_.facts.place->tasks.push_back({rank});
  return {};
}

void PluginHost::start() {
  const auto forked = fork_host();
  for (auto& task : hosting_.tasks) task.descriptors.clear();
  if (forked) return;
  events_.fail(describe(forked.error()), false);
  drop_tasks();
}

Result<> PluginHost::fork_host() {
  const std::size_t bytes = (hosting_.tasks.size() + 1) * sizeof(pid_t);
  void* shared = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return fail_errno("mmap");
  pids_.reset(static_cast<pid_t*>(shared), [bytes](void* memory) { ::munmap(memory, bytes); });
  messages_.reset(::memfd_create("spank", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (::ftruncate(messages_.get(), kMaxMessageBytes) != 0 || ::fcntl(messages_.get(), F_ADD_SEALS, F_SEAL_GROW) != 0) {
    return fail_errno("memfd_create");
  }
  auto ready = open_pipe();
  auto gate = open_pipe();
  auto ends = open_pipe();
  if (!ready || !gate || !ends) return fail_errno("pipe");
  hosting_.messages = messages_.get();
  hosting_.ready = (*ready)[1].get();
  hosting_.gate = (*gate)[0].get();
  hosting_.ends = (*ends)[0].get();
  hosting_.pids = pids_.get();
  const pid_t pid = ::fork();
  if (pid < 0) return fail_errno("fork");
  if (pid == 0) {
    (*gate)[1].reset();
    host_plugins(hosting_);
  }
  host_ = pid;
  ready_ = std::move((*ready)[0]);
  gate_ = std::move((*gate)[1]);
  ends_ = std::move((*ends)[1]);
  ::fcntl(ends_.get(), F_SETFL, O_NONBLOCK);
  family_.adopt(pid, nullptr, [this](const Ended& ended) { on_host_end(ended); }, Family::Role::Companion);
  return {};
}

void PluginHost::tend(Poller& poller, bool is_ending) {
  // Once there are tasks, it stays for slurm_spank_exit.
  if (is_ending && !adopted_ && host_ != 0 && !std::exchange(killed_, true)) ::kill(host_, SIGKILL);
  if (is_ending && host_ == 0 && !adopted_) drop_tasks();
  if (!ready_ || killed_) return;
  poller.watch(ready_.get(), POLLIN, [this] {
    char byte = 0;
    if (const UniqueFd ready = std::move(ready_); ready && ::read(ready.get(), &byte, 1) == 1) adopt_tasks();
  });
}

void PluginHost::adopt_tasks() {
  adopted_ = true;
  running_ = hosting_.tasks.size();
  std::vector<std::uint32_t> lost;
  for (std::uint32_t index = 0; index < hosting_.tasks.size(); ++index) {
    auto& task = hosting_.tasks[index];
    const pid_t pid = pids_.get()[index];
    task.on_start(pid);
    if (!is_child(pid)) {
      lost.push_back(index);
      continue;
    }
    family_.adopt(pid, std::move(task.process), [this, index](const Ended& ended) { on_task_end(index, ended); });
  }
  std::ignore = write_all(gate_.get(), std::string(hosting_.tasks.size() - lost.size(), 'g'));
  gate_.reset();
  for (const auto index : lost) on_task_end(index, {.exit = {.signal = SIGKILL}});
}

void PluginHost::on_task_end(std::uint32_t task, const Ended& ended) {
  const TaskEnd end{task, static_cast<int>(ended.exit.code << 8 | ended.exit.signal)};
  std::ignore = ::write(ends_.get(), &end, sizeof end);
  if (--running_ == 0) ends_.reset();
  hosting_.tasks[task].on_end(ended);
}

void PluginHost::on_host_end(const Ended& ended) {
  host_ = 0;
  auto text = take_messages(messages_.get());
  if (!adopted_ && !killed_) {
    const auto lines = split(text, "\n");
    const auto last = lines.empty() ? std::string_view() : lines.back();
    const auto start = last.find("spank: ");
    events_.fail(start == std::string_view::npos ? "a SPANK plugin ended its process" : printable(last.substr(start)),
                 ended.exit.code == kNodeFault && start != std::string_view::npos);
  }
  if (!text.empty()) events_.say(std::move(text));
  if (!adopted_) drop_tasks();
}

void PluginHost::drop_tasks() {
  ready_.reset();
  gate_.reset();
  const auto exit = killed_ ? ExitStatus{.signal = SIGKILL} : ExitStatus{.code = 1};
  for (auto& task : std::exchange(hosting_.tasks, {})) task.on_end({.exit = exit, .never_began = true});
}

}  // namespace sluice::supervisor
