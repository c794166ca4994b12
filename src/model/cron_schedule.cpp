#include "model/cron_schedule.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "base/text.h"
#include "base/time_units.h"

namespace sluice {
namespace {

// The longest wait for a 29 February.
constexpr int kDaysSearched = 8 * 366 + 1;

struct Field {
  std::string_view name;
  unsigned least;
  unsigned most;
  std::string_view words;  // For the values from `least` on.
};

constexpr auto kFields = std::to_array<Field>({
    {"minute", 0, 59},
    {"hour", 0, 23},
    {"day of month", 1, 31},
    {"month", 1, 12, "january february march april may june july august september october november december"},
    {"day of week", 0, 7, "sunday monday tuesday wednesday thursday friday saturday"},
});

constexpr auto kShortcuts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
    {"@monthly", "0 0 1 * *"},
    {"@weekly", "0 0 * * 0"},
    {"@daily", "0 0 * * *"},
    {"@midnight", "0 0 * * *"},
    {"@hourly", "0 * * * *"},
    {"@elevenses", "0 11 * * *"},
    {"@fika", "0 15 * * *"},
    {"@teatime", "0 16 * * *"},
});

std::optional<unsigned> parse_value(const Field& field, std::string_view text) {
  unsigned value = field.least;
  for (const auto word : split(field.words, " ")) {
    if (text.size() >= 3 && istarts_with(word, text)) return value;
    ++value;
  }
  const auto number = parse_number<unsigned>(text);
  return number && *number >= field.least && *number <= field.most ? number : std::nullopt;
}

std::optional<std::uint64_t> parse_field(const Field& field, std::string_view text) {
  std::uint64_t bits = 0;
  for (Halves items{{}, text}; items.after;) {
    items = split_once(*items.after, ',');
    const auto [range, step_text] = split_once(items.before, '/');
    const auto [low, high] = split_once(range, '-');
    const auto first = range == "*" ? field.least : parse_value(field, low);
    auto last = high ? parse_value(field, *high) : range == "*" || step_text ? field.most : first;
    const auto step = parse_number<std::uint8_t>(step_text.value_or("1"));
    if (&field == &kFields.back() && first > 0U && last == 0U) last = field.most;  // "fri-sun"
    if (!first || !last || *last < *first || !step || *step == 0) return std::nullopt;
    for (unsigned value = *first; value <= *last; value += *step) bits |= std::uint64_t{1} << value;
  }
  return bits;
}

bool has(std::uint64_t bits, int value) { return (bits >> value & 1) != 0; }

}  // namespace

Result<CronSchedule> CronSchedule::parse(std::string_view text) {
  const auto* shortcut = std::ranges::find_if(kShortcuts, [&](const auto& row) { return iequals(row.first, text); });
  if (shortcut == kShortcuts.end() && text.starts_with('@')) return fail(format("unknown time {}", printable(text)));
  const auto words = split(shortcut != kShortcuts.end() ? shortcut->second : text, " \t");
  if (words.size() != kFields.size()) return fail("an entry has five time fields, and then a command");
  CronSchedule schedule;
  const std::array targets{&schedule.minutes_, &schedule.hours_, &schedule.days_, &schedule.months_,
                           &schedule.weekdays_};
  for (std::size_t at = 0; at < kFields.size(); ++at) {
    const Field& field = kFields[at];
    const auto bits = parse_field(field, words[at]);
    if (!bits)
      return fail(
          format("invalid {} '{}': it goes from {} to {}", field.name, printable(words[at]), field.least, field.most));
    *targets[at] = *bits;
  }
  schedule.weekdays_ |= schedule.weekdays_ >> 7;
  schedule.either_day_ = !words[2].starts_with('*') && !words[4].starts_with('*');
  return schedule;
}

std::optional<Instant> CronSchedule::next_after(Instant time) const {
  const std::time_t from = time;
  std::tm local{};
  ::localtime_r(&from, &local);
  int first_minute = local.tm_hour * 60 + local.tm_min + 1;
  // Days are counted in UTC, where all are equally long.
  std::time_t date = ::timegm(&local);
  for (int count = 0; count < kDaysSearched; ++count, date += kDay, first_minute = 0) {
    std::tm day{};
    ::gmtime_r(&date, &day);
    const bool by_date = has(days_, day.tm_mday);
    const bool by_weekday = has(weekdays_, day.tm_wday);
    if (!has(months_, day.tm_mon + 1) || !(either_day_ ? by_date || by_weekday : by_date && by_weekday)) continue;
    for (int minute = first_minute; minute < 24 * 60; ++minute) {
      if (!has(hours_, minute / 60) || !has(minutes_, minute % 60)) continue;
      std::tm moment{.tm_min = minute % 60,
                     .tm_hour = minute / 60,
                     .tm_mday = day.tm_mday,
                     .tm_mon = day.tm_mon,
                     .tm_year = day.tm_year,
                     .tm_isdst = -1};
      if (const Instant found = std::mktime(&moment); found > time) return found;
    }
  }
  return std::nullopt;
}

}  // namespace sluice
