// What goes wrong during the storm. Each seed takes only some kinds, since one kind can hide what another would find.
#include <algorithm>
#include <array>

#include "cluster.h"
#include "network.h"

namespace sluice::proof {
namespace {

// As when they join, nodes first meet the leader, and so learn of the standby.
constexpr Nanos kSettlingTime = 500 * kMillisecond;

Host& some_controller() {
  auto& all = cluster().controllers;
  const auto leader = std::ranges::find(all, cluster().database.lease.process, &Host::daemon);
  return leader != all.end() && !world().one_in(4) ? *leader : world().pick(all);
}
Host& some_node() { return world().pick(cluster().nodes); }
Host& some_host() { return world().one_in(3) ? some_controller() : some_node(); }

// Short, or longer than the time-outs.
Nanos some_end() { return world().now() + world().between(kMillisecond, world().one_in(2) ? 10 * kSecond : kSecond); }

// Now, or amid what the process does next: just before one of its writes, commits or messages.
void strike(Process* process, std::string_view what, net::Callback fault) {
  if (process == nullptr || !process->alive) return;
  process->on_fuse = [process, what, fault = std::move(fault)] {
    world().trace("** {}: {} {}", what, process->machine.name, process->name);
    world().count(what);
    fault();
  };
  process->fuse = static_cast<int>(world().roll(16));
  if (process->fuse == 0) std::exchange(process->on_fuse, nullptr)();
}

void kill(Process* process, std::string_view what) {
  strike(process, what, [process] { world().kill(*process); });
}

void pause(Process* process, std::string_view what) {
  strike(process, what, [process] { process->paused_until = some_end(); });
}

void cut_power(Host& host, std::string_view what) {
  strike(host.daemon, what, [&host] { cluster().crash(host, some_end()); });
}

void cut_link(Host& host, std::string_view what) {
  strike(host.daemon, what, [process = host.daemon] {
    std::vector<EndPtr> links;
    for (const auto& connection : process->connections) {
      auto end = std::static_pointer_cast<End>(connection.lock());
      if (end && end->is_open_link()) links.push_back(std::move(end));
    }
    if (!links.empty()) world().pick(links)->cut();
  });
}

void stall(Host& host, std::string_view what) {
  strike(host.daemon, what, [&machine = host.machine] {
    const Nanos end = some_end();
    const auto ways = world().between(1, 7);
    if ((ways & 1) != 0) machine.mute_until = end;
    if ((ways & 2) != 0) machine.deaf_until = end;
    if ((ways & 4) != 0 && cluster().controllers.size() > 1) machine.store_cut_until = end;
  });
}

void set_clock(Host& host, std::string_view what) {
  strike(host.daemon, what, [&machine = host.machine] {
    const Nanos step = world().between(-20 * kSecond, 20 * kSecond);
    world().trace("** by {} ms", step / kMillisecond);
    machine.clock_offset += step;
    machine.boot_time += step / kSecond;
    if (machine.role == net::Role::Controller) cluster().judge.clock_was_set(step);
  });
}

void kill_supervisor(std::string_view what) {
  auto& all = cluster().supervisors;
  std::erase_if(all, [](const Process* process) { return !process->alive; });
  if (all.empty()) return;
  Process* process = world().pick(all);
  strike(process, what, [process] {
    world().kill(*process);
    cluster().judge.lost_work_on(process->machine);
  });
}

void upset(Host& host, std::string_view what, Nanos& until) {
  strike(host.daemon, what, [&until] { until = some_end(); });
}

void upset_disk(Host& host, std::string_view what, Nanos Machine::* until) { upset(host, what, host.machine.*until); }

struct Fault {
  std::string_view what;
  void (*cause)(std::string_view what);
};

constexpr std::array<Fault, 14> kFaults{{
    {"controllers killed", [](auto what) { kill(some_controller().daemon, what); }},
    {"node daemons killed", [](auto what) { kill(some_node().daemon, what); }},
    {"supervisors killed", kill_supervisor},
    {"controllers' hosts crashed", [](auto what) { cut_power(some_controller(), what); }},
    {"nodes crashed", [](auto what) { cut_power(some_node(), what); }},
    {"controllers paused", [](auto what) { pause(some_controller().daemon, what); }},
    {"node daemons paused", [](auto what) { pause(some_node().daemon, what); }},
    {"links cut", [](auto what) { cut_link(some_host(), what); }},
    {"hosts cut off", [](auto what) { stall(some_host(), what); }},
    {"clocks set", [](auto what) { set_clock(some_host(), what); }},
    {"commits made to fail",
     [](auto what) { strike(some_controller().daemon, what, [] { cluster().database.commits_to_failure = 1; }); }},
    {"stores filled", [](auto what) { upset(some_controller(), what, cluster().database.full_until); }},
    {"stores slowed", [](auto what) { upset_disk(some_controller(), what, &Machine::disk_slow_until); }},
    {"spools filled", [](auto what) { upset_disk(some_node(), what, &Machine::disk_full_until); }},
}};

}  // namespace

void plan_faults() {
  std::vector<const Fault*> kinds(world().between(1, 6));
  for (auto& kind : kinds) kind = &world().pick(kFaults);
  for (auto count = world().between(1, 14); count > 0; --count) {
    const Fault* fault = world().pick(kinds);
    world().at(world().between(kSettlingTime, kStormTime), nullptr, [fault] { fault->cause(fault->what); });
  }
}

}  // namespace sluice::proof
