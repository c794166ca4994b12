// The reports of jobs by their number of CPUs.
#include <algorithm>
#include <map>
#include <set>

#include "cli/sreport/reports.h"
#include "cli/sreport/table.h"
#include "model/account_tree.h"

namespace sluice::cli::sreport {
namespace {

constexpr int kSizeWidth = 13;
constexpr int kWideSizeWidth = 20;
constexpr int kShareWidth = 12;

enum class By : std::uint8_t { Account, Wckey, Both };

// The account whose line has the row's jobs; empty if none does.
std::string_view line_for(const AccountTree& tree, const Request& request, std::string_view account) {
  static const std::vector<std::string> kOnlyRoot{std::string(kRootName)};
  const auto top = tree.nearest(account, request.accounts.empty() ? kOnlyRoot : request.accounts);
  if (top.empty() || request.flat) return top.empty() ? top : account;
  if (!request.accounts_are_parents) return top;
  while (account != top && tree.parent(account) != top) account = tree.parent(account);
  return account;
}

void add_headers(Table& table, const std::set<std::uint64_t>& sizes, bool each_size, std::string_view unit, int width) {
  for (auto size = sizes.begin(); size != sizes.end(); ++size) {
    const auto next = std::next(size);
    table.more.push_back(each_size             ? format("{} {}", *size, unit)
                         : next == sizes.end() ? format(">= {} {}", *size, unit)
                                               : format("{}-{} {}", *size, *next - 1, unit));
    table.more_widths.push_back(width);
  }
  table.more.emplace_back("% of cluster");
  table.more_widths.push_back(kShareWidth);
}

Table empty_table(const Shell& shell, const Request& request, const UsagePage& page, By by) {
  const auto tres = shell.names_tres ? format("TRES type is {}\n", to_string(page.tres.front())) : "";
  const auto units = request.query.counts_jobs ? "Units are in number of jobs ran"
                                               : format("Time reported in {}", shell.time_format->title);
  return {.title = by == By::Wckey ? "Job Sizes by Wckey" : "Job Sizes",
          .units = tres + units,
          .fields = by == By::Wckey ? "Cluster WCKey" : "Accounts Cluster",
          .format = by == By::Wckey     ? "Cluster,WCKey%9"
                    : by == By::Account ? "Cluster,Accounts%9"
                                        : "Cluster,Accounts%-20"};
}

Result<> print_sizes(Shell& shell, Request request, By by) {
  if (shell.tres.size() != 1) {
    return fail(" Job report only supports a single --tres type.\n Generate a separate report for each TRES type.");
  }
  auto& classes = request.query.size_classes;
  if (classes.empty()) classes = {50, 250, 500, 1000};
  if (request.each_size) classes.clear();
  auto page = fetch(shell, request, by == By::Account ? UsageQuery::Subject::Sizes : UsageQuery::Subject::WckeySizes);
  if (!page) return fail(page.error());

  const AccountTree tree(*page);
  std::set<std::uint64_t> sizes(classes.begin(), classes.end());
  if (!request.each_size) sizes.insert(0);
  std::map<std::string, std::map<std::uint64_t, std::uint64_t>> by_name;
  std::uint64_t total = 0;
  for (const auto& row : page->rows) {
    std::string name(line_for(tree, request, row.account));
    if (name.empty() || (by != By::Account && row.label.empty())) continue;
    if (by != By::Account) name = by == By::Wckey ? row.label : format("{}:{}", name, row.label);
    by_name[name][row.size] += row.amounts.front();
    sizes.insert(row.size);
    total += row.amounts.front();
  }

  const auto& time_format = request.query.counts_jobs ? *find_time_format("Seconds") : *shell.time_format;
  auto table = empty_table(shell, request, *page, by);
  add_headers(table, sizes, request.each_size, page->tres.front().type == TresType::Cpu ? "CPUs" : "TRES",
              time_format.with_percentage && time_format.unit != 0 ? kWideSizeWidth : kSizeWidth);
  for (auto& [name, amounts] : by_name) {
    std::uint64_t sum = 0;
    for (const auto& [size, amount] : amounts) sum += amount;
    auto& line = table.lines.emplace_back(Line{.account = name, .label = name});
    for (const auto size : sizes) line.more.push_back(spell(time_format, {amounts[size], sum}));
    line.more.push_back(percentage({sum, total}));
  }
  return add_table(shell, request, *page, table);
}

}  // namespace

Result<> sizes_by_account(Shell& shell, const Request& request) { return print_sizes(shell, request, By::Account); }
Result<> sizes_by_account_and_wckey(Shell& shell, const Request& request) {
  return print_sizes(shell, request, By::Both);
}
Result<> sizes_by_wckey(Shell& shell, const Request& request) { return print_sizes(shell, request, By::Wckey); }

}  // namespace sluice::cli::sreport
