#include "model/reservation.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "base/hostlist.h"
#include "base/text.h"
#include "base/time.h"
#include "base/time_units.h"

namespace sluice {
namespace {

using enum ReservationFlag;

constexpr Seconds kDefaultPurgeAfter = 5 * 60;

// A word may be cut short to `least` letters.
struct Word {
  std::string_view name;
  std::size_t least;

  bool matches(std::string_view typed) const { return typed.size() >= least && istarts_with(name, typed); }
};

// In ReservationFlag's order.
constexpr auto kFlagWords = std::to_array<Word>({
    {"MAINT", 3},
    {"FLEX", 2},
    {"OVERLAP", 1},
    {"IGNORE_JOBS", 1},
    {"HOURLY", 1},
    {"DAILY", 1},
    {"WEEKDAY", 5},
    {"WEEKEND", 5},
    {"WEEKLY", 5},
    {"SPEC_NODES", 4},
    {"ALL_NODES", 3},
    {"ANY_NODES", 2},
    {"STATIC_ALLOC", 2},
    {"PART_NODES", 2},
    {"TIME_FLOAT", 1},
    {"REPLACE", 3},
    {"REPLACE_DOWN", 8},
    {"PURGE_COMP", 2},
    {"NO_HOLD_JOBS_AFTER_END", 1},
    {"MAGNETIC", 3},
    {"USER_DELETE", 1},
    {"FORCE_START", 2},
});

struct KeyWord : Word {
  bool takes_sign = false;
};

constexpr auto kKeys = std::to_array<KeyWord>({
    {{"ReservationName", 1}},
    {{"Accounts", 1}, true},
    {{"AllowedPartitions", 2}, true},
    {{"Comment", 3}},
    {{"CoreCnt", 3}},
    {{"Duration", 1}, true},
    {{"EndTime", 1}},
    {{"Features", 2}},
    {{"Flags", 2}, true},
    {{"Groups", 1}, true},
    {{"Licenses", 1}},
    {{"MaxStartDelay", 1}},
    {{"Nodes", 1}, true},
    {{"NodeCnt", 5}},
    {{"PartitionName", 1}},
    {{"QOS", 1}, true},
    {{"Skip", 2}},
    {{"StartTime", 2}},
    {{"TRES", 1}},
    {{"TRESPerNode", 5}},
    {{"Users", 1}, true},
});

std::optional<ReservationFlag> find_flag(std::string_view typed) {
  if (Word{"LICENSE_ONLY", 1}.matches(typed)) return AnyNodes;
  if (Word{"MAINTENANCE", 3}.matches(typed)) return Maintenance;
  const auto* found = std::ranges::find_if(kFlagWords, [&](const Word& word) { return word.matches(typed); });
  if (found == kFlagWords.end()) return std::nullopt;
  return static_cast<ReservationFlag>(found - kFlagWords.begin());
}

std::tm local_time(Instant time) {
  const std::time_t seconds = time;
  std::tm fields{};
  ::localtime_r(&seconds, &fields);
  return fields;
}

Instant add_days(Instant time, std::int64_t days) {
  auto fields = local_time(time);
  fields.tm_mday += static_cast<int>(days);
  fields.tm_isdst = -1;
  return std::mktime(&fields);
}

}  // namespace

Result<Setting> read_reservation_setting(const Setting& given, Instant now) {
  std::string_view typed = given.key;
  const auto sign = typed.ends_with('+') || typed.ends_with('-') ? typed.substr(typed.size() - 1) : "";
  typed.remove_suffix(sign.size());
  if (iequals(typed, "NodeCount")) typed = "NodeCnt";
  if (iequals(typed, "CoreCount") || iequals(typed, "CPUCnt") || iequals(typed, "CPUCount")) typed = "CoreCnt";
  const auto* key = std::ranges::find_if(kKeys, [&](const Word& known) { return known.matches(typed); });
  if (key == kKeys.end()) return fail(format("{} is not a supported key of reservations", printable(typed)));
  if (!sign.empty() && !key->takes_sign) return fail(format("{} does not take {}=", key->name, sign));
  Setting setting{format("{}{}", key->name, sign), given.value};
  if (key->name == "StartTime" || key->name == "EndTime") {
    const auto time = parse_instant(setting.value, now);
    if (!time) return fail(format("Invalid time in {}={}", key->name, printable(given.value)));
    setting.value = std::to_string(*time);
  }
  return setting;
}

Result<> edit_flags(Reservation& reservation, std::string_view list, bool removing) {
  for (auto word : split(list)) {
    if (word.starts_with('+') || word.starts_with('-')) {
      removing = word.starts_with('-');
      word.remove_prefix(1);
    }
    const auto [name, value] = split_once(word, '=');
    const auto flag = find_flag(name);
    if (!flag || flag == NamedNodes || flag == AllNodes || (value && flag != PurgeIdle)) {
      return fail(format("{} is not a supported flag of reservations", printable(word)));
    }
    reservation.set(*flag, !removing);
    if (flag != PurgeIdle) continue;
    const auto after = value ? parse_time_limit(*value) : kDefaultPurgeAfter;
    if (!after || *after >= kForever) return fail(format("Invalid time in {}", printable(word)));
    reservation.purge_after = *after;
  }
  return {};
}

std::string flag_names(const Reservation& reservation) {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < kFlagWords.size(); ++index) {
    const auto flag = static_cast<ReservationFlag>(index);
    if (!reservation.has(flag)) continue;
    names.emplace_back(flag == StaticNodes ? "STATIC" : kFlagWords[index].name);
    if (flag == PurgeIdle) names.back() += "=" + format_duration_padded(reservation.purge_after);
  }
  return join(names);
}

std::vector<NodeIndex> nodes_of(const ClusterConfig& config, const Reservation& reservation) {
  std::vector<NodeIndex> nodes;
  for (const auto& name : expand_hostlist(reservation.nodes).value_or(std::vector<std::string>{})) {
    if (const auto node = find_node(config, name)) nodes.push_back(*node);
  }
  std::ranges::sort(nodes);
  return nodes;
}

std::uint32_t reserved_count(const Reservation& reservation, std::string_view license, std::string_view layer) {
  for (const auto& held : reservation.licenses) {
    if (held.name == license && iequals(held.layer, layer)) return held.count;
  }
  return 0;
}

Period present_period(const Reservation& reservation, Instant now) {
  const auto [begin, end] = reservation.period;
  if (!reservation.has(Floating)) return {begin, end};
  const auto moved = now + reservation.lead;
  return reservation.fixed_end ? Period{std::min(moved, end), end} : Period{moved, moved + end - begin};
}

int recurrences(const Reservation& reservation) {
  return static_cast<int>(std::ranges::count_if(std::array{Hourly, Daily, Weekday, Weekend, Weekly},
                                                [&](ReservationFlag flag) { return reservation.has(flag); }));
}

bool suits_day(const Reservation& reservation, Instant time) {
  if (!reservation.has(Weekday) && !reservation.has(Weekend)) return true;
  const int day = local_time(time).tm_wday;
  return (day == 0 || day == 6) == reservation.has(Weekend);
}

std::optional<Period> period_after(const Reservation& reservation, Instant time) {
  const auto [first, first_end] = reservation.period;
  if (first_end > time) return reservation.period;
  if (recurrences(reservation) == 0) return std::nullopt;
  const auto length = first_end - first;
  if (reservation.has(Hourly)) {
    const auto begin = first + ((time - first_end) / kHour + 1) * kHour;
    return Period{begin, begin + length};
  }
  for (auto days = (time - first_end) / kWeek * 7;; days += reservation.has(Weekly) ? 7 : 1) {
    const auto begin = add_days(first, days);
    if (begin + length > time && suits_day(reservation, begin)) return Period{begin, begin + length};
  }
}

bool overlap_in_time(const Reservation& a, const Reservation& b) {
  // Once both have begun, all repeats within a week.
  const auto from = std::max(a.period.begin, b.period.begin);
  for (auto time = from; time <= from + 2 * kWeek;) {
    const auto one = period_after(a, time);
    const auto other = period_after(b, time);
    if (!one || !other) return false;
    time = std::max(one->begin, other->begin);
    if (time < std::min(one->end, other->end)) return true;
  }
  return false;
}

bool is_in_force(const Reservation& reservation, Instant now) {
  if (reservation.has(Floating)) return reservation.lead == 0;
  return reservation.period.begin <= now && now < reservation.period.end;
}

}  // namespace sluice
