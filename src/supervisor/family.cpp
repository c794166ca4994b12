#include "supervisor/family.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "supervisor/process_tree.h"

namespace sluice::supervisor {
namespace {

// A process that was forked just as its parent was killed is caught by the next round.
constexpr Milliseconds kKillRoundMs = 50;
constexpr Milliseconds kCompanionGraceMs = 10'000;
constexpr int kMaxStopRounds = 16;

bool is_orphan(pid_t pid) {
  if (parent_of(pid) == 0) return false;
  while (pid > 1 && pid != ::getpid()) pid = parent_of(pid);
  return pid != ::getpid();
}

}  // namespace

Result<pid_t> Family::start(ProcessPlan plan, OnEnd on_end, Role role) {
  auto process = std::make_unique<Process>(std::move(plan), user_, enclosure_.fence());
  const auto pid = process->start();
  if (pid) adopt(*pid, std::move(process), std::move(on_end), role);
  return pid;
}

void Family::add_attendant(pid_t pid) {
  attendant_ = pid;
  childless_ = false;
}

void Family::kill_attendant() {
  if (attendant_ != 0) ::kill(std::exchange(attendant_, 0), SIGKILL);
}

void Family::adopt(pid_t pid, std::unique_ptr<Process> process, OnEnd on_end, Role role) {
  childless_ = false;
  children_.emplace(pid, Child{std::move(process), std::move(on_end), role});
  if (suspended_ && role == Role::Member) ::kill(pid, SIGSTOP);
}

void Family::reap() {
  while (true) {
    auto [pid, status, used] = reaper_.reap();
    if (pid <= 0) {
      childless_ = pid < 0;
      return;
    }
    if (pid == attendant_) {
      attendant_ = 0;
      continue;
    }
    const auto child = children_.extract(pid);
    if (child) add_usage(used, child.mapped().peaks);
    add_usage(usage_, used);
    if (!child || !child.mapped().on_end) continue;
    Ended ended{.setup_failure = child.mapped().process ? child.mapped().process->setup_failure() : "", .usage = used};
    if (WIFSIGNALED(status)) {
      ended.exit.signal = WTERMSIG(status);
      ended.core_dumped = WCOREDUMP(status);
    } else {
      ended.exit.code = WEXITSTATUS(status);
    }
    child.mapped().on_end(ended);
  }
}

// The kernel tells only the peak of the biggest single process. Samples come at doubling times at first, so that
// short jobs get some too.
void Family::sample_memory(Poller& poller) {
  if (const Milliseconds now = now_ms(); now >= next_sample_) {
    Usage all;
    for (auto& [pid, child] : children_) {
      Usage present;
      add_memory(present, pid);
      visit_descendants(pid, [&](const HeldProcess& process) {
        add_memory(present, process.pid());
        return true;
      });
      add_usage(child.peaks, present);
      all.max_rss_bytes += present.max_rss_bytes;
      all.max_virtual_bytes += present.max_virtual_bytes;
    }
    add_usage(peaks_, all);
    next_sample_ = now + std::min(now - begun_, gather_interval_);
  }
  poller.wake_at(next_sample_);
}

void Family::tend(Poller& poller) {
  if (gather_interval_ != 0 && !children_.empty()) sample_memory(poller);
  if (!kill_time_ || empty()) return;
  const Milliseconds now = now_ms();
  if (companions_kill_time_ && now >= *companions_kill_time_) {
    for (auto& [pid, child] : children_) child.role = Role::Member;
  }
  if (now >= *kill_time_) {
    kill_round();
    kill_time_ = now + kKillRoundMs;
  }
  // No signal tells of the end of an orphan that has left the tree.
  poller.wake_at(childless_ ? std::min(*kill_time_, now + kKillRoundMs) : *kill_time_);
}

// No fork outruns the kill of a cgroup, but that would not spare companions.
void Family::kill_round() {
  bool has_companion = false;
  for (const pid_t child : children_of(::getpid())) {
    if (is_companion(child)) {
      has_companion = has_companion || child != attendant_;
    } else {
      kill_group_of(child);
    }
  }
  std::set<pid_t> reached;
  if (!signal_others(SIGKILL, reached)) return resisting_since_.reset();
  if (!resisting_since_) resisting_since_ = now_ms();
  if (!has_companion) enclosure_.kill();
}

void Family::abandon() {
  for (auto& [pid, child] : children_) child.role = Role::Member;
  kill_round();
}

bool Family::is_companion(pid_t pid) const {
  const auto child = children_.find(pid);
  return pid == spared_ || pid == attendant_ || (child != children_.end() && child->second.role == Role::Companion);
}

bool Family::signal_others(int number, std::set<pid_t>& reached) {
  const std::size_t before = reached.size();
  visit_descendants(::getpid(), [&](const HeldProcess& process) {
    if (is_companion(process.pid())) return false;
    if (reached.insert(process.pid()).second) process.signal(number);
    return true;
  });
  if (enclosure_.loses_orphans()) {
    for (const pid_t pid : enclosure_.members()) {
      if (reached.contains(pid) || !is_orphan(pid)) continue;
      HeldProcess(pid).signal(number);
      reached.insert(pid);
    }
  }
  return reached.size() != before;
}

void Family::signal(int number) {
  std::set<pid_t> reached;
  signal_others(number, reached);
}

void Family::set_suspended(bool suspended) {
  if (std::exchange(suspended_, suspended) == suspended) return;
  if (!suspended) return signal(SIGCONT);
  std::set<pid_t> stopped;
  for (int round = 0; round < kMaxStopRounds && signal_others(SIGSTOP, stopped);) ++round;
}

void Family::end(int number, Seconds grace) {
  const Milliseconds deadline = now_ms() + (number == SIGKILL ? 0 : grace * 1000);
  kill_time_ = std::min(kill_time_.value_or(deadline), deadline);
  companions_kill_time_ = *kill_time_ + kCompanionGraceMs;
  suspended_ = false;
  if (number == SIGKILL) return;
  signal(SIGCONT);
  signal_others(number, warned_);
}

void Family::clear_leftovers() {
  if (!kill_time_) {
    kill_time_ = now_ms();
  } else if (!warned_.empty()) {
    signal_others(SIGTERM, warned_);
  }
}

void Family::measure(std::span<const pid_t> roots, std::span<wire::TaskUsage> tasks) const {
  if (tasks.empty()) return;
  const auto add_tree = [](wire::TaskUsage& task, pid_t root) {
    add_running(task, root);
    visit_descendants(root, [&](const HeldProcess& process) {
      add_running(task, process.pid());
      return true;
    });
  };
  for (std::size_t index = 0; index < roots.size(); ++index) add_tree(tasks[index], roots[index]);
  for (const pid_t pid : children_of(::getpid())) {
    if (!children_.contains(pid) && pid != spared_ && pid != attendant_) add_tree(tasks.front(), pid);
  }
}

}  // namespace sluice::supervisor
