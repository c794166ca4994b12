// Commands that stay connected: srun and salloc following their allocation, and those that wait for jobs.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "model/job.h"
#include "net/connection.h"
#include "wire/requests.h"

namespace sluice::controller {

class Service;
class Session;

class Watchers {
 public:
  explicit Watchers(Service& service) : service_(service) {}
  // After a restart, the commands that made allocations have a while to come back.
  void await_followers();

  void follow(Session& session, JobId job);
  void wait(Session& session, wire::WaitForJobs request);
  void on_transition(const JobRecord& job);
  void on_close(Session& session, net::CloseCause cause);

 private:
  struct Wait {
    std::vector<JobRef> jobs;
    std::size_t finished = 0;  // It sleeps on the next of `jobs` alone.
    net::Handle progress_timer;
  };

  void send_allocation(Session& session, JobKey leader);
  void await_follower(JobKey job);
  void continue_wait(Session& session);
  void report_progress(Session& session);
  void stop_waiting(Session& session);

  Service& service_;
  std::map<JobKey, Session*> followers_;
  std::unordered_map<Session*, JobKey> followed_;
  std::map<JobKey, net::Handle> unfollowed_;
  std::unordered_map<Session*, Wait> waits_;
  std::set<std::pair<JobId, Session*>> sleepers_;
};

}  // namespace sluice::controller
