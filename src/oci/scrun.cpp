#include "oci/scrun.h"

#include <fcntl.h>
#include <getopt.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <tuple>

#include "base/byte_lock.h"
#include "base/poller.h"
#include "base/process.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/version.h"
#include "oci/bundle.h"
#include "oci/children.h"

namespace sluice::oci {
namespace {

constexpr useconds_t kPauseUs = 20'000;
constexpr Milliseconds kDeleteWaitMs = 60'000;
constexpr std::size_t kMaxIdBytes = 200;

constexpr std::string_view kUsage =
    R"(Usage: scrun [OPTION...] create [--bundle=FOLDER] [--pid-file=FILE] [--console-socket=PATH] ID
       scrun [OPTION...] start|state|delete ID
       scrun [OPTION...] kill ID [SIGNAL]
An OCI runtime that runs each container as a job.
  --root=FOLDER           for its state; the default is /run/user/UID/scrun
  -f FILE                 the slurm.conf of the cluster
  --log=FILE              errors go there too
  --log-format=text|json
  -v, --debug             say more
)";

struct Call {
  std::string root = format("/run/user/{}/scrun", ::getuid());
  std::string log_file;
  std::string log_format = "text";
  std::string bundle = ".";
  std::string console_socket;
  std::string pid_file;
  std::string answer;  // To --help or --version.
  Words operands;
};

// Engines pass the options of runc and crun. Those marked '-' have no meaning here.
Result<Call> parse_call(int argc, char** argv) {
  constexpr auto kOptions = std::to_array<option>({
      {"root", required_argument, nullptr, 'r'},
      {"log", required_argument, nullptr, 'l'},
      {"log-format", required_argument, nullptr, 'F'},
      {"bundle", required_argument, nullptr, 'b'},
      {"console-socket", required_argument, nullptr, 'c'},
      {"pid-file", required_argument, nullptr, 'p'},
      {"debug", no_argument, nullptr, 'v'},
      {"version", no_argument, nullptr, 'V'},
      {"help", no_argument, nullptr, 'h'},
      {"usage", no_argument, nullptr, 'h'},
      {"cgroup-manager", required_argument, nullptr, '-'},
      {"preserve-fds", required_argument, nullptr, '-'},
      {"log-level", required_argument, nullptr, '-'},
      {"rootless", optional_argument, nullptr, '-'},
      {"systemd-cgroup", no_argument, nullptr, '-'},
      {"no-pivot", no_argument, nullptr, '-'},
      {"no-new-keyring", no_argument, nullptr, '-'},
      {"force", no_argument, nullptr, '-'},
      {"all", no_argument, nullptr, '-'},
      {},
  });
  Call call;
  ::opterr = 0;
  // After a verb, -f is runc's --force.
  const auto takes_file = [&] { return call.operands.empty(); };
  for (int letter = 0;
       (letter = ::getopt_long(argc, argv, takes_file() ? "-ab:f:hvV" : "-ab:fhv", kOptions.data(), nullptr)) != -1;) {
    switch (letter) {
      case 1: call.operands.emplace_back(::optarg); break;
      case 'r': call.root = ::optarg; break;
      case 'l': call.log_file = ::optarg; break;
      case 'F': call.log_format = ::optarg; break;
      case 'b': call.bundle = ::optarg; break;
      case 'c': call.console_socket = ::optarg; break;
      case 'p': call.pid_file = ::optarg; break;
      case 'f':
        if (takes_file()) ::setenv("SLURM_CONF", ::optarg, 1);
        break;
      case 'v': ::setenv("SCRUN_DEBUG", "debug", 1); break;
      case 'V': call.answer = format("scrun version {}\nspec: {}\n", kSlurmLevel, kSpecificationVersion); break;
      case 'h': call.answer = kUsage; break;
      case '?': return fail(format("invalid option '{}'", printable(argv[::optind - 1])));
      default: break;
    }
  }
  call.operands.insert(call.operands.end(), argv + ::optind, argv + argc);
  if (call.log_format != "text" && call.log_format != "json") return fail("--log-format must be text or json");
  return call;
}

// It becomes the name of a folder.
bool is_valid_id(std::string_view id) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_+-.").contains(letter);
  };
  return !id.empty() && id.size() <= kMaxIdBytes && !id.starts_with('.') && std::ranges::all_of(id, is_allowed);
}

std::string_view status_of(const Spool& spool) {
  const bool has_started = ::access(spool.started().c_str(), F_OK) == 0;
  if (byte_owner(spool.lock(), kMonitorByte) == 0) return "stopped";
  if (byte_owner(spool.lock(), kAnchorByte) != 0) return has_started ? "running" : "created";
  return has_started ? "stopped" : "creating";
}

Result<> expect(const Spool& spool, std::string_view status) {
  if (const auto present = status_of(spool); present != status)
    return fail(format("the container is {}, not {}", present, status));
  return {};
}

std::string job_of(const Spool& spool) { return read_file(spool.job()).value_or(""); }

Result<> print_state(const Spool& spool, ContainerState state) {
  state.status = status_of(spool);
  state.pid = state.status == "stopped" ? 0 : byte_owner(spool.lock(), kMonitorByte);
  return write_all(STDOUT_FILENO, to_json(state) + "\n");
}

// It returns once the step exists, so that a signal that follows is not lost.
Result<> start(const Spool& spool) {
  SLUICE_TRY(expect(spool, "created"));
  if (!UniqueFd(::open(spool.started().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)))
    return fail_errno(spool.started());
  signal_byte_owner(spool.lock(), kAnchorByte, SIGUSR1);
  const Words list_steps{sibling("squeue"), "--noheader", "--steps", "--jobs=" + job_of(spool), "--format=%j"};
  while (status_of(spool) == "running" &&
         !capture(list_steps, own_variables()).output.contains(file_name_of(spool.folder)))
    ::usleep(kPauseUs);
  return {};
}

Result<> send_signal(const Spool& spool, int number) {
  const auto status = status_of(spool);
  if (status == "stopped") return fail("the container is not running");
  if (status != "running") {
    if (!signal_byte_owner(spool.lock(), kAnchorByte, SIGTERM)) signal_byte_owner(spool.lock(), kMonitorByte, SIGTERM);
    return {};
  }
  const auto [code, said] =
      capture({sibling("scancel"), format("--signal={}", number), job_of(spool)}, own_variables(), true);
  return code == 0 ? Result<>() : fail(std::string(trim(said)));
}

Result<> delete_container(const Spool& spool) {
  std::ignore = send_signal(spool, SIGKILL);
  for (const Milliseconds deadline = now_ms() + kDeleteWaitMs; byte_owner(spool.lock(), kMonitorByte) != 0;
       ::usleep(kPauseUs)) {
    if (now_ms() < deadline) continue;
    signal_byte_owner(spool.lock(), kAnchorByte, SIGKILL);
    signal_byte_owner(spool.lock(), kMonitorByte, SIGKILL);
  }
  remove_folder(spool.folder);
  return {};
}

Result<int> obey(const Call& call) {
  const Words& operands = call.operands;
  if (operands.size() < 2 || operands.size() > (operands[0] == "kill" ? 3 : 2))
    return fail("expected an operation and a container's id; see scrun --help");
  const std::string& verb = operands[0];
  const std::string& id = operands[1];
  if (!is_valid_id(id)) return fail(format("'{}' is no valid id of a container", printable(id.substr(0, kMaxIdBytes))));
  const std::string here = current_folder().value_or("/");
  const Spool spool{resolve_path(resolve_path(here, call.root), id)};
  if (verb == kAnchorVerb) return run_anchor(spool);
  if (verb == "create") {
    SLUICE_TRY(create_container({spool,
                                 id,
                                 call.bundle == "." ? here : resolve_path(here, call.bundle),
                                 call.console_socket,
                                 call.pid_file,
                                 {"SCRUN_LOG_FILE=" + call.log_file, "SCRUN_LOG_FORMAT=" + call.log_format}}));
    return 0;
  }
  auto state = parse_state(read_file(spool.state()).value_or(""));
  const auto signal = operands.size() > 2 ? parse_signal(operands[2]) : SIGTERM;
  if (!signal) return fail(format("'{}' is no signal", printable(operands[2])));
  // Every deletion is forced, so one of nothing succeeds.
  if (!state && verb != "delete") return fail(format("container {} does not exist", id));
  SLUICE_TRY(verb == "delete"  ? delete_container(spool)
             : verb == "state" ? print_state(spool, state.value_or(ContainerState{}))
             : verb == "start" ? start(spool)
             : verb == "kill"  ? send_signal(spool, *signal)
                               : fail(format("unknown operation '{}'", printable(verb))));
  return 0;
}

}  // namespace

int run_scrun(int argc, char** argv) {
  const auto call = parse_call(argc, argv);
  if (call && !call->answer.empty()) return write_all(STDOUT_FILENO, call->answer) ? 0 : 1;
  const auto status = call ? obey(*call) : fail(call.error());
  if (status) return *status;
  const std::string message = describe(status.error());
  const std::string line = format("scrun: error: {}", message);
  std::ignore = write_all(STDERR_FILENO, line + "\n");
  if (call && !call->log_file.empty()) {
    const UniqueFd log(::open(call->log_file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    std::ignore = write_all(log.get(), (call->log_format == "json" ? log_line("error", message) : line) + "\n");
  }
  return 1;
}

}  // namespace sluice::oci
