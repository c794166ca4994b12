// Simulated time, machines and processes, all on one thread. All chance comes from the seed.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "base/text.h"
#include "net/link.h"

namespace sluice::proof {

using Nanos = std::int64_t;
constexpr Nanos kMicrosecond = 1000;
constexpr Nanos kMillisecond = 1000 * kMicrosecond;
constexpr Nanos kSecond = 1000 * kMillisecond;

struct Fiber;
struct File;
struct Listener;

struct Machine {
  std::string name;  // Also its address.
  net::Role role = net::Role::Node;
  int boots = 1;
  Instant boot_time = 0;
  Nanos clock_offset = 0;
  // Each fault lasts until then.
  Nanos down_until = 0;
  Nanos mute_until = 0;
  Nanos deaf_until = 0;
  Nanos store_cut_until = 0;
  Nanos disk_full_until = 0;
  Nanos disk_slow_until = 0;
  std::map<std::string, std::shared_ptr<File>> files;
  std::map<std::uint16_t, std::weak_ptr<Listener>> ports;
};

struct Process {
  std::string name;
  Machine& machine;
  int boot = machine.boots;
  net::Caller user;
  bool alive = true;
  Nanos paused_until = 0;
  // A fault that strikes just before the process's effect of that number.
  int fuse = 0;
  net::Callback on_fuse;
  net::Callback on_death;
  std::shared_ptr<Fiber> fiber;
  std::shared_ptr<void> memory;  // Of one without a fiber.
  std::vector<std::weak_ptr<net::Connection>> connections;

  bool has_lost_power() const { return boot != machine.boots; }
};

// Unwinds a fiber whose process has been killed.
struct Killed {};

struct Failure {
  std::string checker;
  std::string what;
};

// How often each thing has happened, over all seeds.
using Tally = std::map<std::string_view, std::uint64_t>;

class World {
 public:
  World(std::uint64_t seed, bool traces, Tally& tally);
  ~World();

  std::int64_t roll(std::int64_t sides) { return static_cast<std::int64_t>(dice_() % sides); }
  std::int64_t between(std::int64_t least, std::int64_t most) { return least + roll(most - least + 1); }
  bool one_in(std::int64_t times) { return roll(times) == 0; }
  auto& pick(auto& choices) { return choices[roll(std::size(choices))]; }

  Nanos now() const { return now_; }
  Nanos wall_time(const Machine& machine) const;
  // It waits while its owner is paused, and is dropped once that is dead. One without an owner always happens.
  void at(Nanos time, Process* owner, net::Callback callback);
  // For the running process, while the handle is kept.
  [[nodiscard]] net::Handle timer(Nanos delay, net::Callback callback);
  void run_until(Nanos time);
  // Kills every process, and drops all that was to come.
  void end();

  Machine* find_machine(std::string_view name);
  Process& add_process(std::string name, Machine& machine);
  // One that may block, on a stack of its own.
  Process& start(std::string name, Machine& machine, net::Callback body);
  void block();
  void wake(Process& process, Nanos delay = 0);
  // The process may run on to the end of its callback, but has no more effects.
  void kill(Process& process);
  // Comes before all that another process could notice. False if the running one is dead, perhaps from now on.
  bool has_effect();

  void fail(std::string checker, std::string what);
  void count(std::string_view what) { ++tally_[what]; }
  bool traces() const { return traces_; }
  template <class... Args>
  void trace(fmt::format_string<Args...> pattern, Args&&... args) const {
    if (traces_) print(format(pattern, std::forward<Args>(args)...));
  }

  std::deque<Machine> machines;
  std::deque<Process> processes;
  Process* running = nullptr;
  std::optional<Failure> failure;
  std::uint64_t fingerprint = 0;  // Of every effect and its time.

 private:
  struct Event {
    Nanos time;
    std::uint64_t order;
    Process* owner;
    net::Callback callback;
    bool operator<(const Event& other) const { return time != other.time ? time > other.time : order > other.order; }
  };

  void resume(Process& process);
  void bury(Process& process);
  void print(std::string_view line) const;

  std::mt19937_64 dice_;
  bool traces_;
  Tally& tally_;
  Nanos now_ = 0;
  std::uint64_t events_made_ = 0;
  std::vector<Event> events_;
};

// The one that exists. The product's edges, which take no such argument, find it here.
World& world();
// Null unless a simulated process is running.
Process* running_process();

}  // namespace sluice::proof
