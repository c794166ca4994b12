#include <getopt.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <tuple>

#include "base/own_program.h"
#include "base/text.h"
#include "base/version.h"
#include "daemon/host_verbs.h"
#include "daemon/process.h"
#include "daemon/slurm_names.h"
#include "daemon/verbs.h"
#include "log/log.h"
#include "model/health.h"
#include "sim/command.h"

namespace sluice::daemon {
namespace {

// What follows a verb.
enum class Operand { None, Controller, NodeName, Daemon, Side, File, Files, TwoPaths, Invitation };

struct Verb {
  std::string_view name;
  Operand operand;
  std::string_view options;  // Their letters in kOptions.
  Result<> (*run)(const ClusterFolder&, const Arguments&);
  std::string_view synopsis;
  std::string_view summary;
  Result<int> (*run_on_host)(const Arguments&) = nullptr;  // In place of `run`, where there may be no cluster.
};

constexpr auto kVerbs = std::to_array<Verb>({
    {"up", Operand::None, "cdlNSq", up, "sluice up", "Start a cluster on this host, or the daemons that it lacks."},
    {"join", Operand::Invitation, "dNDwSq", join_cluster, "sluice join ADDRESS TOKEN",
     "Make this host a node or login host. A TOKEN of - is read from standard input."},
    {"down", Operand::None, "cdkq", down, "sluice down", "Stop the daemons. The queue and the history are kept."},
    {"backup", Operand::File, "cdfq", back_up, "sluice backup FILE", "Copy the store while jobs run, and verify it."},
    {"restore", Operand::File, "cdrq", restore, "sluice restore FILE", "Put a backup in the store's place."},
    {"import", Operand::Files, "cdnsq", import, "sluice import FILE...",
     "Add a Slurm site's sacctmgr dump, sacctmgr -P show qos and sacct -P."},
    {"migrate", Operand::TwoPaths, "dlnFBIq", migrate, "sluice migrate SLURM_CONF FOLDER",
     "Bring a running Slurm cluster over, with a copy of its configuration in FOLDER."},
    {"move-store", Operand::None, "cdq", move_store, "sluice move-store",
     "Move the store from SQLite to the database that StoreUrl names."},
    {"setup", Operand::Files, "RnuJTNDwq", nullptr, "sluice setup ROLE...",
     "Prepare this host as a client, controller, node or login host.", set_up_host},
    {"facts", Operand::None, "cdj", nullptr, "sluice facts",
     "Print this host's release, roles, hardware and NodeName line.", print_facts},
    {"doctor", Operand::None, "cdq", nullptr, "sluice doctor",
     "Look for the usual causes of a sick cluster. The status is 2 if it finds any.", examine},
    {"start", Operand::Daemon, "db", start_one, "sluiced start {controller | node NAME}", "Start one daemon."},
    {"kill", Operand::Daemon, "d", kill_one, "sluiced kill {controller | node NAME}", "Send SIGKILL to one daemon."},
    {"pids", Operand::Side, "d", print_pids, "sluiced pids {controller | nodes}", "Print one side's process ids."},
    {"reopen-logs", Operand::None, "d", reopen_logs, "sluiced reopen-logs", "Send SIGUSR2 to this host's daemons."},
    {"controller", Operand::Controller, "d", serve, "sluiced controller", "Be the controller, in the foreground."},
    {"node", Operand::NodeName, "db", serve, "sluiced node [NAME]", "Be this host's node daemon, in the foreground."},
});

struct Option {
  const char* name;
  char letter;
  std::string_view value;
  std::string_view help;
};

constexpr auto kOptions = std::to_array<Option>({
    {"conf", 'c', "FILE", "the slurm.conf; else SLURM_CONF, the last one, or one made for this host"},
    {"dir", 'd', "DIR", "the cluster's folder; else ~/.local/state/sluice, or /var/lib/sluice for root"},
    {"local-nodes", 'l', "", "run every node on this host, and trust its definition over the hardware"},
    {"name", 'N', "NAME", "what this host goes by, if not its host name"},
    {"define", 'D', "KEYS", "keys of a NodeName line, should slurm.conf have none for this host"},
    {"wait", 'w', "TIME", "how long to try to reach the controller; else 5 minutes"},
    {"no-start", 'S', "", "only set the folder up, for systemd to start the daemons"},
    {"kill-jobs", 'k', "", "also kill the running jobs, which would otherwise go on"},
    {"force", 'f', "", "replace FILE if it exists"},
    {"run-pending", 'r', "", "do not hold its pending jobs, though they may have run since the backup"},
    {"dry-run", 'n', "", "change nothing"},
    {"files-only", 'F', "", "only copy and check the configuration, and ask Slurm nothing"},
    {"slurm-bin", 'B', "DIR", "where Slurm's commands are, if not on PATH"},
    {"since", 'I', "TIME", "leave out the history before then"},
    {"delimiter", 's', "TEXT", "what separates their values, if not |"},
    {"rebooted", 'b', "", "have the node report that it has rebooted, as slurmd -b does"},
    {"root", 'R', "DIR", "work beneath that folder, as for an image"},
    {"user", 'u', "NAME", "add that system user, for SlurmUser; NAME:UID fixes its ids"},
    {"join", 'J', "ADDRESS", "join that controller, unless this host has joined one"},
    {"token-file", 'T', "FILE", "has the token for --join"},
    {"json", 'j', "", "print one JSON object"},
    {"quiet", 'q', "", "print nothing but errors"},
    {"help", 'h', "", "print this text"},
});

bool takes(const Verb& verb, const Option& option) {
  return option.letter == 'h' || verb.options.contains(option.letter);
}

std::string usage(const Verb& verb) {
  auto text = format("Usage: {} [OPTION...]\n{}\n", verb.synopsis, verb.summary);
  for (const auto& option : kOptions) {
    if (takes(verb, option)) text += format("\n  {:16} {}", format("--{} {}", option.name, option.value), option.help);
  }
  return text;
}

std::string usage() {
  std::string text = "Sluice's daemons. Each verb has --help.\n";
  for (const auto& verb : kVerbs) text += format("\n  {:40} {}", verb.synopsis, verb.summary);
  return text + format("\n  {:40} {}", "sluiced operator --cluster NAME", "Run a cluster on Kubernetes, from a pod.");
}

std::optional<Daemon> parse_operand(Operand kind, const std::vector<std::string>& words) {
  const auto named_node = [](const std::string& name) {
    return name.empty() || name.contains('/') ? std::nullopt : std::optional(node_daemon(name));
  };
  const auto first = words.empty() ? "" : words.front();
  if (words.empty() && (kind == Operand::None || kind == Operand::Controller)) return the_controller();
  if (!first.empty() && (kind == Operand::Files || (kind == Operand::File && words.size() == 1)))
    return the_controller();
  if (words.size() == 2 && kind == Operand::TwoPaths && !first.empty() && !words[1].empty()) return the_controller();
  if (words.size() == 2 && kind == Operand::Invitation) return node_daemon("");
  if (words.empty() && kind == Operand::NodeName) return node_daemon("");
  if (words.size() == 1 && kind == Operand::NodeName) return named_node(first);
  if (words.size() == 1 && (kind == Operand::Daemon || kind == Operand::Side) && first == "controller") {
    return the_controller();
  }
  if (words.size() == 1 && kind == Operand::Side && first == "nodes") return node_daemon("");
  if (words.size() == 2 && kind == Operand::Daemon && first == "node") return named_node(words[1]);
  return std::nullopt;
}

// Unset after --help.
Result<std::optional<Arguments>> parse(const Verb& verb, int argc, char** argv) {
  std::vector<option> table;
  for (const auto& known : kOptions) {
    if (takes(verb, known))
      table.push_back({known.name, known.value.empty() ? no_argument : required_argument, nullptr, known.letter});
  }
  table.push_back({});
  Arguments arguments;
  // For a migration, it would be Slurm's.
  if (const char* path = std::getenv("SLURM_CONF"); path != nullptr && verb.run != migrate)
    arguments.config_path = path;
  ::opterr = 0;
  for (int letter = 0; (letter = ::getopt_long(argc, argv, ":hq", table.data(), nullptr)) != -1;) {
    switch (letter) {
      case 'c': arguments.config_path = ::optarg; break;
      case 'd': arguments.folder = ::optarg; break;
      case 'l': arguments.local_nodes = true; break;
      case 'k': arguments.kill_jobs = true; break;
      case 'f': arguments.force = true; break;
      case 'r': arguments.run_pending = true; break;
      case 'n': arguments.dry_run = true; break;
      case 'F': arguments.files_only = true; break;
      case 'B': arguments.slurm_programs = ::optarg; break;
      case 'I': arguments.since = ::optarg; break;
      case 's': arguments.delimiter = ::optarg; break;
      case 'N': arguments.name = ::optarg; break;
      case 'D': arguments.definition = ::optarg; break;
      case 'w': arguments.patience = ::optarg; break;
      case 'S': arguments.no_start = true; break;
      case 'b': ::setenv(kRebootedVariable, "1", 1); break;
      case 'R': arguments.root = ::optarg; break;
      case 'u': arguments.user = ::optarg; break;
      case 'J': arguments.controller = ::optarg; break;
      case 'T': arguments.token_file = ::optarg; break;
      case 'j': arguments.json = true; break;
      case 'q': arguments.quiet = true; break;
      case 'h': return std::nullopt;
      case ':': return fail(format("{} needs a value", printable(argv[::optind - 1])));
      default: return fail(format("unknown option '{}'", printable(argv[::optind - 1])));
    }
    if (::optarg != nullptr && *::optarg == '\0') return fail("an option's value cannot be empty");
  }
  arguments.files.assign(argv + ::optind, argv + argc);
  const auto daemon = parse_operand(verb.operand, arguments.files);
  if (!daemon) return fail("wrong arguments");
  arguments.daemon = *daemon;
  // The file itself may be a link; its siblings are beside the link.
  if (auto& path = arguments.config_path; !path.empty()) {
    path = resolve_path(real_path(std::string(folder_of(path))), file_name_of(path));
  }
  return arguments;
}

int complain(std::string_view text, int status) {
  std::ignore = write_all(STDERR_FILENO, format("sluice: error: {}\n", text));
  return status;
}

int print(std::string_view text) {
  say({}, text);
  return 0;
}

Result<> run_verb(const Verb& verb, const Arguments& arguments) {
  const auto folder = ClusterFolder::find(arguments.folder, arguments.config_path);
  if (!folder) return fail(folder.error());
  const bool needs_controller = verb.operand != Operand::None && is_controller(arguments.daemon);
  if (needs_controller && folder->read_setup().value_or(Setup{}).joined) {
    return fail("this host has joined a cluster; run that on the controller's host");
  }
  return verb.run(*folder, arguments);
}

// A program of its own keeps its code out of the controller's memory.
int become_operator(char** argv) {
  const auto program = sibling_program("sluice-kube");
  ::execv(program.c_str(), argv);
  return complain(describe(fail_errno(program).error()), 1);
}

int run(int argc, char** argv) {
  if (const auto status = run_under_slurm_name(argc, argv)) return *status;
  const std::string_view word = argc > 1 ? argv[1] : "--help";
  if (word == "--help" || word == "-h") return print(usage());
  if (word == "--version" || word == "-V") return print(format("sluiced {}", kVersion));
  if (word == "simulate") return sim::run_command(argc - 1, argv + 1);
  if (word == "operator") return become_operator(argv);
  const auto* verb = std::ranges::find(kVerbs, word, &Verb::name);
  if (verb == kVerbs.end()) return complain(format("unknown verb '{}'\n{}", printable(word), usage()), 2);
  const auto arguments = parse(*verb, argc - 1, argv + 1);
  if (!arguments) return complain(format("{}\n{}", describe(arguments.error()), usage(*verb)), 2);
  if (!*arguments) return print(usage(*verb));
  normalise_process();
  if (verb->run_on_host != nullptr) {
    const auto status = verb->run_on_host(**arguments);
    return status ? *status : complain(describe(status.error()), 1);
  }
  const auto outcome = run_verb(*verb, **arguments);
  if (outcome) return 0;
  if (verb->run != serve) return complain(describe(outcome.error()), 1);
  log::error("{}", describe(outcome.error()));
  return 1;
}

}  // namespace

}  // namespace sluice::daemon

int main(int argc, char** argv) { return sluice::daemon::run(argc, argv); }
