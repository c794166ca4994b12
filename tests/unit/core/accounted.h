// A cluster that enforces limits, with alice and bob in the account phys and carol in bio.
#pragma once

#include "core/policy.h"
#include "core/reserving.h"
#include "core/usage.h"

namespace sluice::core {

inline const Actor kCarol{.identity = {1003, 101, "carol", "biology"}, .groups = {"biology"}};
enum Member : AssociationId { Phys = 10, Bio, Alice, Bob, Carol };

inline ClusterConfig limited_config(std::uint32_t nodes, std::uint32_t cpus) {
  auto config = small_config(nodes, cpus);
  config.accounting = {.declared = true, .enforce_associations = true, .enforce_limits = true};
  config.usage.half_life = 0;
  config.node.node_timeout = 0;
  return config;
}

inline TresList tres(std::string_view text) { return parse_tres_list(text).value(); }

inline JobSpec sized(std::uint32_t cpus, Seconds minutes = 10, std::string qos = {}) {
  auto spec = batch_job();
  spec.resources.tasks = cpus;
  spec.time_limit = minutes * kMinute;
  spec.qos = std::move(qos);
  return spec;
}

class AccountedCluster : public ReservingCluster {
 public:
  explicit AccountedCluster(ClusterConfig config = limited_config(2, 8)) : ReservingCluster(std::move(config)) {
    AccountRecords records;
    for (const auto& [id, parent, account, user] : {std::tuple(Phys, kRootAssociation, "phys", ""),
                                                    {Bio, kRootAssociation, "bio", ""},
                                                    {Alice, Phys, "phys", "alice"},
                                                    {Bob, Phys, "phys", "bob"},
                                                    {Carol, Bio, "bio", "carol"}}) {
      records.associations.push_back(
          std::make_shared<Association>(Association{id, parent, kOwnCluster, account, user}));
      if (*user == 0) records.accounts.push_back(std::make_shared<Account>(Account{account}));
      if (*user != 0) records.users.push_back(std::make_shared<User>(User{.name = user, .default_account = account}));
    }
    put(records);
  }

  void put(const AccountRecords& records) {
    state().directory.put_all(records);
    AccountRecords::each_list([](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); },
                              state().batch.accounts, records);
    follow_directory(state(), records);
    settle();
  }

  void edit(AssociationId id, const std::function<void(Association&)>& change) {
    auto record = std::make_shared<Association>(*state().directory.association(id));
    change(*record);
    put({.associations = {record}});
  }

  // Adds it if need be. Returns its id.
  QosId edit_qos(const std::string& name, const std::function<void(Qos&)>& change) {
    const auto* old = state().directory.find_qos(name);
    const auto next = static_cast<QosId>(state().directory.all_qos().size());
    auto record = std::make_shared<Qos>(old != nullptr ? *old : Qos{.id = next, .name = name});
    change(*record);
    put({.qos = {record}});
    if (old == nullptr) edit(kRootAssociation, [&](Association& root) { root.qos.added.push_back(next); });
    return record->id;
  }

  // As ask().
  std::string try_job(const JobSpec& spec, const Actor& actor = kAlice) {
    const auto id = submit(spec, actor);
    if (!id)
      return id.error().code == ErrorCode::AccountingPolicy ? "refused " + id.error().detail : describe(id.error());
    return where(*id);
  }
  std::string where(JobId id) { return view(id).job->state == JobState::Running ? "runs" : status(id); }

  double usage(AssociationId id) {
    auto& meter = state().policy->books.meter;
    return meter.used(meter.tally({accounting::Holder::Association, id}), accounting::kBillingSlot);
  }
  double factor(AssociationId id) {
    state().policy->shares_due = 0;
    settle();
    return state().policy->fair_share.of(id).factor;
  }
  void restart() {
    crash();
    for (const auto& node : state().config->nodes) connect(node.name);
    settle();
  }
};

inline std::uint32_t bit(QosFlag flag) { return 1U << static_cast<unsigned>(flag); }

}  // namespace sluice::core
