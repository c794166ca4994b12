#include "accounting/key_values.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "base/time.h"
#include "base/units.h"
#include "model/limits.h"

namespace sluice::accounting::values {
namespace {

using Operator = Term::Operator;
using Dir = const Directory&;
using Context = const KeyContext&;

// In QosFlag's order.
constexpr auto kFlagNames = std::to_array<std::string_view>(
    {"Deny/OnLimit", "Enf/orceUsageThreshold", "NoD/ecay", "NoR/eserve", "Over/PartQOS", "PartitionMa/xNodes",
     "PartitionMi/nNodes", "PartitionT/imeLimit", "Rel/ative", "Req/uiresReservation", "Usage/FactorSafe"});
constexpr auto kLevelNames = std::to_array<std::string_view>({"N/one", "O/perator", "A/dministrator S/uperUser"});
constexpr auto kActionNames = std::to_array<std::string_view>({"cluster off", "cancel", "requeue", "suspend"});

std::unexpected<Error> invalid(const Term& term) {
  return fail(format("Invalid value for {} ({})", printable(term.key), printable(term.value)));
}

bool clears(const Term& term) { return term.value == "-1"; }

std::optional<std::size_t> position_in(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find_if(names, [&](auto spellings) { return spells(spellings, word); });
  return found == names.end() ? std::nullopt : std::optional(found - names.begin());
}

// Calls `edit` for each word of "a,b" or "+a,-b", with what is to be done to it.
Result<> each_word(const Term& term, auto edit) {
  for (auto word : split(clears(term) ? std::string_view() : term.value)) {
    word = trim(word);
    const auto op = word.starts_with('+') ? Operator::Add : word.starts_with('-') ? Operator::Remove : term.op;
    SLUICE_TRY(edit(word.substr(word.starts_with('+') || word.starts_with('-') ? 1 : 0), op));
  }
  return {};
}

bool replaces_list(const Term& term) {
  const auto words = split(clears(term) ? std::string_view() : term.value, ", ");
  const auto is_plain = [](std::string_view word) { return word.find_first_of("+-") != 0; };
  return term.op == Operator::Set && (words.empty() || std::ranges::any_of(words, is_plain));
}

template <class T>
void set_membership(std::vector<T>& ascending, const T& item, bool member) {
  std::erase(ascending, item);
  if (member) ascending.insert(std::ranges::lower_bound(ascending, item), item);
}

Result<QosId> qos_called(Dir directory, std::string_view name) {
  const Qos* qos = directory.find_qos(name);
  if (qos == nullptr) return fail(format("You gave a bad qos '{}'.", printable(name)));
  return qos->id;
}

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
  factor = parse_number<double>(term.value);
  if (!factor || !std::isfinite(*factor) || (*factor < 0 && *factor != -1)) return invalid(term);
  if (*factor == -1) factor.reset();
  return {};
}

Result<> set_tres(TresList& list, const Term& term, Context context) {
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
      return !count ? "" : is_size(Type) ? format_memory(*count) : std::to_string(*count);
    },
    [](TresList& list, const Term& term, Context context) {
      return set_tres(list, {term.key, term.op, format("{}={}", type_name(Type), term.value)}, context);
    },
    [](const TresList&, Dir) { return std::string(); }};

std::string show_text(const std::string& text, Dir /*directory*/) { return text; }
std::string dump_text(const std::string& text, Dir /*directory*/) { return text.empty() ? "" : quoted(text); }

Result<> set_text(std::string& text, const Term& term, Context /*context*/) {
  if (term.value.size() > kMaxTextBytes) return fail(format("{} exceeds {} bytes", term.key, kMaxTextBytes));
  if (printable(term.value) != term.value || (term.value.contains('\'') && term.value.contains('"'))) {
    return fail(format("{} may hold no control character, and only one kind of quote", term.key));
  }
  text = term.value;
  return {};
}

Result<> set_lower_text(std::string& text, const Term& term, Context context) {
  return set_text(text, {term.key, term.op, to_lower(term.value)}, context);
}

std::string show_grants(const QosGrants& grants, Dir directory) {
  if (grants.replaces) return qos_names(directory, grants.added);
  std::vector<std::string> words;
  for (const auto& name : split_copy(qos_names(directory, grants.added))) words.push_back("+" + name);
  for (const auto& name : split_copy(qos_names(directory, grants.removed))) words.push_back("-" + name);
  return join(words);
}

std::string show_flags(const std::uint32_t& flags, Dir /*directory*/) {
  std::vector<std::string> names;
  for (std::size_t bit = 0; bit < kFlagNames.size(); ++bit) {
    if ((flags >> bit & 1U) != 0) names.push_back(full_name(kFlagNames[bit]));
  }
  return join(names);
}

std::string show_mode(const Qos& qos, Dir /*directory*/) {
  const auto action =
      full_name(kActionNames[static_cast<std::size_t>(qos.preempt_action.value_or(PreemptAction::Off))]);
  return !qos.preempts_within ? action : qos.preempt_action ? action + ",within" : "within";
}

// For a record that has only one flag. "No" before its name clears it.
Result<> set_only_flag(bool& flag, const Term& term, std::string_view name) {
  if (replaces_list(term)) flag = false;
  return each_word(term, [&](std::string_view word, Operator op) -> Result<> {
    const bool negated = istarts_with(word, "No");
    if (!iequals(word.substr(negated ? 2 : 0), name)) return invalid(term);
    flag = (op != Operator::Remove) != negated;
    return {};
  });
}

template <auto Show>
constexpr auto kInQuotes =
    [](const auto& field, Dir directory) { return dump_text(Show(field, directory), directory); };

std::string show_one_qos(const QosId& id, Dir directory) { return qos_names(directory, {&id, 1}); }
std::string show_qos_list(const std::vector<QosId>& ids, Dir directory) { return qos_names(directory, ids); }
std::string show_names(const std::vector<std::string>& names, Dir /*directory*/) { return join(names); }
std::string show_level(const AdminLevel& level, Dir /*directory*/) {
  return full_name(kLevelNames[static_cast<std::size_t>(level)]);
}
std::string show_account_flags(const bool& flag, Dir /*directory*/) { return flag ? "UsersAreCoords" : ""; }
std::string show_resource_flags(const bool& flag, Dir /*directory*/) { return flag ? "Absolute" : ""; }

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

constinit const Kind<QosId> kOneQos{
    show_one_qos,
    [](QosId& id, const Term& term, Context context) -> Result<> {
      const auto found = clears(term) || term.value.empty() ? 0 : qos_called(context.directory, term.value);
      if (!found) return fail(found.error());
      id = *found;
      return {};
    },
    kInQuotes<show_one_qos>};

constinit const Kind<TresList> kTres{[](const TresList& list, Dir) { return to_string(list); }, set_tres,
                                     [](const TresList& list, Dir) {
                                       const auto text = to_string(list);
                                       return text.contains(':') ? quoted(text) : text;
                                     },
                                     true};
constinit const Kind<TresList> kCpus = kOneTres<TresType::Cpu>;
constinit const Kind<TresList> kMemory = kOneTres<TresType::Memory>;
constinit const Kind<TresList> kNodes = kOneTres<TresType::Node>;

constinit const Kind<std::string> kText{show_text, set_text, dump_text};
constinit const Kind<std::string> kLowerText{show_text, set_lower_text, dump_text};

constinit const Kind<std::string> kClassification{
    show_text,
    [](std::string& text, const Term& term, Context) -> Result<> {
      constexpr auto kClasses = std::to_array<std::string_view>({"Capab/ility", "Capac/ity", "Capap/acity"});
      const auto position = position_in(kClasses, term.value);
      text = position ? full_name(kClasses[*position]) : "";
      return position || term.value.empty() ? Result<>() : invalid(term);
    },
    dump_text};

constinit const Kind<std::vector<std::string>> kNames{
    show_names,
    [](std::vector<std::string>& names, const Term& term, Context context) {
      if (replaces_list(term)) names.clear();
      return each_word(term, [&](std::string_view word, Operator op) -> Result<> {
        std::string name;
        SLUICE_TRY(set_lower_text(name, {term.key, op, std::string(word)}, context));
        set_membership(names, name, op != Operator::Remove);
        return {};
      });
    },
    kInQuotes<show_names>, true};

constinit const Kind<AdminLevel> kLevel{show_level,
                                        [](AdminLevel& level, const Term& term, Context) -> Result<> {
                                          const auto position = position_in(kLevelNames, term.value);
                                          if (!position) return invalid(term);
                                          level = static_cast<AdminLevel>(*position);
                                          return {};
                                        },
                                        [](const AdminLevel& level, Dir directory) {
                                          return level == AdminLevel::None ? "" : quoted(show_level(level, directory));
                                        }};

constinit const Kind<QosGrants> kGrants{
    show_grants,
    [](QosGrants& grants, const Term& term, Context context) {
      if (replaces_list(term)) grants = {.replaces = !clears(term) && !split(term.value, ", ").empty()};
      return each_word(term, [&](std::string_view word, Operator op) -> Result<> {
        const auto id = qos_called(context.directory, word);
        if (!id) return fail(id.error());
        set_membership(grants.added, *id, op != Operator::Remove);
        set_membership(grants.removed, *id, op == Operator::Remove && !grants.replaces);
        return {};
      });
    },
    [](const QosGrants& grants, Dir directory) {
      if (!grants.replaces || !grants.added.empty()) return dump_text(show_grants(grants, directory), directory);
      // An empty list would read as "inherit".
      const auto any = std::ranges::find_if(directory.all_qos(), [](const auto& qos) { return qos && !qos->deleted; });
      return any == directory.all_qos().end() ? "" : quoted(format("{0},-{0}", (*any)->name));
    },
    true};

constinit const Kind<std::vector<QosId>> kQosList{show_qos_list,
                                                  [](std::vector<QosId>& ids, const Term& term, Context context) {
                                                    if (replaces_list(term)) ids.clear();
                                                    return each_word(
                                                        term, [&](std::string_view word, Operator op) -> Result<> {
                                                          const auto id = qos_called(context.directory, word);
                                                          if (!id) return fail(id.error());
                                                          set_membership(ids, *id, op != Operator::Remove);
                                                          return {};
                                                        });
                                                  },
                                                  kInQuotes<show_qos_list>, true};

constinit const Kind<std::uint32_t> kQosFlags{
    show_flags,
    [](std::uint32_t& flags, const Term& term, Context context) {
      if (replaces_list(term)) flags = 0;
      return each_word(term, [&](std::string_view word, Operator op) -> Result<> {
        const auto bit = position_in(kFlagNames, word);
        if (!bit) {
          return fail(format("Unknown QOS flag '{}'. Valid QOS flags are {}", printable(word),
                             show_flags(~0U, context.directory)));
        }
        flags = op == Operator::Remove ? flags & ~(1U << *bit) : flags | 1U << *bit;
        return {};
      });
    },
    kInQuotes<show_flags>, true};

constinit const Kind<Qos> kPreemptMode{
    show_mode,
    [](Qos& qos, const Term& term, Context) {
      qos.preempt_action.reset();
      qos.preempts_within = false;
      return each_word(term, [&](std::string_view word, Operator) -> Result<> {
        const auto action = position_in(kActionNames, word);
        qos.preempts_within = qos.preempts_within || iequals(word, "within");
        // Suspending needs GANG in the cluster's PreemptMode, which alone decides about time slices.
        if (!action) return iequals(word, "within") || iequals(word, "gang") ? Result<>() : invalid(term);
        if (qos.preempt_action) return invalid(term);
        if (*action != 0) qos.preempt_action = static_cast<PreemptAction>(*action);
        return {};
      });
    },
    [](const Qos& qos, Dir directory) {
      return qos.preempt_action || qos.preempts_within ? quoted(show_mode(qos, directory)) : "";
    }};

constinit const Kind<bool> kAccountFlags{
    show_account_flags,
    [](bool& flag, const Term& term, Context) { return set_only_flag(flag, term, "UsersAreCoords"); },
    kInQuotes<show_account_flags>, true};

constinit const Kind<bool> kResourceFlags{
    show_resource_flags, [](bool& flag, const Term& term, Context) { return set_only_flag(flag, term, "Absolute"); },
    kInQuotes<show_resource_flags>, true};

}  // namespace sluice::accounting::values
