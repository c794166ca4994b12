#include "cli/sacctmgr/shell.h"

#include <poll.h>
#include <unistd.h>

#include <array>

#include "accounting/record_keys.h"
#include "base/time.h"
#include "cli/command.h"
#include "cli/query/common.h"

namespace sluice::cli::sacctmgr {
namespace {

using accounting::spells;

constexpr int kSecondsToDecide = 30;

constexpr std::string_view kClusters = "Cl/usters";
constexpr std::string_view kAccounts = "Ac/counts Acct";
constexpr std::string_view kUsers = "U/sers";
// In Entity's order: what else than Names the entity's own names may be called.
constexpr auto kOwnKeys = std::to_array<std::string_view>(
    {kClusters, kAccounts, kUsers, "I/Ds Assoc/iations", kUsers, "Q/OSLevel", "WCK/eys", "Res/ources", "F/ederations"});

std::string_view unquoted(std::string_view text) {
  const bool in_quotes = text.size() >= 2 && text.front() == text.back() && (text[0] == '\'' || text[0] == '"');
  return in_quotes ? text.substr(1, text.size() - 2) : text;
}

void add_items(std::vector<std::string>& list, std::string_view text) {
  for (const auto item : split(text)) list.emplace_back(unquoted(trim(item)));
  // It names nothing, which differs from no list.
  if (split(text).empty()) list.emplace_back();
}

}  // namespace

void Shell::say(std::string_view line) const {
  if (!quiet) print(format("{}\n", line));
}

Result<bool> Shell::confirm() const {
  if (immediate) return true;
  print(format("Would you like to commit changes? (You have {} seconds to decide)\n(N/y): ", kSecondsToDecide));
  flush_output();
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  const bool timed_out = ::isatty(STDIN_FILENO) != 0 && ::poll(&input, 1, kSecondsToDecide * 1000) == 0;
  const auto answer = timed_out ? std::nullopt : read_input_line();
  print("\n");
  if (!answer) return fail("No answer, so nothing is changed. With -i it does not ask.");
  if (istarts_with(trim(*answer), "y")) return true;
  say(" Changes Discarded");
  return false;
}

Specification Specification::read(Words words, bool sets) {
  Specification all;
  for (const auto& word : words) {
    const auto [key, value] = split_once(word, '=');
    if (iequals(word, "where") || iequals(word, "set")) {
      sets = iequals(word, "set");
    } else if (!value) {
      all.bare.push_back(word);
    } else if (spells("Fo/rmat", key)) {
      all.format += sluice::format(",{}", unquoted(*value));
    } else {
      (sets ? all.set : all.where).push_back(accounting::make_term(key, unquoted(*value)));
    }
  }
  return all;
}

bool Specification::take_flag(std::string_view spellings) {
  return std::erase_if(bare, [&](const auto& word) { return spells(spellings, word); }) != 0;
}

std::vector<std::string> Specification::take_list(std::string_view spellings) {
  std::vector<std::string> list;
  std::erase_if(where, [&](const Term& term) {
    if (!spells(spellings, term.key) || term.op != Term::Operator::Set) return false;
    add_items(list, term.value);
    return true;
  });
  return list;
}

std::vector<std::string> Specification::take_names() {
  auto names = take_list("N/ames");
  for (const auto& word : std::exchange(bare, {})) add_items(names, word);
  return names;
}

Result<Instant> Specification::take_time(std::string_view spellings) {
  const auto given = take_list(spellings);
  const auto time = given.empty() ? 0 : parse_instant(given.back(), wall_clock(), Tense::Past);
  if (!time) return fail(sluice::format("Invalid time specification: {}", printable(given.back())));
  return *time;
}

AccountSelection Specification::take_selection(Entity entity) {
  AccountSelection selection{.names = take_list(kOwnKeys[static_cast<std::size_t>(entity)])};
  auto names = take_names();
  move_to_end(selection.names, names);
  if (entity != Entity::Qos) selection.clusters = take_list(kClusters);
  if (entity != Entity::Qos && entity != Entity::Resource) selection.users = take_list(kUsers);
  if (entity >= Entity::Account && entity <= Entity::Coordinator) {
    selection.accounts = take_list(kAccounts);
    selection.partitions = take_list("Part/itions");
    selection.parents = take_list("Pa/rents ParentN/ame");
  }
  selection.conditions = std::exchange(where, {});
  return selection;
}

Result<> Specification::finish() const {
  if (!bare.empty()) return fail(sluice::format("Unknown condition: {}", printable(bare.front())));
  if (!where.empty()) return fail(sluice::format("Unknown condition: {}", accounting::to_string(where.front())));
  if (!set.empty()) return fail(sluice::format("Unknown option: {}", accounting::to_string(set.front())));
  return {};
}

}  // namespace sluice::cli::sacctmgr
