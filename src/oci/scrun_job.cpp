// The two processes that stay behind for a container of scrun.
#include <fcntl.h>
#include <grp.h>
#include <pty.h>
#include <pwd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <tuple>

#include "base/byte_lock.h"
#include "base/process.h"
#include "base/text.h"
#include "config/confinement.h"
#include "model/job_options.h"
#include "oci/bundle.h"
#include "oci/children.h"
#include "oci/scrun.h"
#include "oci/staging.h"
#include "wire/descriptor_passing.h"
#include "wire/socket.h"

namespace sluice::oci {
namespace {

constexpr useconds_t kPauseUs = 10'000;
constexpr std::string_view kPrefix = "SCRUN_";

std::string config_folder() {
  return std::string(folder_of(environment_value("SLURM_CONF").value_or("/etc/slurm/slurm.conf")));
}

// SCRUN_NAME means what SLURM_NAME does to srun.
const JobOption* option_for(std::string_view name) {
  const auto options = job_options();
  const auto found = std::ranges::find_if(options, [&](const JobOption& option) {
    if (name == "JOB_NODELIST") return option.syntax.flag() == "nodelist";
    return std::ranges::any_of(split(option.syntax.variables, " *"), [&](std::string_view variable) {
      return variable == format("SLURM_{}", name) || variable == format("SRUN_{}", name);
    });
  });
  return found == options.end() ? nullptr : &*found;
}

// What salloc does not take is left to srun, as a variable.
Words allocation_options(Variables& variables) {
  Words options;
  Variables for_step;
  for (const std::string& variable : variables) {
    if (!variable.starts_with(kPrefix) || variable_name(variable).ends_with("DEBUG")) continue;
    const auto [name, value] = split_once(std::string_view(variable).substr(kPrefix.size()), '=');
    const JobOption* option = option_for(name);
    if (option == nullptr || (option->syntax.takers & kSalloc) == 0 || option->syntax.flag() == "chdir") {
      for_step.push_back("SLURM_" + variable.substr(kPrefix.size()));
    } else if (!option->syntax.argument.empty() && !value.value_or("").empty()) {
      options.push_back(format("--{}={}", option->syntax.flag(), value.value_or("")));
    } else if (value != "0") {
      options.push_back(format("--{}", option->syntax.flag()));
    }
  }
  set_variables(variables, std::move(for_step));
  return options;
}

Variables describe_container(const CreateRequest& request, const Bundle& bundle) {
  const passwd* user = ::getpwuid(::getuid());
  const group* team = ::getgrgid(::getgid());
  Variables variables = request.variables;
  const auto set = [&](std::string_view name, const auto& value) {
    variables.push_back(format("{}{}={}", kPrefix, name, value));
  };
  set("OCI_VERSION", bundle.version);
  set("CONTAINER_ID", request.id);
  set("PID", ::getpid());
  set("BUNDLE", request.bundle);
  set("SUBMISSION_BUNDLE", request.bundle);
  set("PID_FILE", request.pid_file);
  set("SPOOL_DIR", request.spool.folder);
  set("SUBMISSION_CONFIG_FILE", resolve_path(request.bundle, kConfigFile));
  set("USER", user != nullptr ? user->pw_name : "");
  set("USER_ID", ::getuid());
  set("GROUP", team != nullptr ? team->gr_name : "");
  set("GROUP_ID", ::getgid());
  set("ROOT", folder_of(request.spool.folder));
  set("ROOTFS_PATH", bundle.root);
  set("SUBMISSION_ROOTFS_PATH", bundle.root);
  for (const auto& [name, value] : bundle.annotations) set("ANNOTATION_" + name, value);
  return variables;
}

// Gives the engine one end of a new terminal, and returns the other.
Result<UniqueFd> open_console(const std::string& socket_path) {
  int outer = -1;
  int inner = -1;
  if (::openpty(&outer, &inner, nullptr, nullptr, nullptr) != 0) return fail_errno("cannot open a terminal");
  const UniqueFd given(outer);
  UniqueFd kept(inner);
  const auto socket = wire::connect_unix(socket_path);
  if (!socket) return fail(socket.error());
  if (!wire::send_parcel(socket->get(), "/dev/ptmx", given.get())) return fail_errno(socket_path);
  return kept;
}

[[noreturn]] void become_monitor(const CreateRequest& request, const Bundle& bundle, UniqueFd console) {
  ::setsid();
  if (console) {
    ::ioctl(console.get(), TIOCSCTTY, 0);
    for (int stream = 0; stream <= STDERR_FILENO; ++stream) ::dup2(console.get(), stream);
    console.reset();
  }
  // The descriptor stays open in salloc, and so does the lock.
  if (!lock_byte(::open(request.spool.lock().c_str(), O_RDWR | O_CREAT, 0600), kMonitorByte)) ::_exit(1);
  Variables variables = own_variables();
  Words command{sibling("salloc"),
                "--quiet",
                "--kill-command=TERM",
                "--job-name=scrun",
                "--container=" + request.bundle,
                "--container-id=" + request.id};
  for (std::string& option : allocation_options(variables)) command.push_back(std::move(option));
  command.insert(command.end(), {sibling("scrun"), format("--root={}", folder_of(request.spool.folder)),
                                 std::string(kAnchorVerb), "--", request.id});
  set_variables(variables, describe_container(request, bundle));
  become(std::move(command), std::move(variables));
}

Result<> start_monitor(const CreateRequest& request, const Bundle& bundle) {
  const Spool& spool = request.spool;
  const ContainerState state{.id = request.id, .bundle = request.bundle, .annotations = bundle.annotations};
  SLUICE_TRY(replace_file(spool.state(), to_json(state), 0600, Durability::ProcessCrash));
  auto console = bundle.terminal && !request.console_socket.empty() ? open_console(request.console_socket) : UniqueFd();
  if (!console) return fail(console.error());
  const pid_t monitor = ::fork();
  if (monitor < 0) return fail_errno("fork");
  if (monitor == 0) become_monitor(request, bundle, std::move(*console));
  for (; byte_owner(spool.lock(), kAnchorByte) == 0; ::usleep(kPauseUs)) {
    if (::waitpid(monitor, nullptr, WNOHANG) != 0)
      return fail(read_file(spool.failure()).value_or("the container got no job"));
  }
  if (request.pid_file.empty()) return {};
  auto written = replace_file(request.pid_file, std::to_string(monitor), 0644, Durability::ProcessCrash);
  if (!written) ::kill(monitor, SIGTERM);
  return written;
}

// False if it is to end instead.
bool wait_for_start() {
  sigset_t awaited;
  ::sigemptyset(&awaited);
  for (const int number : {SIGUSR1, SIGTERM, SIGHUP}) ::sigaddset(&awaited, number);
  return TEMP_FAILURE_RETRY(::sigwaitinfo(&awaited, nullptr)) == SIGUSR1;
}

Result<int> run_container(const Spool& spool, const Staged& staged, Words srun) {
  const auto bundle = read_bundle(staged.bundle);
  if (!bundle) return fail(bundle.error());
  if (bundle->command.empty()) return fail("config.json has no process.args");
  const UniqueFd lock(::open(spool.lock().c_str(), O_RDWR | O_CLOEXEC));
  block_signals();
  SLUICE_TRY(lock_byte(lock.get(), kAnchorByte));
  if (!wait_for_start()) {
    std::ignore = replace_file(spool.started(), "", 0600, Durability::ProcessCrash);
    return 128 + SIGTERM;
  }
  // The container's variables are those of its bundle, and not the engine's.
  srun.insert(srun.end(), {"--quiet", "--export=NONE", "--job-name=" + staged.id, "--container=" + staged.bundle,
                           "--container-id=" + staged.id});
  if (bundle->terminal && ::isatty(STDIN_FILENO) != 0) srun.emplace_back("--pty");
  srun.emplace_back("--");
  srun.insert(srun.end(), bundle->command.begin(), bundle->command.end());
  Variables variables = own_variables();
  set_variables(variables, {"SCRUN_BUNDLE=" + staged.bundle, "SCRUN_ROOTFS_PATH=" + staged.root});
  return run(std::move(srun), std::move(variables));
}

Result<int> stage_and_run(const Spool& spool) {
  const auto state = parse_state(read_file(spool.state()).value_or(""));
  const auto job = parse_number<JobId>(environment_value("SLURM_JOB_ID").value_or(""));
  if (!state || !job) return fail("only scrun create starts an anchor");
  SLUICE_TRY(replace_file(spool.job(), std::to_string(*job), 0600, Durability::ProcessCrash));
  config::Report report;
  config::Reader reader(config_folder(), report);
  const auto settings = config::read_oci_file(config_folder(), reader, report).value_or(OciSettings{});
  Words srun{settings.srun_path.empty() ? sibling("srun") : settings.srun_path};
  // The engine's folder is unlikely to exist on the node.
  if (!environment_value("SLURM_WORKING_DIR") && !environment_value("SLURM_REMOTE_CWD")) srun.emplace_back("--chdir=/");
  Staged staged{state->id, state->bundle, read_bundle(state->bundle).value_or(Bundle{}).root, spool.folder, *job, srun};
  srun.insert(srun.end(), settings.srun_arguments.begin(), settings.srun_arguments.end());
  return with_staging(resolve_path(config_folder(), "scrun.lua"), staged,
                      [&] { return run_container(spool, staged, srun); });
}

}  // namespace

std::string sibling(std::string_view name) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename(name);
}

Result<> create_container(const CreateRequest& request) {
  const auto bundle = read_bundle(request.bundle);
  if (!bundle) return fail(bundle.error());
  const std::string& folder = request.spool.folder;
  SLUICE_TRY(make_folders(std::string(folder_of(folder)), 0700));
  if (::mkdir(folder.c_str(), 0700) != 0) return fail_errno(format("container {}", request.id));
  auto started = start_monitor(request, *bundle);
  if (!started) remove_folder(folder);
  return started;
}

int run_anchor(const Spool& spool) {
  const auto status = stage_and_run(spool);
  if (status) return *status;
  const std::string why = describe(status.error());
  if (::access(spool.started().c_str(), F_OK) == 0 ||
      !replace_file(spool.failure(), why, 0600, Durability::ProcessCrash))
    std::ignore = write_all(STDERR_FILENO, format("scrun: error: {}\n", why));
  return 1;
}

}  // namespace sluice::oci
