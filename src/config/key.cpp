#include "config/key.h"

#include <unistd.h>

#include <array>
#include <utility>

#include "base/file.h"
#include "config/spelling.h"

namespace sluice::config {
namespace {

// Where both are set, the second holds.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kRivals{{
    {"DefMemPerCPU", "DefMemPerNode"},
    {"MaxMemPerCPU", "MaxMemPerNode"},
    {"PropagateResourceLimits", "PropagateResourceLimitsExcept"},
}};

void report_support(Support support, const Use& use, std::string_view subject, Place place, Report& report) {
  // The key's words fit only what shares its fate.
  const bool missing = use.support == Support::Inert || use.support == Support::Unenforced;
  const std::string lacks = missing ? format("this release has no {}", use.about) : "this release does not support it";
  switch (support) {
    case Support::Implemented: return;
    case Support::Unneeded:
      return report.note(place,
                         format("{} is not needed: {}", subject, (use.support == support ? use : kTuning).about));
    case Support::Inert: return report.warning(place, format("{} has no effect: {}", subject, lacks));
    case Support::Unenforced:
      return report.unenforced(place, format("{} would not be enforced, so the daemons refuse it: {}", subject, lacks));
  }
}

bool asks_for_nothing(const KeyInfo& key, const Value& value) {
  const auto fallback = parse_value(key.syntax, key.fallback);
  return value.text.empty() || (fallback && fallback->text == value.text);
}

void judge(const KeyInfo& key, const Value& value, Place place, Report& report) {
  const bool unneeded = key.use.support == Support::Unneeded;
  if (value.flags.empty()) {
    if (key.use.support == Support::Implemented || (!unneeded && asks_for_nothing(key, value))) return;
    return report_use(key.use, key.name(), place, report);
  }
  for (const auto& flag : value.flags) {
    const auto subject = [&] { return format("{}={}", key.name(), excerpt(flag.name)); };
    if (!flag.word) {
      report.warning(place,
                     format("{} is unknown and has no effect{}", subject(), suggest_word(key.syntax, flag.name)));
      continue;
    }
    const Support support = flag.word->support.value_or(key.use.support);
    if (support == Support::Implemented || (!unneeded && asks_for_nothing(key, value))) continue;
    report_support(support, key.use, subject(), place, report);
  }
}

// Patterns and search paths are resolved on the host that runs the program.
void check_program(const KeyInfo& key, const std::string& path, Place place, Report& report) {
  if (!path.contains('/') || path.find_first_of("*?[ ") != std::string::npos) return;
  const auto beside = report.file_count() == 0 ? path : resolve_path(folder_of(report.path_of({})), path);
  if (::access(beside.c_str(), X_OK) != 0) {
    report.warning(place, format("{}: this host has no program {}", key.name(), excerpt(path)));
  }
}

}  // namespace

void report_use(const Use& use, std::string_view subject, Place place, Report& report) {
  report_support(use.support, use, subject, place, report);
}

std::optional<Value> read_entry(const KeyInfo& key, const Entry& entry, Report& report) {
  if (!iequals(entry.key, key.name()))
    report.note(entry.place, format("{} is an old name for {}", entry.key, key.name()));
  auto value = parse_value(key.syntax, entry.value);
  if (!value) {
    report.error(entry.place, format("{}={}: {}", key.name(), excerpt(entry.value), value.error().detail));
    return std::nullopt;
  }
  judge(key, *value, entry.place, report);
  if (key.syntax.form == Form::Program) check_program(key, value->text, entry.place, report);
  return std::move(*value);
}

void report_unknown_key(const Entry& entry, std::string_view line, std::span<const std::string_view> known,
                        Report& report) {
  report.error(entry.place, format("unknown key '{}'{}{}{}", excerpt(entry.key), line.empty() ? "" : " for ", line,
                                   suggest(entry.key, known)));
}

std::string_view rival_of(std::string_view key) {
  const auto* found = std::ranges::find_if(kRivals, [&](const auto& rivals) { return iequals(rivals.first, key); });
  return found == kRivals.end() ? std::string_view() : found->second;
}

void report_rivals(const Entry& loser, Report& report) {
  report.warning(loser.place, format("{} has no effect beside {}", loser.key, rival_of(loser.key)));
}

const Entry* find_entry(Statement entries, std::string_view key) {
  const auto found =
      std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& entry) { return iequals(entry.key, key); });
  return found == entries.rend() ? nullptr : &*found;
}

}  // namespace sluice::config
