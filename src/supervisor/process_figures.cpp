#include "supervisor/process_figures.h"

#include <unistd.h>

#include <algorithm>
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
  task.virtual_bytes += stat[VirtualBytes];
  task.major_faults += stat[MajorFaults] + stat[ChildMajorFaults];
}

void add_reaped(Usage& total, const rusage& reaped) {
  total.user_cpu_us += microseconds(reaped.ru_utime);
  total.system_cpu_us += microseconds(reaped.ru_stime);
  total.max_rss_bytes = std::max(total.max_rss_bytes, reaped.ru_maxrss * kKilobyte);
  total.read_bytes += reaped.ru_inblock * kBlockBytes;
  total.written_bytes += reaped.ru_oublock * kBlockBytes;
}

}  // namespace sluice::supervisor
