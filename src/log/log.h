// A daemon's log: one line for each event, naming the job or node. Control characters in it are escaped.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace sluice::log {

enum class Level { Error, Warning, Info, Debug };

// Slurm's names and numbers: quiet, fatal, error, info, verbose, debug, debug2, ...
std::optional<Level> parse_level(std::string_view text);
void set_level(Level level);
bool enabled(Level level);
// Lines of this level and above also go to syslog, with their severity. Without a level, or if it is quiet, none do.
void set_syslog_level(std::string_view level);

// For a daemon, once. Where standard error is the journal, lines then carry a severity in place of the time. Where it
// is the file at `path`, SIGUSR2 opens that anew. Otherwise, if the file is `required`, lines go to both.
Result<> open(const char* program, const std::string& path, bool required);

// To standard error, which `sluice up` points at the log file. Any thread may call it.
void write(Level level, std::string_view line);

template <class... Args>
void at(Level level, fmt::format_string<Args...> pattern, Args&&... args) {
  if (enabled(level)) write(level, format(pattern, std::forward<Args>(args)...));
}
template <class... Args>
void error(fmt::format_string<Args...> pattern, Args&&... args) {
  at(Level::Error, pattern, std::forward<Args>(args)...);
}
template <class... Args>
void warning(fmt::format_string<Args...> pattern, Args&&... args) {
  at(Level::Warning, pattern, std::forward<Args>(args)...);
}
template <class... Args>
void info(fmt::format_string<Args...> pattern, Args&&... args) {
  at(Level::Info, pattern, std::forward<Args>(args)...);
}
template <class... Args>
void debug(fmt::format_string<Args...> pattern, Args&&... args) {
  at(Level::Debug, pattern, std::forward<Args>(args)...);
}

}  // namespace sluice::log
