// Has the namespaces of this node's jobs made and cleared away, by the keepers of confine/namespaces.h.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/file.h"
#include "base/poller.h"
#include "model/confinement.h"
#include "model/job.h"
#include "net/loop.h"

namespace sluice::node {

struct Services;

class JobNamespaces {
 public:
  using Done = std::function<void(const Result<>&)>;

  JobNamespaces(Services& services, const NodeConfinement& rules) : services_(services), rules_(rules) {}

  std::string lock_of(const JobRecord& job) const;
  // Both may be repeated by the next daemon.
  void make(const JobRecord& job, Done done);
  void clear(const JobRecord& job, Done done);
  // Clears away those of jobs that this node has forgotten, as after a reboot.
  void tidy();

 private:
  // What is under way for one job's file.
  struct Errand {
    UniqueFd socket;
    net::Handle answer;
    net::Handle timer;
    std::string said;
    Done done;
  };

  std::string folder() const;
  std::string request_for(const JobRecord& job) const;
  void run_tool(std::string_view tool, const std::string& lock, Seconds timeout, Done done);
  void clear_by(const std::string& lock, Milliseconds deadline, Done done);
  void conclude(const std::string& lock, const Result<>& result);

  Services& services_;
  const NodeConfinement& rules_;
  std::map<std::string, Errand> errands_;
};

}  // namespace sluice::node
