#include "cli/srun/step_request.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/process.h"
#include "cli/command.h"
#include "cli/srun/terminal.h"
#include "cli/submit/submission.h"
#include "model/distribution.h"
#include "model/job_environment.h"
#include "model/limits.h"
#include "steps/rank_programs.h"

namespace sluice::cli {
namespace {

constexpr int kInfoLevel = 3;  // Of SRUN_DEBUG.

std::unexpected<int> refuse_step(std::string message) { return report({std::move(message), 1}); }

bool inherited(const JobRequest& request, std::string_view flag) { return request.origin(flag) == Origin::Environment; }
bool typed(const JobRequest& request, std::string_view flag) { return request.origin(flag) == Origin::CommandLine; }

// The first IPv4 address beside the loopback's. A look-up of the host's name would cost more than the whole step.
std::string own_address() {
  std::array<ifreq, 32> interfaces{};
  ifconf list{.ifc_len = sizeof interfaces, .ifc_ifcu = {.ifcu_req = interfaces.data()}};
  const UniqueFd socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (::ioctl(socket.get(), SIOCGIFCONF, &list) != 0) list.ifc_len = 0;
  for (const auto& interface : std::span(interfaces).first(list.ifc_len / sizeof(ifreq))) {
    const auto address = ntohl(reinterpret_cast<const sockaddr_in&>(interface.ifr_addr).sin_addr.s_addr);
    if (address >> 24 == IN_LOOPBACKNET) continue;
    return format("{}.{}.{}.{}", address >> 24, address >> 16 & 255, address >> 8 & 255, address & 255);
  }
  return "127.0.0.1";
}

bool names_a_place(std::string_view pattern) {
  if (pattern.contains('\\')) return false;
  for (auto at = pattern.find('%'); at != std::string_view::npos; at = pattern.find('%', at + 1)) {
    at = pattern.find_first_not_of("0123456789", at + 1);
    if (at == std::string_view::npos) break;
    if (std::string_view("tnN").contains(pattern[at])) return true;
  }
  return false;
}

wire::StreamSpec read_stream(const std::string& mode) {
  if (mode.empty() || iequals(mode, "all")) return {};
  if (iequals(mode, "none") || mode == "/dev/null") return {wire::Route::Nowhere};
  if (const auto rank = parse_number<std::uint32_t>(mode)) return {.only_rank = rank};
  return {names_a_place(mode) ? wire::Route::File : wire::Route::Srun, mode};
}

bool input_is_null() {
  struct stat status{};
  return ::fstat(STDIN_FILENO, &status) == 0 && S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3);
}

void set_streams(wire::StepSpec& spec, const Component<SrunOptions>& whole) {
  const auto& job = whole.request.spec;
  spec.input = read_stream(job.input.empty() && input_is_null() ? "none" : job.input);
  spec.output = read_stream(job.output);
  spec.error = job.error.empty() ? spec.output : read_stream(job.error);
  spec.append = job.open_mode == OpenMode::Append;
  spec.truncate = job.open_mode == OpenMode::Truncate;
  spec.label = whole.own.label;
  spec.unbuffered = whole.own.unbuffered;
  if (!whole.own.terminal_fd) return;
  spec.terminal = terminal_size(*whole.own.terminal_fd);
  if (!spec.terminal) return print_error("Not using a pseudo-terminal, disregarding --pty option");
  spec.input = spec.output = spec.error = {.only_rank = 0};
}

OrExit<> check_conflicts(const SrunPart& part, bool in_job) {
  const auto& [request, own, operands] = static_cast<const Component<SrunOptions>&>(part);
  const auto& asked = request.spec.resources;
  if (own.relative && !in_job) return report({"--relative option invalid for job allocation request", 1, true});
  if (own.relative && !(asked.required_nodes.empty() && asked.excluded_nodes.empty())) {
    return refuse_step("-r,--relative not allowed with -w,--nodelist or -x,--exclude.");
  }
  constexpr std::pair<std::string_view, std::string_view> kExclusive[] = {
      {"exact", "whole"}, {"exclusive", "overlap"}, {"mem", "mem-per-cpu"}, {"multi-prog", "bcast"}};
  for (const auto& [first, second] : kExclusive) {
    if (typed(request, first) && typed(request, second)) {
      return refuse_step(format("--{} and --{} are mutually exclusive.", first, second));
    }
  }
  return {};
}

// An option outweighs a variable, and what follows from one.
void settle_inheritance(wire::PartSpec& part, const JobRequest& request) {
  auto& asked = part.resources;
  part.nodes_inherited = inherited(request, "nodes");
  part.tasks_inherited = inherited(request, "ntasks");
  if (part.tasks_inherited && typed(request, "ntasks-per-node")) asked.tasks = 0;
  if (typed(request, "ntasks") && inherited(request, "ntasks-per-node")) asked.tasks_per_node = 0;
  part.memory_inherited = asked.memory_per_node && inherited(request, "mem");
}

void apply_hint(wire::PartSpec& part, const JobRequest& request) {
  if (request.hint == Hint::None || typed(request, "threads-per-core") || typed(request, "ntasks-per-core")) return;
  part.hint = to_lower(request.find("hint")->text);
  part.resources.threads_per_core = request.hint == Hint::Multithread ? 0 : 1;
}

// Tasks see a step's --job-name, or a script's own SLURM_JOB_NAME, by which Lightning is told to ignore the job.
// Without either, the node sets the job's.
void pass_job_name(Variables& variables, const JobRequest& request, bool in_job) {
  std::erase_if(variables, [](const auto& variable) { return variable_name(variable) == "SLURM_JOB_NAME"; });
  if (in_job && !request.spec.name.empty()) variables.push_back("SLURM_JOB_NAME=" + request.spec.name);
  if (!request.accounting_frequency.empty())
    set_variables(variables, {"SLURM_ACCTG_FREQ=" + request.accounting_frequency});
}

bool exclusive_means_exact(const JobRequest& request) {
  const auto* given = request.find("exclusive");
  return given != nullptr && request.spec.resources.sharing == Sharing::Exclusive &&
         !iequals(given->text, "allocation");
}

OrExit<> read_programs(wire::PartSpec& part) {
  part.program_file = std::move(part.command.front());
  part.command.erase(part.command.begin());
  const auto text = read_file(part.program_file, kMaxScriptBytes);
  if (!text) return refuse_step(format("Could not open multi_prog config file {}", describe(text.error())));
  auto programs = steps::parse_rank_programs(*text, part.program_file);
  if (!programs) return refuse_step(describe(programs.error()));
  part.programs = std::move(*programs);
  return {};
}

OrExit<wire::PartSpec> make_part(const SrunPart& source, const SrunCommand& command) {
  SLUICE_TRY(check_conflicts(source, command.whole.own.job.has_value()));
  const auto& request = source.request;
  const auto& own = source.own;
  wire::PartSpec part{.het_offset = source.het_offset,
                      .resources = request.spec.resources,
                      .exact = own.exact || exclusive_means_exact(request),
                      .whole = own.whole && !typed(request, "exact"),
                      .relative = own.relative,
                      .command = source.operands,
                      .work_dir = request.spec.work_dir,
                      .cpu_bind = own.cpu_bind,
                      .memory_bind = request.memory_binding,
                      .task_prolog = own.task_prolog,
                      .task_epilog = own.task_epilog,
                      .preserve_env = own.preserve_env};
  if (own.overlap && !typed(request, "exclusive")) part.sharing = wire::StepSharing::Overlap;
  if (own.external_launcher) part.sharing = wire::StepSharing::ExternalLauncher;
  part.container = request.spec.container;
  part.container_id = request.spec.container_id;
  part.container_type = request.spec.container_type;
  part.gres_binding = request.spec.gres_binding;
  part.cpu_frequency = request.spec.cpu_frequency;
  part.gpu_frequency = request.spec.gpu_frequency;
  part.profile = request.spec.profile;
  // Left empty, the list would ask for all that the job has.
  if (request.find("gres") != nullptr && part.resources.tres_per_node.empty()) part.resources.tres_per_node = "none";
  settle_inheritance(part, request);
  apply_hint(part, request);
  if (own.multi_prog) SLUICE_TRY(read_programs(part));
  return part;
}

}  // namespace

void note_caller(wire::StepSpec& spec) {
  spec.srun_host = full_host_name();
  spec.srun_address = own_address();
  spec.srun_pid = ::getpid();
  spec.srun_priority = ::getpriority(PRIO_PROCESS, 0);
}

OrExit<wire::StepSpec> make_step_spec(const SrunCommand& command) {
  const auto& [request, own, operands] = command.whole;
  wire::StepSpec spec{.kind = own.interactive ? wire::StepKind::Interactive : wire::StepKind::Tasks,
                      .name = request.spec.name,
                      .time_limit = request.spec.time_limit,
                      .mpi = own.mpi,
                      .no_kill = request.spec.no_kill,
                      .submit_line = command.submit_line,
                      .wait_for_children = own.wait_for_children};
  spec.kill_on_out_of_memory = request.spec.oom_kill_step == true;
  spec.outlast_out_of_memory = request.spec.oom_kill_step == false;
  if (spec.name.empty() || (own.job && inherited(request, "job-name"))) {
    spec.name = file_name_of(command.parts.front().operands.front());
  }
  note_caller(spec);
  set_streams(spec, command.whole);
  for (const auto& source : command.parts) {
    auto part = make_part(source, command);
    if (!part) return std::unexpected(part.error());
    auto environment = capture_environment(typed(source.request, "export") ? source.request : request);
    if (!environment) return std::unexpected(environment.error());
    part->variables = std::move(environment->variables);
    set_variables(part->variables, {format("SRUN_DEBUG={}", kInfoLevel + request.verbosity - (request.quiet ? 1 : 0))});
    pass_job_name(part->variables, source.request, own.job.has_value());
    spec.umask = environment->umask;
    spec.limits = std::move(environment->limits);
    spec.parts.push_back(std::move(*part));
  }
  if (own.job &&
      (!request.spec.resources.licenses.empty() || request.spec.resources.tres_per_task.contains("license/")) &&
      !request.quiet) {
    print_notice("warning: licenses belong to jobs, so this step's request for them is ignored");
  }
  return spec;
}

void fit_to_own_job(wire::StepSpec& spec, std::span<const JobView> components) {
  spec.time_limit = 0;
  for (std::size_t at = 0; at < spec.parts.size() && at < components.size(); ++at) {
    auto& part = spec.parts[at];
    const auto& job = *components[at].job;
    const auto& asked = job.spec->resources;
    const bool listed = parse_distribution(asked.distribution).value_or(Distribution{}).nodes == NodeSpread::Arbitrary;
    Resources step{.tasks = asked.tasks,
                   .cpus_per_task = asked.cpus_per_task,
                   .tasks_per_node = asked.tasks_per_node,
                   .tasks_per_socket = asked.tasks_per_socket,
                   .tasks_per_core = asked.tasks_per_core,
                   .threads_per_core = asked.threads_per_core,
                   .required_nodes = listed ? part.resources.required_nodes : "",
                   .distribution = asked.distribution,
                   .overcommit = asked.overcommit,
                   .tres_per_task = asked.tres_per_task,
                   .tasks_per_gpu = asked.tasks_per_gpu,
                   .cpus_per_gpu = asked.cpus_per_gpu};
    part.resources = std::move(step);
    part.whole = !part.exact;
    part.nodes_inherited = part.tasks_inherited = part.memory_inherited = false;
  }
}

}  // namespace sluice::cli
