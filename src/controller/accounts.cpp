// The requests of sacctmgr.
#include "core/accounts.h"

#include <algorithm>
#include <optional>

#include "accounting/spelling.h"
#include "controller/pages.h"
#include "controller/peers.h"
#include "controller/requests.h"
#include "controller/visits.h"
#include "core/privacy.h"
#include "store/account_tables.h"

namespace sluice::controller {
namespace {

constexpr std::size_t kItemsPerPage = 2048;

// Moves the last items of `all` into `part`, in reverse. Returns whether any are left.
template <class Item>
bool take_some(std::vector<Item>& all, std::vector<Item>& part) {
  for (; !all.empty() && part.size() < kItemsPerPage; all.pop_back()) part.push_back(std::move(all.back()));
  return !all.empty();
}

Page next_page(AccountPage& reversed) {
  AccountPage page{.own_cluster = std::exchange(reversed.own_cluster, {})};
  AccountPage::each_list([&](auto& all, auto& part) { page.more = take_some(all, part) || page.more; }, reversed, page);
  return page_of(std::move(page));
}

bool has_any(const std::vector<std::string>& wanted, const std::vector<std::string>& present) {
  return wanted.empty() || std::ranges::find_first_of(wanted, present, iequals) != wanted.end();
}

bool matches(const ListTransactions& query, const Transaction& one) {
  return (query.ids.empty() || std::ranges::count(query.ids, one.id) != 0) && has_any(query.actions, {one.action}) &&
         has_any(query.actors, {one.actor}) && has_any(query.clusters, one.clusters) &&
         has_any(query.accounts, one.accounts) && has_any(query.users, one.users);
}

// Usage is each cluster's own.
bool only_sets_usage(const ChangeAccounts& request) {
  const auto is_usage = [](const Term& term) { return accounting::spells("Raw/Usage", term.key); };
  return request.clean_cluster.empty() && std::ranges::all_of(request.changes, [&](const AccountChange& change) {
           return change.verb == AccountChange::Verb::Modify && std::ranges::all_of(change.set, is_usage);
         });
}

// For the reader's thread.
class TransactionScan {
 public:
  TransactionScan(store::Location location, ListTransactions query)
      : location_(std::move(location)), query_(std::move(query)) {}

  Result<TransactionPage> next_page() {
    auto database = store::Database::open(location_, store::Database::Access::Read);
    auto found = database ? store::read_transactions(*database, query_, last_) : fail(database.error());
    if (!found) return fail(found.error());
    TransactionPage page{.more = !found->empty()};
    for (auto& one : *found) {
      last_ = one.id;
      if (!matches(query_, one)) continue;
      // What it touched is for selecting, and can be long.
      page.transactions.push_back({one.id, one.time, one.action, one.actor, one.where, one.info, one.clusters});
    }
    return page;
  }

 private:
  store::Location location_;
  ListTransactions query_;
  std::uint64_t last_ = 0;
};

}  // namespace

void change(const SessionPtr& session, const std::string& token, const ChangeAccounts& request) {
  auto& service = session->service;
  auto& state = service.engine.state();
  if (const auto* home = state.clusters->home(); home != nullptr && !only_sets_usage(request)) {
    return change_at(session, home->name, token, {.body = request},
                     [=](const wire::Reply& reply) { conclude(session, token, reply); });
  }
  auto changed = core::change_accounts(state, session->actor(), request);
  // A member hears of the change before its command hears that it is made.
  if (service.peers) service.peers->flush();
  if (state.clusters->own_index != 0 && !service.engine.fault()) peers_of(service);
  conclude(session, token, changed ? wire::Reply{*changed} : wire::Reply{changed.error()});
}

void answer(const SessionPtr& session, const ListAccounts& request) {
  auto listed = core::list_accounts(session->service.engine.state(), session->actor(), request);
  if (!listed) return session->reply(listed.error());
  listed->own_cluster.controller_host = session->service.host.name;
  AccountPage::each_list([](auto& list) { std::ranges::reverse(list); }, *listed);
  send_pages_from_reader(session,
                         [all = std::make_shared<AccountPage>(std::move(*listed))] { return next_page(*all); });
}

void answer(const SessionPtr& session, ListTransactions request) {
  const core::Sight sight(session->service.engine.state(), session->actor(), core::Sight::Of::Records);
  if (sight.hidden().users || sight.hidden().accounts) return session->reply(Error{ErrorCode::AccessDenied});
  auto scan = std::make_shared<TransactionScan>(session->service.host.location, std::move(request));
  send_pages_from_reader(session, [scan] { return page_of(scan->next_page()); });
}

}  // namespace sluice::controller
