#include "cluster.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/file.h"
#include "files.h"
#include "node/journal.h"
#include "node/node_daemon.h"
#include "node/spool.h"

namespace sluice::proof {
namespace {

constexpr std::uint16_t kPort = 6817;
constexpr Nanos kTendingInterval = 3 * kSecond;
// Longer than any time-out that a fault can leave running.
constexpr Nanos kCalmTime = 600 * kSecond;

Cluster* the_cluster = nullptr;

struct Files {
  std::string main;
  std::string health;
  auto operator<=>(const Files&) const = default;
};

Files draw_configuration(const Cluster& drawn) {
  const std::size_t controllers = drawn.controllers.size();
  static constexpr std::array kCures{"", "Cause=probe Cure=reboot,return Wait=1\n",
                                     "Cause=probe Cure=reboot,replace Wait=1 Jobs=requeue\n"};
  static constexpr std::array kPolicies{"", "ReturnToService=1\n", "ReturnToService=2\n",
                                        "PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\nReturnToService=2\n"};
  static constexpr std::array kHooks{"", "", "Prolog=/prolog\nEpilog=/epilog\n",
                                     "Prolog=/prolog\nEpilog=/epilog\nPrologFlags=Alloc,DeferBatch\n"
                                     "PrologSlurmctld=/prolog\nEpilogSlurmctld=/epilog\n"};
  std::string text = format(
      "ClusterName=proof\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nLicenses=seat:{}\n"
      "ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\n"
      "SlurmdTimeout=6\nSlurmctldTimeout=3\nKillWait=2\nMinJobAge=2\nPriorityDecayHalfLife=0\n"
      "PriorityUsageResetPeriod=NONE\nSchedulerParameters=requeue_delay=1,kill_invalid_depend\n"
      "NodeName=n[1-{}] CPUs={} RealMemory={}\nPartitionName=main Nodes=ALL Default=YES\n"
      "PartitionName=urgent Nodes=ALL PriorityTier=2\n",
      kLicenses, drawn.nodes.size(), kCpus, kMemory);
  text += world().pick(kPolicies);
  text += world().pick(kHooks);
  for (std::size_t number = 1; number <= controllers; ++number) text += format("SlurmctldHost=c{}\n", number);
  if (controllers > 1) text += "StoreUrl=postgresql://database/proof\n";
  if (world().one_in(4)) text += "RequeueExit=3\n";
  if (drawn.reboots || drawn.saves_power) text += "ResumeTimeout=10\n";
  if (drawn.saves_power) text += "ResumeProgram=/resume\nSuspendProgram=/suspend\nSuspendTime=2\nSuspendTimeout=3\n";
  if (!drawn.reboots) return {text};
  return {text + "RebootProgram=/reboot\n",
          format("CheckName=probe Program=/check When=periodic,before,after Interval=4 Timeout=5\n{}",
                 world().pick(kCures))};
}

// By the product's reader, once for all seeds.
const controller::Site& site_of(const Files& files) {
  static std::map<Files, controller::Site> known;
  if (const auto found = known.find(files); found != known.end()) return found->second;
  std::string folder = std::filesystem::temp_directory_path() / "sluice-proof-XXXXXX";
  const std::string path = resolve_path(::mkdtemp(folder.data()) != nullptr ? folder : "/missing", "slurm.conf");
  auto written = replace_file(path, files.main, 0600, Durability::ProcessCrash);
  if (written && !files.health.empty())
    written = replace_file(resolve_path(folder, "health.conf"), files.health, 0600, Durability::ProcessCrash);
  auto site = written ? controller::read_site(path) : fail(written.error());
  std::filesystem::remove_all(folder);
  if (!site) throw std::runtime_error(describe(site.error()));
  site->config.path = "/slurm.conf";
  // Copying it would be much of a seed's time.
  site->config.shown.clear();
  return known[files] = std::move(*site);
}

Result<> run_controller(const std::string& name) {
  controller::Options options{.store_url = cluster().site.config.store_url,
                              .socket_path = kSocket,
                              .name = name,
                              .listen_address = "*",
                              .port = kPort};
  for (const Host& other : cluster().controllers) {
    if (other.machine.name != name) options.other_controllers.push_back(other.machine.name);
  }
  return controller::run(options);
}

Result<> run_node(const std::string& name) {
  return node::run({.name = name,
                    .spool_folder = kSpool,
                    .socket_path = kSocket,
                    .controller = {"c1", "c1"},
                    .controller_port = kPort});
}

// One that is off hears what to forget when it is next needed.
bool remembers_attempts(const Host& host) {
  // A daemon that SuspendProgram left running is refused until its node is powered up.
  const auto record = cluster().database.nodes.find(host.machine.name);
  const bool is_refused = record != cluster().database.nodes.end() && record->second.power.stage == PowerStage::Off;
  if (host.is_off || is_refused) return false;
  world().running = host.daemon;
  net::Loop loop;
  node::Journal journal(loop, resolve_path(kSpool, node::kJournalName));
  const bool remembers = !journal.load() || !journal.keys(node::NoteKind::Job).empty();
  world().running = nullptr;
  return remembers;
}

// Empty once all is done.
std::string work_left() {
  if (cluster().commands_under_way != 0) return "a command has no answer";
  if (const auto& jobs = cluster().database.jobs; !jobs.empty()) {
    const JobRecord& job = *jobs.begin()->second;
    return format("job {} stays {}", display_id(job), state_name(shown_state(job)));
  }
  if (cluster().judge.has_running_work()) return "a process is left";
  const auto node = std::ranges::find_if(cluster().nodes, remembers_attempts);
  return node == cluster().nodes.end() ? "" : format("node {} has not forgotten its attempts", node->machine.name);
}

}  // namespace

Cluster& cluster() { return *the_cluster; }

Cluster::Cluster() {
  the_cluster = this;
  const auto add_hosts = [](std::vector<Host>& hosts, char letter, net::Role role, std::int64_t count) {
    for (std::int64_t number = 1; number <= count; ++number) {
      Machine& machine = world().machines.emplace_back(Machine{format("{}{}", letter, number), role});
      machine.boot_time = world().wall_time(machine) / kSecond - 1000;
      hosts.push_back({machine});
    }
  };
  add_hosts(controllers, 'c', net::Role::Controller, world().between(1, 2));
  add_hosts(nodes, 'n', net::Role::Node, world().between(2, 3));
  reboots = world().one_in(3);
  saves_power = world().one_in(3);
  const Files files = draw_configuration(*this);
  world().trace("slurm.conf:\n{}health.conf:\n{}", files.main, files.health);
  site = site_of(files);
  if (world().one_in(2)) look_up_time = world().roll(world().one_in(4) ? 500 * kMillisecond : kMillisecond);
}

Cluster::~Cluster() {
  world().end();
  the_cluster = nullptr;
}

// It is started again whenever it has ended, as by systemd.
void Cluster::start_daemon(Host& host) {
  Machine& machine = host.machine;
  if (host.is_off || (host.daemon != nullptr && host.daemon->alive)) return;
  if (machine.down_until > world().now()) {
    return world().at(machine.down_until, nullptr, [this, &host] { start_daemon(host); });
  }
  const bool is_node = machine.role == net::Role::Node;
  host.daemon = &world().start(is_node ? "node" : "controller", machine, [is_node, &machine] {
    const auto outcome = is_node ? run_node(machine.name) : run_controller(machine.name);
    if (!outcome) world().trace("exits: {}", describe(outcome.error()));
  });
  host.daemon->on_death = [this, &host] {
    const Nanos pause = world().between(20 * kMillisecond, world().one_in(4) ? 8 * kSecond : 300 * kMillisecond);
    world().at(world().now() + pause, nullptr, [this, &host] { start_daemon(host); });
  };
}

void Cluster::crash(Host& host, Nanos until) {
  Machine& machine = host.machine;
  ++machine.boots;
  machine.down_until = until;
  machine.boot_time = (world().wall_time(machine) + until - world().now()) / kSecond;
  for (Process& process : world().processes) {
    if (&process.machine == &machine) world().kill(process);
  }
  lose_unsynced_writes(machine);
  judge.lost_work_on(machine);
}

void Cluster::power_off(Host& node) {
  if (std::exchange(node.is_off, true)) return;
  world().trace("{} is powered off", node.machine.name);
  world().count("nodes powered off");
  crash(node, world().now());
}

void Cluster::power_on(Host& node) {
  if (!std::exchange(node.is_off, false)) return;
  world().trace("{} is powered on", node.machine.name);
  world().count("nodes powered on");
  crash(node, world().now() + world().roll(kLongestBoot));
  start_daemon(node);
}

void Cluster::run() {
  for (auto* hosts : {&controllers, &nodes}) {
    for (Host& host : *hosts) {
      const Nanos time = &host == controllers.data() ? 0 : world().between(kMillisecond, 100 * kMillisecond);
      world().at(time, nullptr, [this, &host] { start_daemon(host); });
    }
  }
  plan_commands();
  plan_faults();
  world().run_until(kStormTime);
  for (Process& process : world().processes) process.fuse = 0;
  database.commits_to_failure = 0;
  while (!world().failure) {
    const std::string left = work_left();
    if (left.empty()) return judge.check_the_end();
    if (world().now() > kStormTime + kCalmTime) world().fail("ends", left);
    tend_cluster();
    world().run_until(world().now() + kTendingInterval);
  }
}

}  // namespace sluice::proof
