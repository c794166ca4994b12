#include "log/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <atomic>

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

std::atomic<Level> threshold = Level::Info;

// Never destroyed, since a thread may still log while the program exits.
spdlog::logger& logger() {
  static auto* const instance = [] {
    auto* made = new spdlog::logger("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("[%Y-%m-%dT%H:%M:%S.%e] %v");
    // A log on a full disk must not stop the daemon, and there is nowhere else to complain.
    made->set_error_handler([](const std::string& /*complaint*/) {});
    return made;
  }();
  return *instance;
}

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
bool enabled(Level level) { return level <= threshold.load(std::memory_order_relaxed); }

void write(Level level, std::string_view line) {
  const auto text = format("{}{}", kPrefixes[static_cast<std::size_t>(level)], printable(line));
  logger().log(spdlog::level::info, spdlog::string_view_t(text));
}

}  // namespace sluice::log
