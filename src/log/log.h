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
