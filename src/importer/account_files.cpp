#include "importer/account_files.h"

#include <algorithm>
#include <iterator>

#include "accounting/flat_file.h"
#include "base/text.h"

namespace sluice::importer {
Result<ChangeAccounts> read_qos_list(TableFile& file) {
  const auto& header = file.header();
  const auto name = *file.find_column("Name");
  // All get their names first, since one may preempt another that comes later.
  ChangeAccounts request;
  std::vector<AccountChange> settings;
  while (true) {
    const auto more = file.next();
    if (!more) return fail(more.error());
    if (!*more) break;
    const auto& cells = file.cells();
    if (cells.size() != header.size()) {
      return file.failure(format("it has {} values, and the header {}", cells.size(), header.size()));
    }
    const AccountChange named{
        AccountChange::Verb::Ensure, Entity::Qos, {.names = {std::string(cells[name])}}, {}, file.line_number()};
    request.changes.push_back(named);
    auto& terms = settings.emplace_back(named).set;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (index == name || cells[index].empty() || iequals(header[index], "ID")) continue;
      terms.push_back({.key = header[index], .value = std::string(cells[index])});
    }
  }
  std::ranges::move(settings, std::back_inserter(request.changes));
  return request;
}

Result<ChangeAccounts> read_dump(const std::string& path, const std::string& cluster) {
  const auto text = read_file(path, accounting::kMaxFlatFileBytes);
  auto dump = text ? accounting::parse_flat_file(*text) : fail(text.error());
  if (!dump) return fail(format("{}: {}", path, describe(dump.error())));
  if (!dump->cluster.empty() && !iequals(dump->cluster, cluster)) {
    return fail(format("{} is of cluster {}, and this is {}; change ClusterName, or the file's Cluster line", path,
                       printable(dump->cluster), cluster));
  }
  return ChangeAccounts{std::move(dump->changes)};
}

}  // namespace sluice::importer
