#include "supervisor/process_figures.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/text.h"

namespace sluice::supervisor {
namespace {

constexpr std::uint64_t kMicroseconds = 1'000'000;
constexpr std::uint64_t kKilobyte = 1024;
constexpr std::uint64_t kBlockBytes = 512;

// Numbered as in proc(5).
enum StatField : std::uint8_t {
  State = 3,
  Parent = 4,
  MajorFaults = 12,
  ChildMajorFaults = 13,
  UserTicks = 14,
  SystemTicks = 15,
  ChildUserTicks = 16,
  ChildSystemTicks = 17,
  VirtualBytes = 23,
  ResidentPages = 24,
};

std::string proc_file(pid_t pid, std::string_view name) {
  return read_file(format("/proc/{}/{}", pid, name)).value_or("");
}

class Stat {
 public:
  explicit Stat(pid_t pid) {
    const std::string text = proc_file(pid, "stat");
    // The program's name comes before, and may hold anything.
    fields_ = split_copy(std::string_view(text).substr(text.rfind(')') + 1), " ");
  }
  std::uint64_t operator[](StatField field) const {
    const std::size_t index = field - State;
    return index < fields_.size() ? parse_number<std::uint64_t>(fields_[index]).value_or(0) : 0;
  }

 private:
  std::vector<std::string> fields_;
};

std::uint64_t labelled_number(std::string_view text, std::string_view label) {
  for (const auto line : split(text, "\n")) {
    const auto words = split(line, " \t");
    if (words.size() >= 2 && words[0] == label) return parse_number<std::uint64_t>(words[1]).value_or(0);
  }
  return 0;
}

std::uint64_t microseconds(const timeval& time) { return time.tv_sec * kMicroseconds + time.tv_usec; }

}  // namespace

pid_t parent_of(pid_t pid) { return static_cast<pid_t>(Stat(pid)[Parent]); }

void add_running(wire::TaskUsage& task, pid_t pid) {
  const Stat stat(pid);
  const std::uint64_t tick = kMicroseconds / ::sysconf(_SC_CLK_TCK);
  const std::string io = proc_file(pid, "io");
  task.pids.push_back(pid);
  task.usage.user_cpu_us += (stat[UserTicks] + stat[ChildUserTicks]) * tick;
  task.usage.system_cpu_us += (stat[SystemTicks] + stat[ChildSystemTicks]) * tick;
  task.usage.max_rss_bytes += labelled_number(proc_file(pid, "status"), "VmHWM:") * kKilobyte;
  task.usage.read_bytes += labelled_number(io, "rchar:");
  task.usage.written_bytes += labelled_number(io, "wchar:");
  task.rss_bytes += stat[ResidentPages] * ::sysconf(_SC_PAGESIZE);
  task.usage.max_virtual_bytes += stat[VirtualBytes];
  task.usage.major_faults += stat[MajorFaults] + stat[ChildMajorFaults];
}

void add_memory(Usage& sum, pid_t pid) {
  const Stat stat(pid);
  sum.max_rss_bytes += stat[ResidentPages] * ::sysconf(_SC_PAGESIZE);
  sum.max_virtual_bytes += stat[VirtualBytes];
}

Reaper::Reaper() : own_io_(::open("/proc/self/io", O_RDONLY | O_CLOEXEC)) {}

std::optional<Reaper::Traffic> Reaper::traffic() const {
  std::array<char, 512> buffer{};
  const auto length = ::pread(own_io_.get(), buffer.data(), buffer.size(), 0);
  if (length <= 0) return std::nullopt;
  const std::string_view text(buffer.data(), length);
  return Traffic{labelled_number(text, "rchar:"), labelled_number(text, "wchar:"), text.size()};
}

// The kernel adds a child's reads and writes to its parent's as it is reaped. A dead child's own file is for root
// alone.
Reaped Reaper::reap() const {
  const auto before = traffic();
  Reaped reaped;
  rusage used{};
  reaped.pid = ::wait4(-1, &reaped.status, WNOHANG | __WALL, &used);
  if (reaped.pid <= 0) return reaped;
  reaped.usage = {.user_cpu_us = microseconds(used.ru_utime),
                  .system_cpu_us = microseconds(used.ru_stime),
                  .max_rss_bytes = used.ru_maxrss * kKilobyte,
                  .read_bytes = used.ru_inblock * kBlockBytes,
                  .written_bytes = used.ru_oublock * kBlockBytes,
                  .major_faults = static_cast<std::uint64_t>(used.ru_majflt)};
  if (const auto after = traffic(); before && after && after->read >= before->read + before->own_length) {
    reaped.usage.read_bytes = after->read - before->read - before->own_length;
    reaped.usage.written_bytes = after->written - before->written;
  }
  return reaped;
}

}  // namespace sluice::supervisor
