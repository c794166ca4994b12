#include "daemon/slurm_names.h"

#include <getopt.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <span>

#include "base/address.h"
#include "base/endpoint.h"
#include "base/process.h"
#include "base/version.h"
#include "config/config.h"
#include "daemon/launch.h"
#include "daemon/process.h"
#include "daemon/serving.h"
#include "daemon/verbs.h"
#include "log/log.h"
#include "model/health.h"

namespace sluice::daemon {
namespace {

constexpr std::string_view kUsualConfig = "/etc/slurm/slurm.conf";
constexpr std::uint16_t kUsualRestPort = 6820;

// Sets of them.
constexpr unsigned kController = 1;
constexpr unsigned kNode = 2;
constexpr unsigned kDatabase = 4;
constexpr unsigned kRest = 8;
constexpr unsigned kAll = 15;

struct Flag {
  unsigned takers;
  std::string_view spelling;  // A letter, or a long name.
  std::string_view value;     // In brackets if it is optional.
  std::string_view help;      // Empty: it is accepted, and not needed.
  std::string_view refusal;   // What to do instead.
};

constexpr Flag kFlags[] = {
    {kController | kNode | kDatabase, "D", "", "stay in the foreground, and log to standard error"},
    {kController | kNode, "systemd", "", "the same, and tell systemd that it has started"},
    {kController | kNode | kRest, "f", "FILE", "the slurm.conf; else SLURM_CONF, else /etc/slurm/slurm.conf"},
    {kController | kNode, "dir", "DIR", "the cluster's folder, as for sluice up"},
    {kController | kNode, "L", "FILE", "log to this file"},
    {kController | kNode, "v", "", "log at the level debug"},
    {kController | kNode | kDatabase, "n", "NICE", "run with this nice value"},
    {kNode, "N", "NAME", "the node, where this host has several"},
    {kNode, "b", "", "report that the node has rebooted"},
    {kNode, "conf", "KEYS", "keys of a NodeName line, should slurm.conf have none for this host"},
    {kNode, "C", "", "print this host's hardware as a NodeName line"},
    {kNode, "parameters", "LIST", "with -C, values of SlurmdParameters"},
    {kNode, "G", "", "print the node's generic resources, with the GPUs that this host has"},
    {kDatabase, "u", "", "say that the database needs no conversion"},
    {kAll, "V", "", "print the level of Slurm that Sluice implements"},
    {kAll, "version", "", "the same"},
    {kAll, "h", "", "print this text"},
    {kAll, "help", "", "the same"},
    {kController | kNode | kDatabase, "s"},
    {kController, "i"},
    {kController, "r"},
    {kController, "R"},
    {kNode, "M"},
    {kNode, "Z"},
    {kNode, "d", "FILE"},
    {kNode, "authinfo", "TEXT"},
    {kNode, "ca-cert-file", "FILE"},
    {kNode, "conf-server", "HOSTS"},
    {kDatabase | kRest, "v"},
    {kRest, "a", "LIST"},
    {kRest, "d", "LIST"},
    {kRest, "g", "GROUP"},
    {kRest, "s", "LIST"},
    {kRest, "t", "COUNT"},
    {kRest, "u", "USER"},
    {kRest, "max-connections", "COUNT"},
    {kController | kNode, "c", "", "", "end the jobs with scancel, or with 'sluice down --kill-jobs'"},
    {kNode, "F", "[FEATURE]", "", "name the node with 'sluice join --name'"},
    {kNode, "extra", "TEXT", "", "use scontrol update"},
    {kNode, "instance-id", "ID", "", "use scontrol update"},
    {kNode, "instance-type", "TYPE", "", "use scontrol update"},
    {kRest, "generate-openapi-spec", "", "", "ask the controller for /openapi/v3"},
};

struct Call {
  std::map<std::string_view, std::string> flags;
  std::vector<std::string> operands;
  std::span<char*> words;

  bool has(std::string_view spelling) const { return flags.contains(spelling); }
  std::string value(std::string_view spelling) const { return has(spelling) ? flags.at(spelling) : ""; }
  std::string path(std::string_view spelling) const { return has(spelling) ? real_path(value(spelling)) : ""; }
  bool in_foreground() const { return has("D") || has("systemd"); }

  // The file itself may be a link; its siblings are beside the link.
  std::string config_path() const {
    const auto named = has("f") ? value("f") : std::string(environment_value("SLURM_CONF").value_or(kUsualConfig));
    return resolve_path(real_path(std::string(folder_of(named))), file_name_of(named));
  }
};

struct Persona {
  std::string_view name;
  unsigned bit;
  std::string_view operands;
  std::string_view summary;
  Result<> (*run)(const Call&);
};

std::string dashed(std::string_view spelling) { return format("{}{}", spelling.size() == 1 ? "-" : "--", spelling); }

std::string usage(const Persona& persona) {
  auto text = format("Usage: {} [OPTION...]{}\n{}\n\n", persona.name, persona.operands, persona.summary);
  std::string unneeded;
  for (const auto& flag : kFlags) {
    if ((flag.takers & persona.bit) == 0 || !flag.refusal.empty()) continue;
    if (flag.help.empty()) {
      unneeded += " " + dashed(flag.spelling);
    } else {
      text += format("  {:18} {}\n", format("{} {}", dashed(flag.spelling), flag.value), flag.help);
    }
  }
  return format("{}\nAccepted, and not needed:{}", text, unneeded);
}

Result<Call> parse(const Persona& persona, std::span<char*> words) {
  constexpr int kFirstLong = 256;
  std::vector<const Flag*> rows;
  std::vector<option> long_flags;
  std::string letters = ":";
  for (const auto& flag : kFlags) {
    if ((flag.takers & persona.bit) == 0) continue;
    const int rule = flag.value.empty() ? no_argument : flag.value[0] == '[' ? optional_argument : required_argument;
    if (flag.spelling.size() == 1) {
      letters.append(flag.spelling).append(rule, ':');
    } else {
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is a whole literal.
      long_flags.push_back({flag.spelling.data(), rule, nullptr, kFirstLong + static_cast<int>(rows.size())});
    }
    rows.push_back(&flag);
  }
  long_flags.push_back({});
  Call call{.words = words};
  const int count = static_cast<int>(words.size());
  for (int found = 0;
       (found = ::getopt_long(count, words.data(), letters.c_str(), long_flags.data(), nullptr)) != -1;) {
    const auto typed = ::optopt > 0 && ::optopt < kFirstLong ? format("-{:c}", ::optopt) : words[::optind - 1];
    if (found == ':') return fail(format("{} needs a value", printable(typed)));
    if (found == '?') return fail(format("unrecognized option '{}'", printable(typed)));
    const Flag& flag = found >= kFirstLong
                           ? *rows[found - kFirstLong]
                           : **std::ranges::find(rows, std::string(1, static_cast<char>(found)), &Flag::spelling);
    if (!flag.refusal.empty()) return fail(format("{} is not supported; {}", dashed(flag.spelling), flag.refusal));
    call.flags[flag.spelling] = ::optarg == nullptr ? "" : ::optarg;
  }
  call.operands.assign(words.begin() + ::optind, words.end());
  if (persona.operands.empty() && !call.operands.empty())
    return fail(format("'{}' is no option", printable(call.operands.front())));
  return call;
}

Result<> set_nice(const Call& call) {
  if (!call.has("n")) return {};
  const auto nice = parse_number<int>(call.value("n"));
  if (!nice) return fail("-n takes a whole number");
  return ::setpriority(PRIO_PROCESS, 0, *nice) == 0 ? Result<>() : fail_errno("-n");
}

// In this process, or else in a copy of it that has answered by the time that this returns.
Result<> launch(std::string_view name, const Call& call, const ClusterFolder& folder, const Arguments& arguments) {
  const ServingOptions options{std::string(name), call.path("L"), call.has("v"), call.has("systemd")};
  if (call.in_foreground()) return serve_as(folder, arguments, options);
  std::vector<std::string> command{sibling_program(name), "-D", "--dir", folder.path(), "-f", arguments.config_path};
  if (!is_controller(arguments.daemon)) command.insert(command.end(), {"-N", arguments.daemon.name});
  if (call.has("L")) command.insert(command.end(), {"-L", options.log_path});
  if (call.has("v")) command.emplace_back("-v");
  auto setup = folder.read_setup();
  if (!setup) return fail(setup.error());
  if (call.has("L")) (is_controller(arguments.daemon) ? setup->controller_log : setup->node_log) = options.log_path;
  return start_command(folder, *setup, arguments.daemon, std::move(command));
}

Result<> run_controller(const Call& call) {
  const Arguments arguments{.config_path = call.config_path(), .daemon = the_controller(), .no_start = true};
  const auto folder = ClusterFolder::find(call.value("dir"), arguments.config_path);
  if (!folder) return fail(folder.error());
  if (folder->read_setup().value_or(Setup{}).joined) return fail("this host has joined a cluster as a node");
  if (::geteuid() != 0) log::warning("slurmctld does not run as root, so the cluster serves this user alone");
  SLUICE_TRY(up(*folder, arguments));
  return launch("slurmctld", call, *folder, arguments);
}

Result<> run_node(const Call& call) {
  if (call.has("C") || call.has("G")) {
    const auto program = sibling_program("sluice-devices");
    ::execv(program.c_str(), call.words.data());
    return fail_errno(program);
  }
  if (call.has("parameters")) return fail("--parameters needs -C; for a running node, set SlurmdParameters");
  Arguments arguments{.config_path = call.config_path()};
  const auto folder = ClusterFolder::find(call.value("dir"), arguments.config_path);
  if (!folder) return fail(folder.error());
  if (!folder->has_setup()) {
    return fail(
        "this host has not joined a cluster. Run 'sluice join --no-start ADDRESS TOKEN' once; on the "
        "controller's host, start slurmctld");
  }
  auto setup = folder->read_setup();
  if (!setup) return fail(setup.error());
  arguments.daemon = node_daemon(call.has("N") ? call.value("N") : setup->node_name);
  const auto& name = arguments.daemon.name;
  if (name.empty() || name.contains('/')) return fail("this host is not exactly one node, so name the node with -N");
  if (setup->joined && name != setup->node_name) return fail(format("this host joined as {}", setup->node_name));
  if (call.has("conf")) {
    if (!setup->joined) return fail("--conf is for a host that has joined; define this one in slurm.conf");
    setup->definition = call.value("conf");
    SLUICE_TRY(folder->write_setup(*setup));
  }
  if (!setup->joined) SLUICE_TRY(provide_credentials(*folder, {arguments.daemon}));
  if (call.has("b")) ::setenv(kRebootedVariable, "1", 1);
  return launch("slurmd", call, *folder, arguments);
}

// The controller does the work. This process is there for whatever checks that the service runs.
Result<> stand_by(bool in_foreground, std::string_view work) {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGUSR1, SIGUSR2}) ::sigaddset(&signals, number);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  if (!in_foreground && ::daemon(0, 0) != 0) return fail_errno("fork");
  log::info("the controller {}; this process only waits to be stopped", work);
  tell_systemd_ready();
  for (int number = 0; number != SIGTERM && number != SIGINT && number != SIGQUIT;) ::sigwait(&signals, &number);
  return {};
}

Result<> run_database(const Call& call) {
  if (!call.has("u")) return stand_by(call.in_foreground(), "keeps the accounts and the history");
  say({}, "No conversion is needed: the controller converts its store when it starts.");
  return {};
}

// From "[SCHEME://][HOST]:PORT"
Result<Endpoint> listener_of(std::string_view text) {
  if (const auto scheme = text.find("://"); scheme != std::string_view::npos) text.remove_prefix(scheme + 3);
  if (text.ends_with('/')) text.remove_suffix(1);
  return parse_endpoint(text.starts_with(':') ? format("0.0.0.0{}", text) : std::string(text));
}

// A service that seemed to have started, with nothing at its address, would be the worst outcome.
Result<> check_served(const RestSettings& rest, const std::string& address) {
  if (address.starts_with("unix:")) return fail("the controller serves REST on rest.sock, beside the commands' socket");
  const auto wanted = listener_of(address);
  if (!wanted) return fail(wanted.error());
  auto urls = rest.listen;
  if (urls.empty() && !rest.only_socket) urls.push_back(format("{}:{}", kLoopback, kUsualRestPort));
  for (const auto& url : urls) {
    const auto served = listener_of(url);
    if (served && served->port == wanted->port && (is_loopback(wanted->host) || !is_loopback(served->host))) return {};
  }
  return fail(format("the controller serves REST, but not at {}. Name that address in slurm.conf's RestListen",
                     printable(address)));
}

Result<> run_rest(const Call& call) {
  const auto addresses =
      call.operands.empty() ? split_copy(environment_value("SLURMRESTD_LISTEN").value_or("")) : call.operands;
  if (addresses.empty()) return fail("it needs an address; serving standard input is not supported");
  if (::access(call.config_path().c_str(), R_OK) != 0) return fail_errno(call.config_path());
  const auto loaded = config::load(call.config_path());
  for (const auto& address : addresses) SLUICE_TRY(check_served(loaded.config.rest, address));
  return stand_by(true, "serves REST");
}

constexpr Persona kPersonas[] = {
    {"slurmctld", kController, "", "Runs Sluice's controller, with accounting and REST.", run_controller},
    {"slurmd", kNode, "", "Runs Sluice's node daemon, on the controller's host or one that has joined.", run_node},
    {"slurmdbd", kDatabase, "", "Waits to be stopped, since the controller keeps the records.", run_database},
    {"slurmrestd", kRest, " [HOST]:PORT...",
     "Checks that slurm.conf has the controller serve REST there, and waits to be stopped.", run_rest},
};

Result<> answer(const Persona& persona, std::span<char*> words) {
  const auto call = parse(persona, words);
  if (!call) return fail(call.error());
  if (call->has("h") || call->has("help")) {
    say({}, usage(persona));
  } else if (call->has("V") || call->has("version")) {
    say({}, format("slurm {}", kSlurmLevel));
  } else {
    normalise_process();
    SLUICE_TRY(set_nice(*call));
    return persona.run(*call);
  }
  return {};
}

}  // namespace

std::optional<int> run_under_slurm_name(int argc, char** argv) {
  const auto* persona = std::ranges::find(kPersonas, argc > 0 ? file_name_of(argv[0]) : "", &Persona::name);
  if (persona == std::end(kPersonas)) return std::nullopt;
  const auto outcome = answer(*persona, {argv, static_cast<std::size_t>(argc)});
  if (outcome) return 0;
  std::ignore = write_all(STDERR_FILENO, format("{}: error: {}\n", persona->name, describe(outcome.error())));
  return 1;
}

}  // namespace sluice::daemon
