// Users and an operator. Each command is a process with the product's client, which retries as sbatch does.
#include <algorithm>
#include <array>

#include "cluster.h"
#include "wire/care.h"
#include "wire/client.h"

namespace sluice::proof {
namespace {

constexpr net::Caller kRoot{0, 0};
constexpr std::array<net::Caller, 2> kUsers{{{1001, 100}, {1002, 100}}};

using OnAnswer = std::function<void(const Result<wire::Reply>&)>;

// On a controller's host, which may be the standby's.
void run_command(std::string name, net::Caller user, wire::RequestBody request, OnAnswer on_answer = nullptr) {
  Machine& machine = world().pick(cluster().controllers).machine;
  if (machine.down_until > world().now()) return;
  ++cluster().commands_under_way;
  Process& process =
      world().start(std::move(name), machine, [request = std::move(request), on_answer = std::move(on_answer)] {
        world().trace("starts");
        const auto reply = wire::Client(kSocket).exchange(request);
        world().trace("gets {}", reply ? "its answer" : describe(reply.error()));
        if (on_answer) on_answer(reply);
      });
  process.user = user;
  process.on_death = [] { --cluster().commands_under_way; };
}

JobId some_job() {
  const auto& ids = cluster().judge.acknowledged();
  // Mostly one that is still there.
  return ids.empty() ? 1 : ids[ids.size() - 1 - world().roll(std::min<std::int64_t>(std::ssize(ids), 4))];
}

JobSpec some_spec(const std::string& name) {
  JobSpec spec{.name = name, .work_dir = "/"};
  Resources& asked = spec.resources;
  asked.min_nodes = asked.max_nodes = world().one_in(3) ? 2 : 1;
  asked.cpus_per_task = world().one_in(4) ? kCpus : 1;
  asked.memory_per_node = world().one_in(4) ? kMemory * 2 / 3 : kMemory / kCpus;
  if (world().one_in(4)) asked.licenses = format("seat:{}", world().between(1, kLicenses));
  if (world().one_in(6)) spec.partitions = "urgent";
  spec.time_limit = world().one_in(4) ? world().between(1, 4) : 60;
  spec.no_kill = world().one_in(2);
  spec.requeue = !world().one_in(4);
  return spec;
}

void submit() {
  static constexpr std::array kDependencies{"after", "afterany", "afterok", "afternotok", "aftercorr"};
  const std::string name = format("job-{}", world().now());
  Submit request{.components = {some_spec(name)}, .script = format("#!/bin/sh\n{}\n", world().roll(3))};
  JobSpec& spec = request.components.front();
  if (world().one_in(4)) spec.dependency = format("{}:{}", std::string_view(world().pick(kDependencies)), some_job());
  std::uint32_t parts = 1;
  if (world().one_in(5)) {
    parts = world().between(2, 4);
    spec.array = format("0-{}", parts - 1) + (world().one_in(2) ? "%2" : "");
  } else if (world().one_in(10)) {
    parts = 2;
    spec.resources = {.memory_per_node = kMemory / kCpus};
    request.components.push_back(JobSpec(spec));
  }
  const bool reboots = cluster().reboots && world().one_in(6);
  request.components.front().reboot = reboots;
  run_command("sbatch", reboots ? kRoot : world().pick(kUsers), std::move(request),
              [name, parts](const auto& reply) { cluster().judge.answered(name, parts, reply); });
}

JobFilter some_jobs() {
  JobId id = some_job();
  for (const auto& [key, job] : cluster().database.jobs) {
    if (!job->allocation.shares.empty() && !is_finished(*job) && world().one_in(2)) id = job->id;
  }
  return {.jobs = {{id, world().one_in(5) ? IndexSet::range(world().roll(3), 2) : IndexSet{}}}};
}

void control(std::string_view what, JobVerb verb, const JobFilter& filter) {
  std::string message = format("notice-{}", world().now());
  run_command(format("{} {}", what, to_string(filter.jobs.front())), kRoot,
              ControlJobs{verb, filter, false, std::move(message)});
}

void set_node(const std::string& node, const char* state) {
  run_command(format("{} {}", state, node), kRoot, UpdateNodes{node, {{"State", state}, {"Reason", "why not"}}});
}

void reboot() {
  const RebootNodes request{world().pick(cluster().nodes).machine.name, world().one_in(2), world().one_in(3)};
  run_command(format("reboot {}{}", request.force ? "force " : "", request.nodes), kRoot,
              wire::CareForNodes{std::make_shared<wire::CareVerb>(request)});
}

void switch_power() {
  static constexpr std::array kStates{"power_up", "power_down", "power_down_asap", "power_down_force"};
  const std::string& node = world().pick(cluster().nodes).machine.name;
  set_node(node, world().pick(kStates));
}

void intervene() {
  static constexpr std::array kStates{"drain", "down", "resume"};
  const auto kind = world().roll(16);
  if (kind < 3) return run_command("scancel", kRoot, Cancel{some_jobs()});
  if (kind < 6) return control("requeue", JobVerb::Requeue, some_jobs());
  if (kind < 7) return control("hold", JobVerb::Hold, some_jobs());
  if (kind < 8) return control("suspend", JobVerb::Suspend, some_jobs());
  if (kind < 12) return control("notify", JobVerb::Notify, some_jobs());
  if (kind < 13) {
    const std::string& node = world().pick(cluster().nodes).machine.name;
    return set_node(node, world().pick(kStates));
  }
  if (kind < 14) return run_command("reconfigure", kRoot, wire::Reconfigure{});
  if (kind < 15) return run_command("takeover", kRoot, wire::Takeover{world().one_in(3) ? 0U : 1U});
  tend_cluster();
}

}  // namespace

void plan_commands() {
  // In bursts, so that commands and jobs' ends share commits.
  const auto plan = [](std::int64_t count, void (*command)()) {
    Nanos time = 0;
    for (; count > 0; --count) {
      time = time != 0 && world().one_in(3) ? time + 1 + world().roll(2 * kMillisecond)
                                            : world().between(kSecond / 2, kStormTime - kSecond);
      world().at(time, nullptr, command);
    }
  };
  plan(world().between(3, 9), submit);
  plan(world().between(0, 8), intervene);
  if (cluster().reboots) plan(world().between(0, 3), reboot);
  if (cluster().saves_power) plan(world().between(0, 3), switch_power);
}

void tend_cluster() {
  if (cluster().commands_under_way != 0) return;
  for (const auto& [name, node] : cluster().database.nodes) {
    if (node.down || node.drain) set_node(name, "resume");
  }
  for (const auto& [key, job] : cluster().database.jobs) {
    const JobFilter filter{.jobs = {{job->array ? job->array->id : job->id}}};
    if (job->state == JobState::Suspended) control("resume", JobVerb::Resume, filter);
    if (job->state == JobState::Pending && job->hold != Hold::None) control("release", JobVerb::Release, filter);
  }
}

}  // namespace sluice::proof
