// What job_submit.lua may look up in the cluster.
#include <algorithm>

#include "base/text.h"
#include "lua/job_submit.h"
#include "lua/records.h"

namespace sluice::lua {
namespace {

using Entries = std::map<std::string, Value, std::less<>>;

class Listing final : public Object {
 public:
  // An empty name asks for all. It may give more than was asked for.
  using Fetch = std::function<Result<Entries>(std::string_view name)>;

  Listing(const std::uint64_t& calls, Fetch fetch) : calls_(calls), fetch_(std::move(fetch)) {}

  Result<Value> get(std::string_view key) override {
    SLUICE_TRY(learn(key));
    const auto found = entries_.find(key);
    return found == entries_.end() ? Value() : found->second;
  }

  Result<std::vector<std::string>> keys() override {
    SLUICE_TRY(learn(""));
    std::vector<std::string> names;
    names.reserve(entries_.size());
    for (const auto& [name, value] : entries_) names.push_back(name);
    return names;
  }

 private:
  Result<> learn(std::string_view name) {
    if (std::exchange(known_in_, calls_) != calls_) {
      entries_.clear();
      complete_ = false;
    }
    if (complete_ || entries_.contains(name)) return {};
    auto found = fetch_(name);
    SLUICE_TRY(found);
    entries_.merge(*found);
    complete_ = name.empty();
    return {};
  }

  const std::uint64_t& calls_;
  Fetch fetch_;
  std::uint64_t known_in_ = 0;
  Entries entries_;
  bool complete_ = false;
};

Result<Entries> fetch_jobs(wire::Client& controller, std::string_view id) {
  wire::ListJobs request{.with_hidden = true};
  if (!id.empty()) request.filter.jobs = {{.id = parse_number<JobId>(id).value_or(0)}};
  const auto page = controller.list_jobs(request);
  if (!page && page.error().code == ErrorCode::InvalidJobId) return {};
  if (!page) return fail(page.error());
  Entries entries;
  for (const auto& view : page->jobs) entries.emplace(std::to_string(view.job->id), job_record(view.job));
  return entries;
}

Result<Entries> fetch_reservations(wire::Client& controller) {
  const auto list = controller.ask<wire::ReservationList>(wire::ListReservations{});
  if (!list) return fail(list.error());
  Entries entries;
  for (const auto& view : list->all) entries.emplace(view.reservation.name, reservation_record(view));
  return entries;
}

Result<Value> fetch_priority(wire::Client& controller, const std::string& name) {
  const auto page = controller.gather<AccountPage>(
      ListAccounts{.entity = Entity::Qos, .where = {.names = {name}}},
      [](AccountPage& all, AccountPage& more) { wire::move_to_end(all.records.qos, more.records.qos); });
  if (!page) return fail(page.error());
  const auto found = std::ranges::find_if(page->records.qos, [&](const auto& qos) { return iequals(qos->name, name); });
  return found == page->records.qos.end() ? Value() : whole((*found)->priority);
}

}  // namespace

void define_cluster(Interpreter& lua, wire::Client& controller, const std::uint64_t& calls) {
  lua.define("jobs", std::make_shared<Listing>(calls, [&](std::string_view id) { return fetch_jobs(controller, id); }));
  lua.define("reservations",
             std::make_shared<Listing>(calls, [&](std::string_view) { return fetch_reservations(controller); }));
  lua.define_function("get_qos_priority", [&](std::span<const Value> arguments) {
    return fetch_priority(controller, text_of(argument(arguments, 0)).value_or(""));
  });
}

}  // namespace sluice::lua
