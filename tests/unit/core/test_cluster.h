// The real core and scheduler, with a store, links and nodes that live in memory and can fail on demand.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "core/state.h"
#include "core/submit.h"
#include "core/sweep.h"

namespace sluice::core {

ClusterConfig small_config(std::uint32_t nodes, std::uint32_t cpus);
JobSpec batch_job(std::string dependency = {}, std::string array = {});
JobFilter jobs_named(std::string_view refs);

inline const Actor kRoot{.identity = {0, 0, "root", "root"}, .admin = true};
inline const Actor kAlice{.identity = {1001, 100, "alice", "physics"}, .groups = {"physics"}};
inline const Actor kBob{.identity = {1002, 100, "bob", "physics"}, .groups = {"physics"}};

class TestCluster {
 public:
  explicit TestCluster(ClusterConfig config = small_config(2, 2));

  State& state() { return *state_; }
  Result<JobId> submit(const JobSpec& spec, const Actor& actor = kAlice);
  // The first error, if any.
  std::optional<ErrorCode> run(Sweep sweep);
  // Advances, commits and delivers until nothing more happens.
  void settle();
  void pass(Seconds seconds);
  // The script of each running record that `refs` name exits.
  void exit(std::string_view refs, std::uint32_t code = 0);
  std::vector<JobPtr> records(std::string_view refs = {});
  // "1 PD Dependency, 2_[1-3] PD Resources", by key.
  std::string queue(std::string_view refs = {});

  // The single steps of settle(), and the faults that may come between them.
  void commit();
  bool deliver(const std::string& node);
  void connect(const std::string& node);
  void disconnect(const std::string& node);
  void reboot(const std::string& node);
  void exit_one(const std::string& node, std::size_t choice);
  void crash();
  // Time that the controller does not see. A crash must follow.
  void stay_away(Seconds seconds) { now_ += seconds; }

  const std::map<AttemptId, int>& starts() const { return starts_; }
  // The serial of each NumberedOrder that has reached a node, repeats included.
  const std::vector<std::uint64_t>& signal_orders() const { return signal_orders_; }
  // The last attempt of every record that the store has.
  std::vector<JobPtr> stored_jobs() const;

 private:
  struct FakeNode {
    int boots = 1;
    bool connected = false;
    int link = 0;
    std::set<AttemptId> running;
    std::set<AttemptId> scripts;
    std::map<AttemptId, AttemptEnded> ended;
    std::deque<Order> inbox;
    std::deque<AttemptEnded> outbox;
  };

  void collect_orders();
  void obey(FakeNode& node, const Order& order);
  static void end(FakeNode& node, AttemptId attempt, ExitStatus exit);

  ClusterConfig config_;
  Instant now_ = 1'000'000;
  std::unique_ptr<State> state_;
  std::map<JobKey, JobPtr> live_;
  std::map<AttemptId, JobPtr> history_;
  std::map<std::string, NodeRecord> stored_nodes_;
  std::map<std::string, std::string> named_;
  std::vector<std::uint64_t> signal_orders_;
  Counters counters_;
  std::map<std::uint64_t, UsageRecord> usage_;
  AccountRecords accounts_;  // The later of two wins.
  StoredReservations reservations_;
  std::vector<std::pair<int, Order>> uncommitted_orders_;
  std::map<std::string, FakeNode> nodes_;
  std::map<AttemptId, int> starts_;
};

}  // namespace sluice::core
