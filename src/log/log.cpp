#include "log/log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <tuple>
#include <utility>

#include "base/file.h"
#include "base/process.h"

namespace sluice::log {
namespace {

// By Slurm's number for each.
constexpr std::array<std::pair<std::string_view, Level>, 10> kLevels{{
    {"quiet", Level::Error},
    {"fatal", Level::Error},
    {"error", Level::Error},
    {"info", Level::Info},
    {"verbose", Level::Info},
    {"debug", Level::Debug},
    {"debug2", Level::Debug},
    {"debug3", Level::Debug},
    {"debug4", Level::Debug},
    {"debug5", Level::Debug},
}};
constexpr std::array<std::string_view, 4> kPrefixes{"error: ", "warning: ", "", "debug: "};
constexpr std::array<int, 4> kSeverities{LOG_ERR, LOG_WARNING, LOG_INFO, LOG_DEBUG};
constexpr int kNoSyslog = -1;

std::atomic<Level> threshold = Level::Info;
std::atomic<int> syslog_threshold = kNoSyslog;
// Set before any thread starts. The path is never freed, since a signal may come while the program exits.
bool to_journal = false;
int file = -1;
const char* file_path = nullptr;

int open_file() { return ::open(file_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0600); }

// If it cannot be opened, lines go on to the old one.
void reopen_file(int /*signal*/) {
  const int saved = errno;
  if (const int fresh = file < 0 ? -1 : open_file(); fresh >= 0) {
    ::dup3(fresh, file, file == STDERR_FILENO ? 0 : O_CLOEXEC);
    ::close(fresh);
  }
  errno = saved;
}

std::string time_stamp() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  // Breaking a time down costs more than the rest of a line.
  thread_local std::time_t second = 0;
  thread_local std::array<char, 32> text{};
  if (std::tm date{}; std::exchange(second, now.tv_sec) != now.tv_sec) {
    std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", ::localtime_r(&second, &date));
  }
  return format("[{}.{:03}] ", text.data(), now.tv_nsec / 1'000'000);
}

// A log on a full disk must not stop the daemon, and there is nowhere else to complain.
void put(int fd, std::string_view head, std::string_view text) {
  std::ignore = write_all(fd, format("{}{}\n", head, text));
}

bool is_for_files(Level level) { return level <= threshold.load(std::memory_order_relaxed); }
bool is_for_syslog(Level level) { return static_cast<int>(level) <= syslog_threshold.load(std::memory_order_relaxed); }

}  // namespace

std::optional<Level> parse_level(std::string_view text) {
  if (const auto number = parse_number<std::size_t>(text); number && *number < kLevels.size()) {
    return kLevels[*number].second;
  }
  for (const auto& [name, level] : kLevels) {
    if (iequals(name, text)) return level;
  }
  return std::nullopt;
}

void set_level(Level level) { threshold = level; }

void set_syslog_level(std::string_view level) {
  const auto parsed = iequals(level, "quiet") ? std::nullopt : parse_level(level);
  syslog_threshold = parsed ? static_cast<int>(*parsed) : kNoSyslog;
}

bool enabled(Level level) { return is_for_files(level) || is_for_syslog(level); }

Result<> open(const char* program, const std::string& path, bool required) {
  ::openlog(program, LOG_PID, LOG_DAEMON);
  struct stat stream{};
  struct stat named{};
  ::fstat(STDERR_FILENO, &stream);
  to_journal = environment_value("JOURNAL_STREAM") == format("{}:{}", stream.st_dev, stream.st_ino);
  file_path = ::strdup(path.c_str());
  if (::stat(file_path, &named) == 0 && named.st_dev == stream.st_dev && named.st_ino == stream.st_ino) {
    file = STDERR_FILENO;
  } else if (required) {
    SLUICE_TRY(make_folders(std::string(folder_of(path)), 0755));
    file = open_file();
    if (file < 0) return fail_errno(path);
  }
  std::signal(SIGUSR2, reopen_file);
  return {};
}

void write(Level level, std::string_view line) {
  const auto text = format("{}{}", kPrefixes[static_cast<std::size_t>(level)], printable(line));
  const int severity = kSeverities[static_cast<std::size_t>(level)];
  // The journal takes syslog's messages too, and would have the line twice.
  if (is_for_syslog(level) && !(to_journal && is_for_files(level))) ::syslog(severity, "%s", text.c_str());
  if (!is_for_files(level)) return;
  put(STDERR_FILENO, to_journal ? format("<{}>", severity) : time_stamp(), text);
  if (file > STDERR_FILENO) put(file, time_stamp(), text);
}

}  // namespace sluice::log
