// Texts, choices and lists of names.
#include <algorithm>
#include <array>

#include "accounting/key_values.h"
#include "model/limits.h"

namespace sluice::accounting::values {
namespace {

// In QosFlag's order.
constexpr auto kFlagNames = std::to_array<std::string_view>(
    {"Deny/OnLimit", "Enf/orceUsageThreshold", "NoD/ecay", "NoR/eserve", "Over/PartQOS", "PartitionMa/xNodes",
     "PartitionMi/nNodes", "PartitionT/imeLimit", "Rel/ative", "Req/uiresReservation", "Usage/FactorSafe"});
constexpr auto kLevelNames = std::to_array<std::string_view>({"N/one", "O/perator", "A/dministrator S/uperUser"});
constexpr auto kActionNames = std::to_array<std::string_view>({"cluster off", "cancel", "requeue", "suspend"});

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
  // The first QOS's description has capitals, which loading a dump should leave alone.
  if (iequals(text, term.value)) return {};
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

constinit const Kind<QosId> kOneQos{
    show_one_qos,
    [](QosId& id, const Term& term, Context context) -> Result<> {
      const auto found = clears(term) || term.value.empty() ? 0 : qos_called(context.directory, term.value);
      if (!found) return fail(found.error());
      id = *found;
      return {};
    },
    kInQuotes<show_one_qos>};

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
