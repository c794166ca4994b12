// Whole files: the configuration, sacctmgr's dumps, what is imported, and the like.
#include <algorithm>
#include <cctype>
#include <filesystem>
#include <tuple>

#include "accounting/flat_file.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/scrontab/table.h"
#include "config/cluster_keys.h"
#include "config/config.h"
#include "config/dynamic_nodes.h"
#include "confine/container_task.h"
#include "fuzzer.h"
#include "importer/sacct_line.h"
#include "model/cron_schedule.h"
#include "model/x11.h"
#include "oci/bundle.h"
#include "sim/swf.h"
#include "spank/plugstack.h"
#include "steps/rank_programs.h"

namespace sluice::fuzz {
namespace {

constexpr std::string_view kCluster =
    "ClusterName=c\nGresTypes=gpu,shard\nNodeName=n[1-4] CPUs=4 Sockets=2 RealMemory=100 Gres=gpu:2,shard:4\n"
    "PartitionName=main Nodes=ALL Default=YES\n";

// So that their files are read.
constexpr std::string_view kPlugins =
    "NodeFeaturesPlugins=node_features/helpers\nBurstBufferType=burst_buffer/lua\nNamespaceType=namespace/linux\n"
    "PrologFlags=Contain\nTaskPlugin=task/cgroup\nAcctGatherProfileType=acct_gather_profile/influxdb\n";

// Include and several keys read what they name, which must not be any file of this machine.
bool may_leave_folder(std::string_view text) {
  for (auto slash = text.find('/'); slash != std::string_view::npos; slash = text.find('/', slash + 1)) {
    const bool follows_name = slash != 0 && std::isalnum(static_cast<unsigned char>(text[slash - 1])) != 0;
    if (!follows_name && !text.substr(slash).starts_with("/nowhere/")) return true;
  }
  return false;
}

void slurm_conf(std::string_view text) {
  if (may_leave_folder(text)) return;
  for (const auto& problem : config::load(scratch_file("slurm.conf", text)).problems) std::ignore = describe(problem);
  if (const auto keys = config::parse_node_keys(text)) {
    std::vector<Setting> line{{"NodeName", "n1"}};
    line.insert(line.end(), keys->begin(), keys->end());
    std::ignore = config::define_nodes(line);
  }
}

std::vector<std::string> slurm_conf_seeds() {
  std::vector<std::string> seeds{
      std::string(kCluster),
      "NodeName=DEFAULT Boards=1 SocketsPerBoard=2 CoresPerSocket=2 ThreadsPerCore=2 \\\n Features=\"a,b\" # c\r\n"
      "NodeName=a[1-2] NodeAddr=x[1-2] CoreSpecCount=1 CpuSpecList=0 Weight=3\nNodeSet=s Feature=a\n"
      "DownNodes=a1 State=DRAIN Reason=\"x y\"\nInclude %c*.conf\n",
      "NodeName=n1\nPartitionName=p Nodes=n1 MaxTime=1-0 OverSubscribe=FORCE:2 TRESBillingWeights=CPU=1.5,Mem=2G "
      "JobDefaults=DefCpuPerGPU=2 PreemptMode=REQUEUE DefMemPerCPU=5\n",
      "SchedulerParameters=bf_window=60,defer\nLicenses=a:2,b\nPriorityWeightTRES=CPU=1\nSlurmctldHost=a(b)\n",
      "Prolog=/nowhere/a*\nPrologFlags=Alloc,Serial\nRequeueExit=1-3,9\nMailProg=/nowhere/mail\nCpuFreqDef=OnDemand\n",
      "NodeName=n[1-4] State=CLOUD\nSuspendExcNodes=n[1-3]:2\nSuspendTime=60\nResumeProgram=/nowhere/up\n",
      "CloudProvider=google Project=p Zones=a-b1-c MaxHourlyCost=2.5\n"
      "CloudNodeSet=s MachineTypes=n2-standard-4 MaxNodes=4 Static=1 Price=0.19 Provisioning=spot\n",
      "NodeName=n1\nPowerAction=off Program=/nowhere/off Location=slurmd\nSuspendProgram=off\n"
      "SlurmctldParameters=max_powered_nodes=2,idle_on_node_suspend\nSuspendExcStates=down,cloud\n",
      "CPUs=4 Features=a,b Gres=gpu:a100:no_consume:1"};
  for (const auto name : config::names_of(config::cluster_keys())) seeds.push_back(format("{}=1\n", name));
  return seeds;
}

// The first line names the file.
void siblings(std::string_view text) {
  const auto [name, content] = split_once(text, '\n');
  if (!content || may_leave_folder(text) || !(name.ends_with(".conf") || name.ends_with(".yaml"))) return;
  if (name.size() > 32 || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_.") != std::string_view::npos) return;
  const bool is_topology = name == "topology.conf";
  const auto* plugin = !is_topology ? "flat" : content->contains("Block") ? "block" : "tree";
  const auto main = scratch_file("slurm.conf", format("{}{}TopologyPlugin=topology/{}\n", kCluster, kPlugins, plugin));
  const auto sibling = scratch_file(name, *content);
  std::ignore = config::load(main);
  std::filesystem::remove(sibling);
}

// A host that is sent the portable text gets the same plugins as one that reads the file.
void plugstacks(std::string_view text) {
  if (may_leave_folder(text)) return;
  const auto path = scratch_file("plugstack.conf", text);
  const auto plugins = spank::read_plugstack({.path = path});
  if (!plugins) return;
  const auto same = [](const spank::PluginLine& one, const spank::PluginLine& other) {
    return std::tie(one.required, one.path, one.arguments) == std::tie(other.required, other.path, other.arguments);
  };
  const auto sent = spank::read_plugstack({.text = spank::portable_plugstack(path).value()});
  require(sent && std::ranges::equal(*plugins, *sent, same));
}

void containers(std::string_view text) {
  std::ignore = confine::expand_command(text, {.user = "a b"}, {.bundle = std::string(text), .command = {"it's"}});
  if (const auto state = oci::parse_state(text)) require(oci::parse_state(to_json(*state)).value().id == state->id);
  const std::string folder(folder_of(scratch_file(oci::kConfigFile, text)));
  const auto bundle = oci::read_bundle(folder);
  if (!bundle) return;
  const oci::TaskChanges changes{{"sh", "-c"}, {"A=b"}, true, {"prestart"}, "/nowhere/a", "/nowhere/b"};
  scratch_file(oci::kConfigFile, oci::config_for_task(folder, changes).value());
  const auto changed = oci::read_bundle(folder);
  require(changed && changed->root == bundle->root && changed->command == changes.command);
}

void crontabs(std::string_view text) {
  if (const auto schedule = CronSchedule::parse(text)) require(schedule->next_after(kNow).value_or(kForever) > kNow);
  std::ignore = cli::read_table(cli::tidy_table(text));
}

void x11_authorities(std::string_view bytes) {
  std::string again;
  for (const auto& entry : x11::parse_authorities(bytes)) again += to_bytes(entry);
  require(bytes.starts_with(again));
}

void sacctmgr_files(std::string_view text) { std::ignore = accounting::parse_flat_file(text); }

void sacct_exports(std::string_view text) {
  auto file = importer::TableFile::open(scratch_file("jobs.txt", text), "|");
  auto reader = file ? importer::SacctLineReader::start(*file) : fail(file.error());
  while (reader && file->next().value_or(false) && reader->read()) {
  }
}

void workload_logs(std::string_view text) { std::ignore = sim::read_swf(scratch_file("log.swf", text)); }

void multi_prog(std::string_view text) {
  auto programs = steps::parse_rank_programs(text, "file");
  if (!programs) return;
  const wire::PartSpec part{.programs = std::move(*programs)};
  if (steps::check_rank_programs(part, 4)) std::ignore = steps::arguments_of(part, 3);
}

}  // namespace

std::vector<Fuzzer> file_fuzzers() {
  return {
      {"slurm-conf", slurm_conf, slurm_conf_seeds()},
      {"sibling-files",
       siblings,
       {"gres.conf\nNodeName=n[1-4] Name=gpu Type=a File=/nowhere/x[0-1] Cores=0-1 Links=-1,2 Flags=nvidia_gpu_env\n"
        "Name=shard Count=4\n",
        "topology.conf\nSwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b\n",
        "topology.conf\nBlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\nBlockSizes=2,4\n",
        "topology.yaml\n- topology: t\n  cluster_default: true\n  tree:\n    switches:\n      - switch: s\n"
        "        nodes: n[1-4]\n- topology: b\n  block:\n    block_sizes: [2]\n    blocks:\n      - block: x\n"
        "        nodes: n[1-2]\n",
        "resources.yaml\n- resource: power\n  mode: MODE_3\n  variables:\n    - name: full\n      value: 5\n  layers:\n"
        "    - nodes: [\"n[1-2]\"]\n      count: 10\n      base:\n        - name: fans\n          value: 1\n",
        "slurmdbd.conf\nPurgeJobAfter=12months\nArchiveJobs=yes\nPrivateData=jobs\n",
        "health.conf\nMaxFailing=10%\nCheckName=a Program=/nowhere/a Interval=60 Cause=gpu\n"
        "CheckName=b Type=active Program=/nowhere/b When=join Gate=yes After=a NodesPerJob=2\nCause=gpu\n",
        "health.conf\nCheckName=disk-full Arguments=\"90 80\" Platforms=8xH100 Nodes=n[1-2] NodeState=idle,mixed\n"
        "CheckName=gpu-burn-in Schedule=\"0 3 * * sun\" Constraint=a&b Environment=A=b,C=d\n"
        "Cause=gpu Cure=reboot,replace Jobs=requeue Wait=5 Reason=Xid\nMaxHealing=2\nExemptNodes=n4\n",
        "helpers.conf\nNodeName=n2 Feature=a,b Helper=/nowhere/h Flags=rebootless\nMutuallyExclusive=a,b\n",
        "burst_buffer.conf\nDirective=BB_LUA\nGranularity=1G\nAllowUsers=a,b\nStageInTimeout=60\n",
        "oci.conf\nRunTimeRun=\"runc run %n.%j -b %b\"\nEnvExclude=^A=\n",
        "namespace.yaml\ndefaults: {base_path: /nowhere/a, clone_ns_flags: [CLONE_NEWPID]}\n"
        "node_confs: [{nodes: [n1], options: {dirs: /nowhere/b}}]\n",
        "job_container.conf\nAutoBasePath=true\nNodeName=n[1-2] BasePath=/nowhere/a Dirs=/nowhere/b\n",
        "plugstack.conf\n# ours\nrequired site.so a=1 b\noptional /nowhere/x.so\ninclude other*.conf\n",
        "acct_gather.conf\nProfileInfluxDBHost=h:8086\nProfileInfluxDBDefault=Task\n",
        "cgroup.conf\nConstrainCores=yes\nAllowedRAMSpace=101.5\n"}},
      {"plugstacks", plugstacks, {"\xef\xbb\xbfREQUIRED a.so x=1 y # z\r\noptional /nowhere/b.so\ninclude none*\n"}},
      {"containers",
       containers,
       {R"({"ociVersion":"1.0.2","root":{"path":"rootfs"},"process":{"args":["a"],"env":["A=c"],"terminal":true},)"
        R"("mounts":[{"type":"bind","source":"s","options":["rbind"]}],"hooks":{"prestart":[]}})",
        R"({"id":"c","status":"running","pid":7,"bundle":"b","annotations":{"a":"b"}})", "crun run %u.%j -b %b %@ %%"}},
      {"crontabs",
       crontabs,
       {"*/5 8-17,20 1-31/2 feb mon-fri", "0 0 30 2 *",
        "A=b\r\n#SCRON -t 5 -J 'x y'\n@daily echo $A\n\n1 2 3 4 5 true"}},
      {"x11-authorities",
       x11_authorities,
       {to_bytes(x11::Authority{x11::Family::Local, "host", "10", "name", "cookie"})}},
      {"sacctmgr-files",
       sacctmgr_files,
       {"QOS - 'high':Priority=10:Flags='DenyOnLimit':UsageFactor=1.5:MaxTRESPerUser=cpu=4\n"
        "Cluster - 'c':Fairshare=1:QOS='normal'\nParent - 'root'\nAccount - 'a':Description='x: y':MaxWall=1-0\n"
        "Parent - 'a'\nUser - 'u':DefaultAccount='a':AdminLevel='Operator':Partition='p':QOS='+high':GrpJobs=-1\n"}},
      {"sacct-exports",
       sacct_exports,
       {"JobID|JobIDRaw|JobName|User|UID|Account|Partition|State|ExitCode|Submit|Start|End|Elapsed|Timelimit|NodeList|"
        "AllocTRES|TotalCPU|MaxRSS|TRESUsageInMax\n"
        "7_[1-3%2]|7|a|b|u|5|x|p|CANCELLED by 5|0:9|2024-03-04T05:06:07|None|Unknown|00:00:00|UNLIMITED|None assigned|"
        "|00:00:00||\n"
        "8.batch|8.batch|n||||x|COMPLETED|0:0|2024-03-04T05:06:07|2024-03-04T05:06:08|1709528800|1-00:00:01||n1|"
        "cpu=1,mem=2G|00:01.500|1.5M|cpu=00:00:01,mem=4K\n"}},
      {"workload-logs", workload_logs, {"; MaxProcs: 8\n1 0 5 10.5 2 -1 -1 2 60 -1 1 3 1 -1 1 -1 -1 -1\n"}},
      {"multi-prog", multi_prog, {"# ranks\n0,2-3 echo 'a b' %t \\\n %o\n* true\n"}},
  };
}

}  // namespace sluice::fuzz
