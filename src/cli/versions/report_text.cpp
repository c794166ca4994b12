#include "cli/versions/report_text.h"

#include <array>

#include "base/text.h"
#include "base/time.h"
#include "render/json_text.h"

namespace sluice::cli {
namespace {

using render::json_string;

template <class Enum>
const char* word_for(Enum value, std::array<const char*, 3> words) {
  const auto position = static_cast<std::size_t>(value);
  return position < words.size() ? words[position] : "?";
}

std::string alteration_text(const PlannedChange& change, const Alteration& altered) {
  const auto& [key, before, after] = altered;
  if (change.kind == "file" && key.empty()) return before.empty() ? "+ " + after : "- " + before;
  if (change.verb == PlannedChange::Verb::Add) return format("{}={}", key, after);
  const auto shown = [](const std::string& value) { return value.empty() ? "(unset)" : value; };
  return format("{}{}{} -> {}", key, key.empty() ? "" : ": ", shown(before), shown(after));
}

std::string change_text(const PlannedChange& change) {
  const auto& altered = change.alterations;
  const bool fits_one_line = change.kind != "file" && altered.size() == 1 && altered.front().key.empty();
  auto text = printable(format("{} {} {}{}{}", word_for(change.verb, {"+", "~", "-"}), change.kind, change.name,
                               fits_one_line ? ": " + alteration_text(change, altered.front()) : "",
                               word_for(change.effect, {"", " (for new jobs)", " (at the next start)"})));
  const auto add = [&](const std::string& line) { text += "\n    " + printable(line); };
  for (const auto& one : altered) {
    if (!fits_one_line) add(alteration_text(change, one));
  }
  const bool names_nodes =
      change.kind == "node" || (change.kind == "partition" && change.verb == PlannedChange::Verb::Add);
  if (!change.nodes.empty() && !names_nodes) add("on nodes " + change.nodes);
  if (change.job_count != 0) {
    add(format("affects {}: {}{}", counted(change.job_count, "job"), join(change.jobs),
               change.job_count > change.jobs.size() ? ",..." : ""));
  }
  return text + "\n";
}

template <class Item>
std::string json_list(const std::vector<Item>& items, auto json_of, std::string_view separator = ", ") {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.push_back(json_of(item));
  return format("[{}]", join(texts, separator));
}

std::string change_json(const PlannedChange& change) {
  const auto alteration = [](const Alteration& one) {
    return format(R"({{"key": {}, "before": {}, "after": {}}})", json_string(one.key), json_string(one.before),
                  json_string(one.after));
  };
  return format(
      "\n    "
      R"({{"verb": "{}", "kind": {}, "name": {}, "effect": "{}", "alterations": {}, "nodes": {}, "job_count": {}, )"
      R"("jobs": {}}})",
      word_for(change.verb, {"add", "change", "remove"}), json_string(change.kind), json_string(change.name),
      word_for(change.effect, {"at_once", "new_jobs", "next_start"}), json_list(change.alterations, alteration),
      json_string(change.nodes), change.job_count, json_list(change.jobs, json_string));
}

std::string entry_json(const wire::VersionEntry& entry) {
  return format(
      "\n    "
      R"({{"number": {}, "time": {}, "user": {}, "changes": {}, "message": {}}})",
      entry.number, entry.time, json_string(entry.user), entry.changes, json_string(entry.message));
}

}  // namespace

std::string counted(std::uint64_t number, std::string_view noun) {
  return format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

std::string changes_text(const wire::VersionReport& report) {
  std::string text;
  for (const auto& change : report.changes) text += change_text(change);
  if (report.change_count > report.changes.size())
    text += format("and {} more\n", report.change_count - report.changes.size());
  if (report.has_more_jobs) text += "The queue is long, and later jobs were not searched.\n";
  return text;
}

std::string nodes_text(const wire::VersionReport& report) {
  if (report.in_force == 0) return {};
  auto text = format("Confirmed by {}.\n", counted(report.nodes_confirmed, "node"));
  const auto add = [&](const wire::NodeCount& nodes, std::string_view what) {
    if (nodes.count != 0) text += format("{} ({}): {}\n", what, nodes.count, nodes.names);
  };
  add(report.nodes_away, "Not connected, and will get it before any job");
  add(report.nodes_behind, "Connected, but have not confirmed it");
  add(report.nodes_failed, "Could not take it");
  if (report.nodes_failed.count != 0) text += format("    {}\n", printable(report.node_fault));
  return text;
}

std::string history_text(const wire::VersionReport& report) {
  const auto row = [](const auto&... cells) {
    auto line = format("{:>7}{:1} {:19} {:10} {:>7} {}", cells...);
    return line.erase(line.find_last_not_of(' ') + 1) + "\n";
  };
  auto text = row("VERSION", "", "TIME", "USER", "CHANGES", "MESSAGE");
  for (const auto& [number, time, user, message, changes, digest] : report.history) {
    text += row(number, number == report.in_force && number != 0 ? "*" : "", format_instant(time),
                user.empty() ? "-" : printable(user), changes, printable(message));
  }
  return text;
}

std::string report_json(const wire::VersionReport& report) {
  const auto nodes = [](const wire::NodeCount& some) {
    return format(R"({{"count": {}, "names": {}}})", some.count, json_string(some.names));
  };
  return format(R"({{
  "version": {},
  "change_count": {},
  "changes": {},
  "warnings": {},
  "edited_files": {},
  "nodes": {{"confirmed": {}, "behind": {}, "away": {}, "failed": {}, "fault": {}}},
  "versions": {}
}}
)",
                report.in_force, report.change_count, json_list(report.changes, change_json, ","),
                json_list(report.warnings, json_string), json_string(report.edited_files), report.nodes_confirmed,
                nodes(report.nodes_behind), nodes(report.nodes_away), nodes(report.nodes_failed),
                json_string(report.node_fault), json_list(report.history, entry_json, ","));
}

}  // namespace sluice::cli
