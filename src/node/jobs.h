// Every attempt that this node has noted, and the controller's orders for them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "node/job.h"

namespace sluice::node {

class Jobs {
 public:
  using OnJob = std::function<void(Job*)>;

  explicit Jobs(Services& services) : services_(services) {}

  // Takes up the journal's jobs, once their supervisors have been found.
  void recover(net::Callback on_recovered);
  void obey(wire::ToNode order);
  void repeat_reports() const;
  const std::map<AttemptId, std::unique_ptr<Job>>& all() const { return jobs_; }

  Job* find(AttemptId attempt) const;
  // One that is not over.
  Job* find(const JobRef& ref) const;
  // Calls back once the attempt's Launch has come, perhaps at once; or with null if it does not come soon.
  void await(AttemptId attempt, OnJob on_job);

 private:
  struct Waiter {
    OnJob on_job;
    net::Handle timeout;
  };

  // Notes that it has been seen.
  bool is_new(const NumberedOrder& order);
  void launch(wire::Launch launch);
  void terminate(const Terminate& order);
  void forget(AttemptId attempt);
  Job* manager_of(AttemptId component) const;

  Services& services_;
  std::map<AttemptId, std::unique_ptr<Job>> jobs_;
  std::multimap<AttemptId, Waiter> waiters_;
};

}  // namespace sluice::node
