// Counts, times, factors and TRES.
#include <algorithm>

#include "accounting/key_values.h"
#include "base/decimal.h"
#include "base/time.h"

namespace sluice::accounting::values {
namespace {

std::string show_count(const Count& count, Dir /*directory*/) { return count ? std::to_string(*count) : ""; }

Result<> set_count(Count& count, const Term& term, Context /*context*/) {
  count = parse_number<std::uint32_t>(term.value);
  return clears(term) || count.value_or(kUnlimited) < kUnlimited - 1 ? Result<>() : invalid(term);
}

Result<> set_or_default(std::uint32_t& number, const Term& term, Context context, std::uint32_t fallback) {
  Count count;
  SLUICE_TRY(set_count(count, term, context));
  number = count.value_or(fallback);
  return {};
}

Result<> set_duration(std::optional<Seconds>& duration, const Term& term, Context /*context*/) {
  duration = parse_duration(term.value);
  if (!duration || (*duration < kForever && *duration / 60 >= kUnlimited - 2)) return invalid(term);
  if (*duration >= kForever) duration.reset();
  return {};
}

std::string show_factor(const std::optional<double>& factor, Dir /*directory*/) {
  return factor ? format("{:.6f}", *factor) : "";
}

Result<> set_factor(std::optional<double>& factor, const Term& term, Context /*context*/) {
  factor = parse_decimal(term.value);
  if (!factor || (*factor < 0 && *factor != -1)) return invalid(term);
  if (*factor == -1) factor.reset();
  return {};
}

Result<> set_tres(TresList& list, const Term& term, Context context) {
  if (term.op == Operator::Replace) {
    list.clear();
    return set_tres(list, {.key = term.key, .value = term.value}, context);
  }
  for (const auto entry : split(term.value)) {
    auto [name, amount] = split_once(entry, '=');
    const auto op = name.ends_with('+') ? Operator::Add : name.ends_with('-') ? Operator::Remove : term.op;
    if (name.ends_with('+') || name.ends_with('-')) name.remove_suffix(1);
    const auto parsed = parse_tres_list(amount ? format("{}={}", name, *amount) : std::string(name));
    if (!parsed) return fail(format("Invalid value for {}: {}", printable(term.key), parsed.error().detail));
    for (const auto& [tres, count] : *parsed) {
      if (count == kClearedTres) {
        std::erase_if(list, [&](const TresCount& other) { return other.tres == tres; });
        continue;
      }
      if (context.tracked != nullptr && std::ranges::count(standard_tres(), tres) == 0 &&
          std::ranges::count(*context.tracked, tres) == 0) {
        return fail(format("no TRES known by type {}: AccountingStorageTRES lacks it", printable(to_string(tres))));
      }
      auto& total = count_of(list, tres);
      total = op == Operator::Set ? count : op == Operator::Add ? total + count : total - std::min(total, count);
    }
  }
  return {};
}

template <TresType Type>
constexpr Kind<TresList> kOneTres{
    [](const TresList& list, Dir) {
      const auto count = find_count(list, Type);
      return count ? std::to_string(*count) : "";
    },
    [](TresList& list, const Term& term, Context context) {
      return set_tres(list, {term.key, term.op, format("{}={}", type_name(Type), term.value)}, context);
    },
    [](const TresList&, Dir) { return std::string(); }};

}  // namespace

constinit const Kind<Count> kCount{show_count, set_count};

constinit const Kind<Count> kMinutes{
    [](const Count& minutes, Dir) { return minutes ? format_duration_padded(Seconds{*minutes} * 60) : ""; },
    [](Count& minutes, const Term& term, Context context) -> Result<> {
      std::optional<Seconds> duration;
      SLUICE_TRY(set_duration(duration, term, context));
      minutes = duration ? Count((*duration + 59) / 60) : std::nullopt;
      return {};
    },
    show_count};

constinit const Kind<std::uint32_t> kNumber{
    [](const std::uint32_t& number, Dir) { return std::to_string(number); },
    [](std::uint32_t& number, const Term& term, Context context) { return set_or_default(number, term, context, 0); },
    [](const std::uint32_t& number, Dir) { return number == 0 ? "" : std::to_string(number); }};

constinit const Kind<std::uint32_t> kShares{
    [](const std::uint32_t& shares, Dir) { return shares == kParentShares ? "parent" : std::to_string(shares); },
    [](std::uint32_t& shares, const Term& term, Context context) -> Result<> {
      shares = kParentShares;
      return iequals(term.value, "parent") ? Result<>() : set_or_default(shares, term, context, 1);
    }};

constinit const Kind<Seconds> kGraceTime{
    [](const Seconds& time, Dir) { return format_duration_padded(time); },
    [](Seconds& time, const Term& term, Context context) -> Result<> {
      std::optional<Seconds> duration = parse_number<std::uint32_t>(term.value);
      if (!duration) SLUICE_TRY(set_duration(duration, term, context));
      time = duration.value_or(0);
      return {};
    },
    [](const Seconds& time, Dir) { return time == 0 ? "" : std::to_string(time); }};

constinit const Kind<std::optional<Seconds>> kDuration{
    [](const std::optional<Seconds>& time, Dir) { return time ? format_duration_padded(*time) : ""; }, set_duration,
    [](const std::optional<Seconds>& time, Dir) { return time ? quoted(format_duration_padded(*time)) : ""; }};

constinit const Kind<double> kUsageFactor{
    [](const double& factor, Dir directory) { return show_factor(factor, directory); },
    [](double& factor, const Term& term, Context context) -> Result<> {
      std::optional<double> given;
      SLUICE_TRY(set_factor(given, term, context));
      factor = given.value_or(1);
      return {};
    },
    [](const double& factor, Dir) { return factor == 1 ? "" : format("{}", factor); }};

constinit const Kind<std::optional<double>> kFactor{
    show_factor, set_factor,
    [](const std::optional<double>& factor, Dir) { return factor ? format("{}", *factor) : ""; }};

constinit const Kind<TresList> kTres{[](const TresList& list, Dir) { return to_string(list); }, set_tres,
                                     [](const TresList& list, Dir) {
                                       const auto text = to_string(list);
                                       return text.contains(':') ? quoted(text) : text;
                                     },
                                     true};
constinit const Kind<TresList> kCpus = kOneTres<TresType::Cpu>;
constinit const Kind<TresList> kMemory = kOneTres<TresType::Memory>;
constinit const Kind<TresList> kNodes = kOneTres<TresType::Node>;

}  // namespace sluice::accounting::values
