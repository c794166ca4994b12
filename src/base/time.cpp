#include "base/time.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>

#include "base/text.h"
#include "base/time_units.h"

namespace sluice {
namespace {

struct Named {
  std::string_view name;
  Seconds value;
};

constexpr Named kUnits[] = {
    {"seconds", 1}, {"minutes", kMinute}, {"hours", kHour}, {"days", kDay}, {"weeks", 7 * kDay},
};
constexpr Named kTimesOfDay[] = {
    {"midnight", 0}, {"elevenses", 11 * kHour}, {"noon", 12 * kHour}, {"fika", 15 * kHour}, {"teatime", 16 * kHour},
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  std::size_t digits_ahead() const { return std::min(rest_.find_first_not_of("0123456789"), rest_.size()); }
  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }
  bool take(std::string_view word) {
    if (!istarts_with(rest_, word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  // Nine digits at most, so that no sum or product below can overflow.
  std::optional<int> number(std::size_t most_digits = 9) {
    const auto digits = rest_.substr(0, std::min(digits_ahead(), most_digits));
    rest_.remove_prefix(digits.size());
    return parse_number<int>(digits);
  }

 private:
  std::string_view rest_;
};

std::tm local_time(Instant instant) {
  const std::time_t time = instant;
  std::tm parts{};
  ::localtime_r(&time, &parts);
  return parts;
}

// What follows "now": nothing, or +COUNT[UNIT] or -COUNT[UNIT].
std::optional<Seconds> parse_offset(Scanner text) {
  text.skip(" ");
  if (text.done()) return 0;
  const int sign = text.take("-") ? -1 : 1;
  if (sign > 0 && !text.take("+")) return std::nullopt;
  const auto count = text.number();
  if (!count) return std::nullopt;
  text.skip(" ");
  const auto* unit = std::ranges::find_if(kUnits, [&](const Named& u) { return istarts_with(u.name, text.rest()); });
  if (unit == std::end(kUnits)) return std::nullopt;
  return unit->value * sign * *count;
}

// HH:MM[:SS] [AM|PM], or a name such as noon.
std::optional<Seconds> scan_time_of_day(Scanner& text) {
  for (const auto& named : kTimesOfDay) {
    if (text.take(named.name)) return named.value;
  }
  auto hour = text.number(2);
  if (!hour || !text.take(":")) return std::nullopt;
  const auto minute = text.number(2);
  const auto second = text.take(":") ? text.number(2) : 0;
  if (!minute || !second || *hour > 23 || *minute > 59 || *second > 59) return std::nullopt;
  text.skip(" ");
  if (const bool afternoon = text.take("pm"); afternoon || text.take("am")) {
    if (*hour > 12) return std::nullopt;
    hour = *hour % 12 + (afternoon ? 12 : 0);
  }
  return *hour * kHour + *minute * kMinute + *second;
}

struct Date {
  std::optional<int> year;  // In full.
  int month = 0;
  int day = 0;
  int days_later = 0;
};

// YYYY-MM-DD, MM/DD[/YY], MM.DD[.YY], MMDD[YY], today or tomorrow.
std::optional<Date> scan_date(Scanner& text, const std::tm& today) {
  if (const bool later = text.take("tomorrow"); later || text.take("today")) {
    return Date{today.tm_year + 1900, today.tm_mon + 1, today.tm_mday, later ? 1 : 0};
  }
  const auto leading = text.digits_ahead();
  const bool iso = leading == 4 && text.rest().substr(4).starts_with('-') && text.rest().substr(5).contains('-');
  const auto take_separator = [&] { return iso ? text.take("-") : text.take("/") || text.take("."); };
  Date date;
  if (iso) date.year = text.number(4), text.take("-");
  const auto month = text.number(2);
  if (!take_separator() && leading != 4 && leading != 6) return std::nullopt;
  const auto day = text.number(2);
  if (!month || !day || *month < 1 || *month > 12 || *day < 1 || *day > 31) return std::nullopt;
  if (!iso && (leading == 6 || take_separator())) {
    date.year = text.number(4);
    if (!date.year) return std::nullopt;
    if (*date.year < 100) *date.year += 2000;
  }
  date.month = *month;
  date.day = *day;
  return date;
}

std::optional<Instant> to_instant(const Date& date, int year, Seconds time_of_day) {
  constexpr std::array kMonthDays = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const bool leap_month = date.month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  if (date.day > kMonthDays[date.month - 1] + (leap_month ? 1 : 0) || year < 1970) return std::nullopt;
  std::tm parts{.tm_sec = static_cast<int>(time_of_day % kMinute),
                .tm_min = static_cast<int>(time_of_day % kHour / kMinute),
                .tm_hour = static_cast<int>(time_of_day / kHour),
                .tm_mday = date.day + date.days_later,
                .tm_mon = date.month - 1,
                .tm_year = year - 1900,
                .tm_isdst = -1};
  return std::max<Instant>(std::mktime(&parts), 0);
}

// A date, a time of day, or both in either order.
std::optional<Instant> parse_calendar(Scanner text, Instant now, Tense tense) {
  const auto today = local_time(now);
  std::optional<Date> date;
  std::optional<Seconds> time;
  while (!text.done()) {
    Scanner as_time = text;
    if (!time && (time = scan_time_of_day(as_time))) {
      text = as_time;
    } else if (date || !(date = scan_date(text, today))) {
      return std::nullopt;
    }
    text.skip(" -");
    if (date && !time && text.take("T") && text.done()) return std::nullopt;
  }
  if (!date && !time) return std::nullopt;
  const int this_year = today.tm_year + 1900;
  if (!date) {
    Date day{this_year, today.tm_mon + 1, today.tm_mday};
    if (tense == Tense::Future && to_instant(day, this_year, *time) <= now) day.days_later = 1;
    return to_instant(day, this_year, *time);
  }
  const auto instant = to_instant(*date, date->year.value_or(this_year), time.value_or(0));
  if (date->year || (tense == Tense::Future ? instant > now : instant <= now)) return instant;
  return to_instant(*date, this_year + (tense == Tense::Future ? 1 : -1), time.value_or(0));
}

void put_two_digits(char* place, Seconds value) {
  place[0] = static_cast<char>('0' + value / 10);
  place[1] = static_cast<char>('0' + value % 10);
}

// The pattern for SLURM_TIME_FORMAT=relative: the nearer the day, the less of the date.
const char* relative_pattern(const std::tm& then, Instant instant) {
  const auto now = wall_clock();
  const auto today = local_time(now);
  const auto days = (instant + then.tm_gmtoff) / kDay - (now + today.tm_gmtoff) / kDay;
  if (days == -1) return "Ystday %H:%M";
  if (days == 0) return "%H:%M:%S";
  if (days == 1) return "Tomorr %H:%M";
  if (then.tm_year != today.tm_year) return "%-d %b %Y";
  return days < 0 || days > 6 ? "%-d %b %H:%M" : "%a %H:%M";
}

// Empty for the standard format.
std::string asked_time_format() {
  const char* asked = std::getenv("SLURM_TIME_FORMAT");
  const std::string_view text = asked == nullptr ? "" : asked;
  return std::string(text == "relative" || text.contains('%') ? text : "");
}

}  // namespace

std::optional<Seconds> parse_duration(std::string_view text) {
  if (text == "-1" || iequals(text, "INFINITE") || iequals(text, "UNLIMITED")) return kForever;
  Scanner scanner(text);
  const auto days = text.contains('-') ? scanner.number() : 0;
  const bool has_days = scanner.take("-");
  if (!days || has_days != text.contains('-')) return std::nullopt;
  std::array<Seconds, 3> parts{};
  std::size_t count = 0;
  do {
    const auto part = scanner.number();
    if (!part || count == parts.size()) return std::nullopt;
    parts[count++] = *part;
  } while (scanner.take(":"));
  if (!scanner.done()) return std::nullopt;
  if (!has_days && count < 3) return parts[0] * kMinute + parts[1];
  return *days * kDay + parts[0] * kHour + parts[1] * kMinute + parts[2];
}

std::optional<Seconds> parse_time_limit(std::string_view text) {
  const auto duration = parse_duration(text);
  if (!duration || *duration == kForever) return duration;
  return (*duration + kMinute - 1) / kMinute * kMinute;
}

std::optional<Instant> parse_instant(std::string_view text, Instant now, Tense tense) {
  Scanner scanner(trim(text));
  if (scanner.take("uts")) {
    const auto stamp = parse_number<Instant>(scanner.rest());
    return stamp >= 0 && stamp < Instant{1} << 37 ? stamp : std::nullopt;
  }
  if (!scanner.take("now")) return parse_calendar(scanner, now, tense);
  const auto offset = parse_offset(scanner);
  if (!offset) return std::nullopt;
  return std::max<Instant>(now + *offset, 0);
}

std::string format_duration(Seconds duration) {
  auto text = format_duration_padded(duration);
  if (duration < 0 || duration >= kDay) return text;
  if (duration < kHour) text.erase(0, 3);
  if (text[0] == '0') text.erase(0, 1);
  return text;
}

std::string format_duration_padded(Seconds duration) {
  if (duration >= kForever) return "UNLIMITED";
  if (duration < 0) return "INVALID";
  std::string clock = "HH:MM:SS";
  put_two_digits(clock.data(), duration % kDay / kHour);
  put_two_digits(&clock[3], duration % kHour / kMinute);
  put_two_digits(&clock[6], duration % kMinute);
  return duration < kDay ? clock : std::to_string(duration / kDay) + '-' + clock;
}

std::string format_instant(Instant instant, std::string_view unset) {
  if (instant <= 0 || instant >= kForever) return std::string(unset);
  static const std::string asked = asked_time_format();
  const auto parts = local_time(instant);
  const int year = parts.tm_year + 1900;
  if (asked.empty() && year <= 9999) {
    std::string text = "YYYY-mm-ddTHH:MM:SS";
    put_two_digits(text.data(), year / 100);
    put_two_digits(&text[2], year % 100);
    put_two_digits(&text[5], parts.tm_mon + 1);
    put_two_digits(&text[8], parts.tm_mday);
    put_two_digits(&text[11], parts.tm_hour);
    put_two_digits(&text[14], parts.tm_min);
    put_two_digits(&text[17], parts.tm_sec);
    return text;
  }
  const char* pattern = asked == "relative" ? relative_pattern(parts, instant) : asked.c_str();
  std::array<char, 256> text{};
  return {text.data(), std::strftime(text.data(), text.size(), asked.empty() ? "%FT%T" : pattern, &parts)};
}

Instant wall_clock() {
  // Not time(), whose coarse clock may lag a timer that has just fired.
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec;
}

}  // namespace sluice
