// What a job or step takes from the process that submits it.
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_map>

#include "base/process.h"
#include "cli/command.h"
#include "cli/submit/submission.h"
#include "model/job_environment.h"
#include "model/limits.h"
#include "model/resource_limits.h"

namespace sluice::cli {
namespace {

// Splits at commas outside quotes. Quotes around a whole entry are dropped; those around only a value are part of it.
std::vector<std::string_view> export_entries(std::string_view list) {
  std::vector<std::string_view> entries;
  while (!list.empty()) {
    auto end = list.find_first_of(",'\"");
    while (end != std::string_view::npos && list[end] != ',') {
      const auto closing = list.find(list[end], end + 1);
      end = list.find_first_of(",'\"", (closing == std::string_view::npos ? end : closing) + 1);
    }
    auto entry = list.substr(0, end);
    list.remove_prefix(std::min(entry.size() + 1, list.size()));
    if (entry.size() > 1 && entry.front() == entry.back() && (entry[0] == '"' || entry[0] == '\'')) {
      entry = entry.substr(1, entry.size() - 2);
    }
    if (!entry.empty()) entries.push_back(entry);
  }
  return entries;
}

OrExit<std::string> read_export_file(const std::string& name) {
  if (name.empty()) return {};
  const auto fd = parse_number<int>(name);
  auto text = fd > STDERR_FILENO ? read_all(*fd, kMaxEnvironmentBytes) : read_file(name, kMaxEnvironmentBytes);
  if (text) return std::move(*text);
  return report({format("Could not open user environment file {}: {}", name, describe(text.error())), 1});
}

OrExit<> select_variables(const JobRequest& request, Environment& environment) {
  const auto file = read_export_file(request.export_file);
  if (!file) return std::unexpected(file.error());
  bool all = request.exports.empty() && request.export_file.empty();
  bool nil = false;
  // By name; without a value, it is this process's that is wanted.
  std::unordered_map<std::string_view, std::string_view> named;
  for (const auto entry : split(*file, std::string(1, '\0'))) {
    if (entry.contains('=')) named[variable_name(entry)] = entry;
  }
  for (const auto entry : export_entries(request.exports)) {
    all |= iequals(entry, "ALL");
    nil |= iequals(entry, "NIL");
    if (entry.starts_with('=')) return report({}, "export");
    named[variable_name(entry)] = entry;
  }
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable = *each;
    const auto found = named.find(variable_name(variable));
    const bool wanted = found != named.end() ? !found->second.contains('=') : all || variable.starts_with("SLURM_");
    if (wanted && variable.contains('=')) environment.variables.emplace_back(variable);
  }
  for (const auto& [name, entry] : named) {
    if (entry.contains('=')) environment.variables.emplace_back(entry);
  }
  environment.load_login = !nil && (request.get_user_env || (!all && !request.exports.empty()));
  return {};
}

OrExit<> select_limits(const std::optional<std::string>& propagate, Environment& environment) {
  const auto names = split(propagate ? std::string_view(*propagate) : "ALL");
  const auto is_named = [&](std::string_view wanted) {
    return std::ranges::any_of(names, [&](auto name) { return iequals(name, wanted); });
  };
  for (const auto name : names) {
    if (iequals(name, "ALL") || iequals(name, "NONE")) continue;
    if (std::ranges::none_of(kPropagatedLimits, [&](const auto& limit) { return iequals(limit.name, name); })) {
      return report({format("Bad rlimit name: {}\n--propagate={} is not valid.", name, *propagate), 1});
    }
  }
  for (const auto& [name, resource] : kPropagatedLimits) {
    if (rlimit limit{}; (is_named("ALL") || is_named(name)) && ::getrlimit(resource, &limit) == 0) {
      environment.limits.push_back({resource, limit.rlim_cur, propagate.has_value()});
    }
  }
  return {};
}

std::uint32_t chosen_umask() {
  const auto asked = environment_value("SLURM_UMASK").value_or("");
  std::uint32_t mask = 0;
  if (std::from_chars(asked.begin(), asked.end(), mask, 8).ec == std::errc{} && mask <= 0777) return mask;
  mask = ::umask(0);
  ::umask(mask);
  return mask;
}

}  // namespace

OrExit<Environment> capture_environment(const JobRequest& request) {
  Environment environment{.umask = chosen_umask(), .priority = ::getpriority(PRIO_PROCESS, 0)};
  SLUICE_TRY(select_variables(request, environment));
  SLUICE_TRY(select_limits(request.propagate, environment));
  std::size_t bytes = 0;
  for (const auto& variable : environment.variables) bytes += variable.size() + 1;
  if (bytes > kMaxEnvironmentBytes)
    return report({format("the environment exceeds {} bytes", kMaxEnvironmentBytes), 1});
  return environment;
}

}  // namespace sluice::cli
