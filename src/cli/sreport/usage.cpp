// The reports of what accounts, users and wckeys used.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "cli/sreport/reports.h"
#include "cli/sreport/table.h"
#include "model/account_tree.h"

namespace sluice::cli::sreport {
namespace {

using enum UsageQuery::Subject;
using Amounts = std::vector<std::uint64_t>;
using AmountsByName = std::map<std::string_view, Amounts>;

constexpr std::string_view kUserFields = "Accounts Cluster Energy Login Proper TresCount TresName Used";
constexpr std::string_view kWckeyFields = "Cluster Login Proper TresCount TresName Used WCKey";

void add(Amounts& sum, const Amounts& part) {
  sum.resize(part.size());
  for (std::size_t index = 0; index < part.size(); ++index) sum[index] += part[index];
}

// One for each TRES.
void add_lines(Table& table, Line line, const Amounts& amounts) {
  for (line.tres = 0; line.tres < amounts.size(); ++line.tres) {
    line.used = amounts[line.tres];
    table.lines.push_back(line);
  }
}

std::string format_with(const Shell& shell, std::string_view names, bool with_energy) {
  return format("Cluster,{},{}", names, shell.names_tres ? "TresName,Used" : with_energy ? "Used,Energy" : "Used");
}

struct Branch {
  std::set<std::string_view> children;
  AmountsByName own;    // By user or QOS.
  AmountsByName whole;  // With all below it: by QOS, or else under the empty name.
};

// Depth first, by name. A requested account starts a tree, unless it is in another's.
template <class Visit>
void walk_accounts(UsagePage& page, const Request& request, Visit visit) {
  const AccountTree tree(page);
  std::unordered_map<std::string_view, Branch> branches;
  for (const auto& row : page.rows) {
    auto& branch = branches[row.account];
    if (!row.user.empty()) add(branch.own[row.user], row.amounts);
    add(branch.whole[row.label], row.amounts);
  }
  std::vector<std::pair<std::string_view, AmountsByName>> direct;
  direct.reserve(branches.size());
  for (const auto& [name, branch] : branches) direct.emplace_back(name, branch.whole);
  for (const auto& [name, sums] : direct) {
    for (auto child = name, above = tree.parent(name); !above.empty();
         child = std::exchange(above, tree.parent(above))) {
      auto& branch = branches[above];
      branch.children.insert(child);
      for (const auto& [label, amounts] : sums) add(branch.whole[label], amounts);
    }
  }
  constexpr auto kOutside = static_cast<std::size_t>(-1);
  std::vector<std::pair<std::string_view, std::size_t>> open{{kRootName, kOutside}};
  while (!open.empty()) {
    auto [name, depth] = open.back();
    open.pop_back();
    if (depth == kOutside && (request.accounts.empty() || std::ranges::count(request.accounts, name) != 0)) depth = 0;
    const auto& branch = branches[name];
    if (depth != kOutside) visit(name, depth, branch);
    for (auto child = branch.children.rbegin(); child != branch.children.rend(); ++child) {
      open.emplace_back(*child, depth == kOutside ? kOutside : depth + 1);
    }
  }
}

// Merges the rows that have the same names, and leaves them in the order of those.
void merge_rows(std::vector<UsageRow>& rows) {
  const auto names = [](const UsageRow& row) { return std::tie(row.user, row.account, row.label); };
  std::ranges::sort(rows, {}, names);
  std::vector<UsageRow> merged;
  for (auto& row : rows) {
    if (merged.empty() || names(merged.back()) != names(row)) {
      merged.push_back(std::move(row));
    } else {
      add(merged.back().amounts, row.amounts);
    }
  }
  rows = std::move(merged);
}

// Each row then names all of its user's accounts.
void merge_users(std::vector<UsageRow>& rows) {
  std::vector<UsageRow> merged;
  for (auto& row : rows) {
    if (merged.empty() || merged.back().user != row.user) {
      merged.push_back(std::move(row));
    } else {
      add(merged.back().amounts, row.amounts);
      merged.back().account += ", " + row.account;
    }
  }
  rows = std::move(merged);
}

// Users by their use of the first TRES.
Result<> rank_users(Shell& shell, const Request& request, UsageQuery::Subject subject, Table table, std::size_t most) {
  auto page = fetch(shell, request, subject);
  if (!page) return fail(page.error());
  const AccountTree tree(*page);
  auto& rows = page->rows;
  std::erase_if(rows, [&](const UsageRow& row) {
    return subject == Wckeys ? row.label.empty() : row.user.empty() || !tree.is_within(row.account, request.accounts);
  });
  merge_rows(rows);
  if (request.by_user_alone) merge_users(rows);
  std::ranges::stable_sort(rows, std::greater{}, [](const UsageRow& row) { return row.amounts.front(); });
  rows.resize(std::min(rows.size(), most));
  for (const auto& row : rows) add_lines(table, {row.account, row.user, row.label}, row.amounts);
  return add_table(shell, request, *page, table);
}

}  // namespace

Result<> accounts_by_user(Shell& shell, const Request& request) {
  auto page = fetch(shell, request, Associations);
  if (!page) return fail(page.error());
  Table table{.title = "Cluster/Account/User Utilization",
              .fields = kUserFields,
              .format = format_with(shell, "Accounts,Login,Proper", true)};
  const bool only_users = !request.query.filter.users.empty();
  walk_accounts(*page, request, [&](std::string_view account, std::size_t depth, const Branch& branch) {
    for (const auto& [none, amounts] : branch.whole) {
      if (!only_users) add_lines(table, {.account = account, .depth = depth}, amounts);
    }
    for (const auto& [user, amounts] : branch.own)
      add_lines(table, {account, user, "", only_users ? 0 : depth + 1}, amounts);
  });
  return add_table(shell, request, *page, table);
}

Result<> accounts_by_qos(Shell& shell, const Request& request) {
  auto page = fetch(shell, request, UsageQuery::Subject::Qos);
  if (!page) return fail(page.error());
  Table table{.title = "Cluster/Account/QOS Utilization",
              .fields = "Accounts Cluster Energy QOS TresCount TresName Used",
              .format = format_with(shell, "Accounts,QOS", true)};
  walk_accounts(*page, request, [&](std::string_view account, std::size_t depth, const Branch& branch) {
    for (const auto& [qos, amounts] : branch.whole) add_lines(table, {account, "", qos, depth}, amounts);
  });
  return add_table(shell, request, *page, table);
}

Result<> users_by_account(Shell& shell, const Request& request) {
  return rank_users(shell, request, Associations,
                    {.title = "Cluster/User/Account Utilization",
                     .fields = kUserFields,
                     .format = format_with(shell, "Login,Proper,Accounts", true)},
                    kUnlimited);
}

Result<> users_by_wckey(Shell& shell, const Request& request) {
  return rank_users(shell, request, Wckeys,
                    {.title = "Cluster/User/WCKey Utilization",
                     .fields = kWckeyFields,
                     .format = format_with(shell, "Login,Proper,WCKey", false)},
                    kUnlimited);
}

Result<> top_users(Shell& shell, const Request& request) {
  return rank_users(shell, request, Associations,
                    {.title = format("Top {} Users", request.top_count),
                     .fields = kUserFields,
                     .format = format_with(shell, "Login,Proper,Accounts", true)},
                    request.top_count);
}

Result<> wckeys_by_user(Shell& shell, const Request& request) {
  const auto page = fetch(shell, request, Wckeys);
  if (!page) return fail(page.error());
  // The empty name, which comes first, has the wckey's sum.
  std::map<std::string_view, AmountsByName> wckeys;
  for (const auto& row : page->rows) {
    if (row.label.empty()) continue;
    add(wckeys[row.label][""], row.amounts);
    add(wckeys[row.label][row.user], row.amounts);
  }
  Table table{.title = "Cluster/WCKey/User Utilization",
              .fields = kWckeyFields,
              .format = format_with(shell, "WCKey,Login,Proper", false)};
  for (const auto& [wckey, users] : wckeys) {
    for (const auto& [user, amounts] : users) add_lines(table, {"", user, wckey}, amounts);
  }
  return add_table(shell, request, *page, table);
}

}  // namespace sluice::cli::sreport
