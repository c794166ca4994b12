#include "migrate/reservations.h"

#include <algorithm>

#include "base/text.h"

namespace sluice::migrate {
namespace {

constexpr std::string_view kAsShown[] = {"Users",    "Groups",   "Accounts",      "QOS",        "AllowedPartitions",
                                         "Licenses", "Features", "MaxStartDelay", "BurstBuffer"};

// Whether it has only some cores of its nodes.
Result<bool> is_partial(const Slurm& slurm, const Fields& shown) {
  const auto nodes = slurm.ask({"sinfo", "-ahN", "-n", std::string(value_of(shown, "Nodes")), "-o", "%N %X %Y"});
  if (!nodes) return fail(nodes.error());
  std::map<std::string_view, std::uint64_t> cores;
  for (const auto line : split(*nodes, "\n")) {
    if (const auto words = split(line, " "); words.size() == 3)
      cores[words[0]] =
          parse_number<std::uint64_t>(words[1]).value_or(1) * parse_number<std::uint64_t>(words[2]).value_or(1);
  }
  std::uint64_t all = 0;
  for (const auto& [node, count] : cores) all += count;
  return parse_number<std::uint64_t>(value_of(shown, "CoreCnt")).value_or(all) < all;
}

Result<EditReservation> as_request(const Slurm& slurm, std::string_view text, Instant now) {
  const auto shown = read_words(text);
  EditReservation edit{.name = std::string(value_of(shown, "ReservationName")), .asked_at = now};
  const auto set = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) edit.changes.push_back({std::string(key), std::string(value)});
  };
  for (const auto key : kAsShown) set(key, value_of(shown, key));
  auto flags = split_copy(value_of(shown, "Flags"));
  const auto has = [&](std::string_view flag) { return std::ranges::count(flags, flag) != 0; };
  const auto start = parse_number<Instant>(value_of(shown, "StartTime")).value_or(now);
  const auto end = parse_number<Instant>(value_of(shown, "EndTime")).value_or(now);
  const bool repeats =
      std::ranges::any_of(flags, [](const auto& flag) { return flag.ends_with("LY") || flag.starts_with("WEEK"); });
  if (has("TIME_FLOAT")) {
    set("StartTime", format("now+{}seconds", std::max<Seconds>(start - now, 0)));
    set("Duration", value_of(shown, "Duration"));
  } else {
    set("StartTime", format("uts{}", repeats ? start : std::max(start, now)));
    set("EndTime", format("uts{}", end));
  }
  const auto nodes = value_of(shown, "Nodes");
  if (has("PART_NODES") || has("ALL_NODES")) {
    set("Nodes", "ALL");
    if (has("PART_NODES")) set("PartitionName", value_of(shown, "PartitionName"));
  } else if (has("REPLACE") || has("REPLACE_DOWN")) {
    set("NodeCnt", value_of(shown, "NodeCnt"));
    set("PartitionName", value_of(shown, "PartitionName"));
  } else if (!nodes.empty()) {
    set("Nodes", nodes);
    const auto partial = is_partial(slurm, shown);
    if (!partial) return fail(partial.error());
    if (*partial) set("CoreCnt", value_of(shown, "CoreCnt"));
  }
  std::erase_if(flags, [](const auto& flag) { return flag == "SPEC_NODES" || flag == "ALL_NODES"; });
  set("Flags", join(flags));
  return edit;
}

}  // namespace

Result<std::vector<EditReservation>> read_reservations(const Slurm& slurm, Instant now) {
  const auto text = slurm.ask({"scontrol", "show", "reservation"});
  if (!text) return fail(text.error());
  std::vector<EditReservation> requests;
  for (const auto record : cut_at(*text, "\n\n")) {
    if (!trim(record).starts_with("ReservationName=")) continue;
    auto request = as_request(slurm, record, now);
    if (!request) return fail(request.error());
    requests.push_back(std::move(*request));
  }
  return requests;
}

}  // namespace sluice::migrate
