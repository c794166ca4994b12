#include "documents/account_listing.h"

#include <algorithm>

#include "accounting/listing.h"

namespace sluice::documents {
namespace {

template <class Record>
std::vector<const Record*> records_of(const std::vector<std::uint32_t>& ids, const accounting::ById<Record>& table) {
  std::vector<const Record*> records;
  records.reserve(ids.size());
  for (const auto id : ids) records.push_back(table.at(id).get());
  return records;
}

template <class Record>
std::vector<const Record*> sorted_by_name(std::vector<const Record*> records) {
  std::ranges::stable_sort(records, {}, &Record::name);
  return records;
}

}  // namespace

std::vector<const Association*> Fetched::associations() const {
  auto records = records_of(page.selected_associations, directory.associations());
  accounting::sort_as_tree(directory, records);
  return records;
}

// Slurm lists all in the order of their making, and named ones by name.
std::vector<const Qos*> Fetched::qos() const {
  auto records = records_of(page.selected_ids, directory.all_qos());
  return by_name ? sorted_by_name(std::move(records)) : records;
}

std::vector<const Wckey*> Fetched::wckeys() const {
  return sorted_by_name(records_of(page.selected_ids, directory.wckeys()));
}

std::vector<const LicenseResource*> Fetched::resources() const {
  return sorted_by_name(records_of(page.selected_ids, directory.resources()));
}

Result<Fetched> fetch_accounts(wire::Client& client, const ListAccounts& request) {
  auto page = client.gather<AccountPage>(request, [](AccountPage& all, AccountPage& next) {
    AccountPage::each_list([](auto& list, auto& more) { wire::move_to_end(list, more); }, all, next);
  });
  if (!page) return fail(page.error());
  Fetched fetched{.page = std::move(*page), .by_name = !request.where.names.empty()};
  fetched.directory.put_all(fetched.page.records);
  return fetched;
}

}  // namespace sluice::documents
