// The daemon's connections to supervisors: those at work, and idle ones that wait for more.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "net/connection.h"
#include "node/journal.h"
#include "node/spawner.h"

namespace sluice::node {

class Supervisors {
 public:
  // Called only from the loop.
  struct Handlers {
    // An outcome is the last news, and must be put in the journal.
    std::function<void(const wire::PlaceKey&, wire::PlaceNews)> on_news;
    // The supervisor has gone, and never got this work.
    std::function<void(const wire::PlaceKey&)> on_unstarted;
  };

  Supervisors(net::Loop& loop, const Options& options, Journal& journal, Spawner& spawner, Handlers handlers);

  void set_context(wire::NodeContext context);
  // The name of an idle one, to pass to start() at once. Each serves one user only, since its tasks share its session
  // and, for a moment, its memory.
  Result<std::string> find_idle(UserId user);
  void start(const std::string& name, wire::StartWork work);
  void send(const std::string& name, wire::PlaceOrder order);

  // One that an earlier daemon gave this work, or was about to.
  void adopt(const std::string& name, const wire::PlaceKey& work);
  // Those of an earlier daemon that had no work.
  void remove_stale_files() const;
  void retire_idle();

 private:
  struct Supervisor {
    net::ConnectionPtr connection;
    std::optional<wire::PlaceKey> work;
    // Of its spawner; 0 if adopted. Only the present spawner's get more work: it clears up if they die.
    std::uint64_t generation = 0;
    std::uint64_t context_serial = 0;
    net::Handle retry;
    UserId user = 0;
  };

  std::string path_of(const std::string& name) const { return resolve_path(folder_, name); }
  void listen(const std::string& name, UniqueFd socket);
  void take(const std::string& name, wire::FromSupervisor message);
  void reconnect(const std::string& name);
  void settle(const std::string& name);
  void report(const wire::PlaceKey& work, wire::SupervisorStatus status) const;
  void retire(const std::string& name);

  net::Loop& loop_;
  std::string folder_;
  Journal& journal_;
  Spawner& spawner_;
  Handlers handlers_;
  std::string context_;
  std::uint64_t context_serial_ = 0;
  std::map<std::string, Supervisor> supervisors_;
  std::vector<std::string> idle_;  // The most recently used is last.
};

}  // namespace sluice::node
