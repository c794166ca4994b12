// Drives the real core and store on one thread, as the controller does, with a simulated clock and nodes.
#pragma once

#include <chrono>
#include <memory>
#include <queue>
#include <vector>

#include "core/state.h"
#include "store/store.h"
#include "workload.h"

namespace sluice::bench {

class Stopwatch {
 public:
  double ms() const {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began_).count();
  }

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

struct Tally {
  std::uint64_t starts = 0;
  std::uint64_t ends = 0;
  std::uint64_t preemptions = 0;
  std::vector<double> decision_ms;  // From freed room to the first start that follows.
  double longest_stall_ms = 0;      // The longest single call into the core.
  double store_ms = 0;
};

class Driver {
 public:
  Driver(ClusterConfig config, std::string store_path, Workload& workload);

  // From the store, up to the first answer. Throws if that fails, as all of these do.
  void start();
  void register_nodes();
  void add_accounts(const AccountRecords& records);
  void stop();
  void submit(const JobSpec& spec);
  // Moves the clock to the next job's end, and reports it.
  void end_next_job();
  void commit();
  // With the same files, until jobs start again.
  void reconfigure();

  core::State& state() { return *state_; }
  std::size_t pending() const { return pending_; }
  std::size_t running() const { return running_; }
  Tally tally;

 private:
  template <class Call>
  auto timed(Call call);
  void settle(const Stopwatch* since_room = nullptr);
  void obey_orders();

  ClusterConfig config_;
  std::string store_path_;
  Workload& workload_;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<core::State> state_;
  Instant now_ = 1'800'000'000;
  using End = std::pair<Instant, AttemptId>;
  std::priority_queue<End, std::vector<End>, std::greater<>> ends_;
  Stopwatch last_report_;
  std::size_t pending_ = 0;
  std::size_t running_ = 0;
  std::size_t uncommitted_ = 0;
};

}  // namespace sluice::bench
