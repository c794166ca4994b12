// A stand-in for the keeper of the site's programs. Most only take time, and may fail; some reboot or switch nodes.
#include <algorithm>

#include "base/hostlist.h"
#include "cluster.h"
#include "net/program_runner.h"

namespace sluice::proof {
namespace {

Host& node_called(const std::string& name) {
  return *std::ranges::find(cluster().nodes, name, [](const Host& host) { return host.machine.name; });
}

void reboot(Host& node) {
  world().trace("{} reboots", node.machine.name);
  world().count("nodes rebooted");
  cluster().crash(node, world().now() + world().roll(kLongestBoot));
}

// It outlives the daemon that asked for it, but not its host.
void take_effect(const std::vector<std::string>& command, Nanos time) {
  const Machine& machine = world().running->machine;
  world().at(time, nullptr, [command, &machine, boots = machine.boots] {
    if (machine.boots != boots) return;
    if (command.front() == "/reboot") return reboot(node_called(machine.name));
    const bool resumes = command.front() == "/resume";
    if (!resumes && command.front() != "/suspend") return;
    const auto names = expand_hostlist(command.back()).value();
    for (const auto& name : names) {
      resumes ? cluster().power_on(node_called(name)) : cluster().power_off(node_called(name));
    }
  });
}

}  // namespace
}  // namespace sluice::proof

namespace sluice {

using proof::cluster;
using proof::world;

// NOLINTNEXTLINE(performance-unnecessary-value-param): the product's signature.
void net::ProgramRunner::run(std::string name, SiteProgram program, OnEnd on_end) {
  if (!world().has_effect()) return;
  const proof::Machine& machine = world().running->machine;
  const auto key =
      format("{} {} {}", machine.name, machine.boots, name.empty() ? std::to_string(world().roll(1LL << 60)) : name);
  const auto [entry, is_new] = cluster().programs.try_emplace(key);
  proof::ProgramRun& run = entry->second;
  if (is_new) {
    run.end = world().now() + world().roll(world().one_in(4) ? 2 * proof::kSecond : 20 * proof::kMillisecond);
    if (!cluster().is_calm() && world().one_in(20)) run.result = {.failure = "it exited with status 1", .code = 1};
    cluster().judge.program_began(machine, name, run.end, run.result.succeeded());
    if (run.result.succeeded() && !program.command.empty()) proof::take_effect(program.command, run.end);
  }
  world().at(run.end, world().running, [key, result = run.result, on_end = std::move(on_end)] {
    cluster().programs.erase(key);
    on_end(result);
  });
}

}  // namespace sluice
