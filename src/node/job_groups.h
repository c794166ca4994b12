// The cgroups of this node's jobs. On version 1 a group can be renamed, so one that a job leaves clean goes to its
// user's next job with the same limits: that costs a tenth of making and removing one.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "confine/limits.h"
#include "net/loop.h"

namespace sluice::node {

// "12", or for a later attempt "12.1".
std::string attempt_name(const JobRecord& job);
std::string group_name(const JobRecord& job);

class JobGroups {
 public:
  JobGroups(net::Loop& loop, const NodeConfinement& rules) : loop_(loop), rules_(rules) {}

  // They may exist already.
  Result<> make(const JobRecord& job, std::vector<confine::GroupPlan> plans);
  bool has(const JobRecord& job) const { return live_.contains(group_name(job)); }
  // The groups for processes of the job that are in no step. They are made if need be.
  Result<std::vector<std::string>> extern_groups(const JobRecord& job) const;
  // Says whether it had any process.
  bool kill(const JobRecord& job) const;
  void release(const JobRecord& job, bool is_empty);
  // Removes all that no job has.
  void tidy();

 private:
  struct Spare {
    confine::GroupPlan plan;
    UserId user = 0;
    std::string path;
  };

  bool take_spare(const confine::GroupPlan& plan, UserId user, const std::string& path);
  bool is_reusable(const std::string& root, const std::string& path) const;
  void remove_soon(std::string path);

  net::Loop& loop_;
  const NodeConfinement& rules_;
  std::map<std::string, std::vector<confine::GroupPlan>> live_;
  std::deque<Spare> spares_;  // The newest is first.
  std::vector<std::string> unwanted_;
  net::Handle removal_;
};

}  // namespace sluice::node
