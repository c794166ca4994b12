// The processes that run one of the site's Lua scripts. Only killing a process cuts off a script for certain, and
// frees its memory. The first call starts one.
#pragma once

#include <sys/types.h>

#include <deque>
#include <functional>
#include <list>
#include <string>

#include "base/poller.h"
#include "controller/engine.h"
#include "net/connection.h"
#include "wire/script_calls.h"

namespace sluice::controller {

class ScriptPool {
 public:
  enum class Kind : std::uint8_t {
    Quick,  // One process takes the calls in batches and stays. Another starts only while all are slow.
    Long,   // A process for each call.
  };
  using Ticket = std::uint64_t;
  using OnAnswer = std::function<void(wire::ScriptAnswer)>;

  ScriptPool(Host& host, Engine& engine, Kind kind, const SiteFile& script, std::vector<std::string> functions);
  ScriptPool(const ScriptPool&) = delete;
  ~ScriptPool();

  // Later calls see these partitions, which are an encoded Reply.
  void set_partitions(std::string partitions);
  // Later calls go to new processes.
  void restart(const SiteFile& script);
  // A call that runs out of time or crashes gets a refusal too. `then` is never called from within this.
  Ticket add(const wire::ScriptCall& call, UserId user, Seconds timeout, OnAnswer then);
  // For Kind::Long. There is no answer then.
  void cancel(Ticket ticket);

 private:
  struct Call {
    Ticket ticket = 0;
    std::string bytes;
    UserId user = 0;
    Seconds timeout = 0;
    Milliseconds asked = 0;
    OnAnswer then;
    bool alone = false;  // It was in a batch that crashed.
  };
  struct Process {
    pid_t pid = 0;
    net::ConnectionPtr connection;
    UniqueFd yield;
    std::deque<Call> calls;
    Milliseconds busy_since = 0;  // With the first of its calls.
    std::uint64_t setup = 0;
    bool outdated = false;
  };
  using Place = std::list<Process>::iterator;

  void dispatch_soon();
  void dispatch();
  std::deque<Call> take_batch();
  Result<Place> start();
  void send(Process& process, std::deque<Call> calls);
  void on_frame(Place process, std::string_view frame);
  void on_crash(Place process);
  void on_tick();
  void take_back(Process& process, std::size_t count);
  void stop(Place process);
  void refuse(const Call& call, std::string_view why);
  bool is_slow(const Process& process) const;

  Host& host_;
  Engine& engine_;
  Kind kind_;
  wire::ScriptSetup setup_;
  std::uint64_t setups_ = 1;
  std::deque<Call> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::list<Process> processes_;
  Ticket tickets_ = 0;
  bool dispatching_ = false;
  net::Handle tick_;
};

}  // namespace sluice::controller
