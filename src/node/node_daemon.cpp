#include "node/node_daemon.h"

#include <malloc.h>

#include <algorithm>
#include <csignal>

#include "base/footprint.h"
#include "base/process.h"
#include "base/time.h"
#include "base/version.h"
#include "log/log.h"
#include "model/device_settings.h"
#include "node/caretaker.h"
#include "node/confinement.h"
#include "node/devices.h"
#include "node/front_door.h"
#include "node/hardware.h"
#include "node/plugin_stage.h"
#include "node/version_scripts.h"

namespace sluice::node {
namespace {

// How long supervisors, scripts and memory are kept for more work.
constexpr std::int64_t kTidyMs = 1000;
constexpr NoteKey kWelcomeKey{.kind = NoteKind::Welcome};

// Where the definition does not describe the hardware, CPU numbers mean nothing, and nothing is bound.
void map_cpus(wire::NodeContext& context, const NodeConfig& defined, const Hardware& found,
              const std::vector<Processor>& cpus) {
  context.cores_per_socket = defined.cores_per_socket;
  context.threads_per_core = defined.threads_per_core;
  const bool same_threads = defined.threads_per_core == found.threads_per_core || defined.threads_per_core == 1;
  if (!same_threads || defined.sockets * defined.cores_per_socket * defined.threads_per_core != cpus.size()) return;
  for (const auto& cpu : cpus) {
    context.os_cpus.push_back(cpu.number);
    context.numa_nodes.push_back(cpu.numa_node);
  }
}

class Daemon {
 public:
  Daemon(net::Loop& loop, const Options& options, net::CredentialsPtr credentials, std::vector<Processor> processors)
      : services_{loop, options, std::move(credentials)}, processors_(std::move(processors)) {}

  Result<> run() {
    auto spool = open_spool(services_.options.spool_folder, services_.journal);
    if (!spool) return fail(spool.error());
    spool_ = std::move(*spool);
    SLUICE_TRY(services_.spawner.start());
    services_.stages = make_stages(services_);
    services_.stages.insert(services_.stages.begin(), caretaker_.make_stage());
    if (environment_value(kRebootedVariable)) spool_.note.id = fresh_name();
    if (!services_.options.is_login) take_gpus(run_site_program(gpu_search()));
    restore_frequencies(services_);
    services_.places.on_trouble([this] { restore_frequencies(services_); });
    // Steps need the settings while the controller is away.
    if (const auto last = last_welcome()) apply(*last);
    Result<> result;
    net::Loop& loop = services_.loop;
    jobs_.recover([&] {
      result = open_doors();
      if (!result) loop.stop();
    });
    const auto on_terminate = loop.on_signal(SIGTERM, [&] { loop.stop(); });
    const auto on_interrupt = loop.on_signal(SIGINT, [&] { loop.stop(); });
    const auto on_quit = loop.on_signal(SIGQUIT, [&] { loop.stop(); });
    loop.run();
    SLUICE_TRY(result);
    log::info("stopping; {} jobs stay on this node", jobs_.all().size());
    return services_.journal.flush();
  }

 private:
  std::optional<wire::Welcome> last_welcome() const {
    auto noted = services_.journal.get<wire::ToNode>(kWelcomeKey);
    auto* welcome = noted ? std::get_if<wire::Welcome>(&*noted) : nullptr;
    return welcome != nullptr ? std::optional(std::move(*welcome)) : std::nullopt;
  }

  Result<std::uint16_t> listen_for_peers() {
    if (services_.options.is_login) return 0;
    return services_.peers.listen(services_.options.listen_address, spool_.note.peer_port,
                                  [this](net::ConnectionPtr channel, const std::string& peer) {
                                    tidy_soon();
                                    door_.from_peer(std::move(channel), peer);
                                  });
  }

  Result<> open_doors() {
    const Options& options = services_.options;
    const auto port = listen_for_peers();
    if (!port) return fail(port.error());
    spool_.note.peer_port = *port;
    // With a full disk it can still report on running jobs, as long as it need not remember a new identity.
    if (std::string note = wire::encode(spool_.note); note != services_.journal.bytes({})) {
      services_.journal.put_bytes({}, std::move(note));
      SLUICE_TRY(services_.journal.flush());
    }
    auto socket = net::serve_unix(services_.loop, options.socket_path, [this](net::ConnectionPtr command) {
      tidy_soon();
      door_.from_command(std::move(command));
    });
    if (!socket) return fail(socket.error());
    socket_ = std::move(*socket);
    services_.controller.start(last_welcome().value_or(wire::Welcome{}),
                               {.registration = [this] { return registration(); },
                                .on_registered =
                                    [this] {
                                      caretaker_.note_new_link();
                                      services_.care.repeat_all();
                                      jobs_.repeat_reports();
                                    },
                                .on_order = [this](wire::ToNode order) { obey(std::move(order)); },
                                .on_channel = std::bind_front(&FrontDoor::from_controller, &door_)});
    log::info("{} {} serves {}{}", options.is_login ? "login host" : "node", options.name, options.socket_path,
              options.is_login ? "" : format(" and port {}", *port));
    return {};
  }

  wire::Register registration() const {
    wire::Register message{.version = wire::kProtocolVersion,
                           .release = std::string(kVersion),
                           .incarnation = format("{}/{}", spool_.note.boot_id, spool_.note.id),
                           .boot_id = spool_.note.boot_id,
                           .socket = services_.options.socket_path,
                           .peer_port = spool_.note.peer_port,
                           .hardware = hardware_,
                           .health = measure_health(),
                           .start_time = start_time_,
                           .definition = definition_};
    message.hardware.machine = machine_identity();
    if (environment_value(kRebootedVariable)) message.hardware.boot_time = start_time_;
    for (const auto& [attempt, job] : jobs_.all()) message.attempts.push_back(attempt);
    return message;
  }

  void obey(wire::ToNode order) {
    tidy_soon();
    const bool is_welcome = std::holds_alternative<wire::Welcome>(order);
    if (auto* revocations = std::get_if<wire::Revocations>(&order)) {
      auto revised = last_welcome().value_or(wire::Welcome{});
      std::ranges::copy(revocations->serials, std::back_inserter(revised.revocations.serials));
      order = std::move(revised);
    }
    if (const auto* care = std::get_if<CareOrder>(&order)) {
      return caretaker_.obey(*care->instruction);
    }
    if (auto* action = std::get_if<RunPowerAction>(&order)) return run_power_action(std::move(*action));
    auto* welcome = std::get_if<wire::Welcome>(&order);
    if (welcome == nullptr) return jobs_.obey(std::move(order));
    definition_.reset();
    // The link takes no report until the first Welcome has been obeyed.
    if (auto taken = take_version(*welcome, services_.options.spool_folder, jobs_.all().empty()))
      services_.loop.post([this, taken = std::move(*taken)] { services_.controller.send(taken); });
    services_.journal.put(kWelcomeKey, order);
    services_.users.forget_all();
    apply(*welcome);
    // An administrator may have divided a GPU anew before a reconfigure.
    if (is_welcome && std::exchange(has_been_welcomed_, true) && welcome->node.declared_gres.contains(kGpu))
      look_for_gpus();
    services_.confinement->report_lack();
  }

  void run_power_action(RunPowerAction action) {
    const auto& name = services_.options.name;
    action.command.push_back(name);
    services_.programs.run("", {std::move(action.command), {"SLURM_NODE_NAME=" + name}, action.timeout},
                           [](const ProgramResult& result) {
                             if (!result.succeeded()) log::error("PowerAction: {}", result.explanation());
                           });
  }

  SiteProgram gpu_search() const { return devices_program(services_.options.supervisor_path, {"gpus"}); }

  // Says whether they have changed. A search that fails leaves them as they were.
  bool take_gpus(const ProgramResult& search) {
    auto gpus = gpus_in(search);
    if (!gpus) log::error("{}", describe(gpus.error()));
    if (!gpus || *gpus == (hardware_.devices ? (*hardware_.devices)->gpus : std::vector<FoundGpu>())) return false;
    log::info("found {}", gpus->empty() ? "no GPU" : describe_found_gpus(*gpus));
    hardware_.devices = describe_hardware(processors_, std::move(*gpus)).devices;
    return true;
  }

  void look_for_gpus() {
    if (std::exchange(is_looking_, true)) return;
    services_.programs.run("", gpu_search(), [this](const ProgramResult& search) {
      is_looking_ = false;
      if (take_gpus(search)) services_.controller.register_again();
    });
  }

  void apply(const wire::Welcome& welcome) {
    log::set_level(log::parse_level(welcome.log_level).value_or(log::Level::Info));
    log::set_syslog_level(welcome.syslog_level);
    services_.peers.revoke(welcome.revocations);
    services_.settings = welcome.settings;
    services_.config_path = welcome.config_path;
    services_.hooks = welcome.hooks.value_or(std::make_shared<HookSettings>());
    for (const auto& stage : services_.stages) stage->configure(welcome);
    wire::NodeContext context{services_.options.name, services_.options.socket_path, welcome.config_path,
                              services_.command_path(), welcome.settings};
    const CpuView view = welcome.devices ? cpu_view_of(**welcome.devices, welcome.node) : CpuView{};
    apply_view(hardware_, view);
    map_cpus(context, welcome.node, hardware_, seen_in(view, processors_));
    context.attendance = attendance_for(services_, welcome, hardware_);
    if (auto plugins = plugins_of_host(services_.options, welcome); plugins && plugins->plugstack)
      context.plugins = std::move(plugins);
    services_.confinement->configure(welcome, hardware_, context);
    services_.places.set_context(std::move(context));
  }

  // Once a whole period has passed with no order and no command.
  void tidy_soon() {
    busy_ = true;
    if (!tidy_timer_) check_quiet_later();
  }

  void check_quiet_later() {
    tidy_timer_ = services_.loop.after(kTidyMs, [this] {
      if (std::exchange(busy_, false)) return check_quiet_later();
      tidy_timer_.reset();
      services_.places.tidy();
      services_.confinement->tidy();
      services_.journal.tidy();
      ::malloc_trim(0);
      if (!std::exchange(has_rested_, true)) unmap_start_up_pages();
    });
  }

  Services services_;
  Jobs jobs_{services_};
  Caretaker caretaker_{services_, jobs_};
  FrontDoor door_{services_, jobs_};
  OpenSpool spool_;
  const std::vector<Processor> processors_;
  Hardware hardware_ = describe_hardware(processors_, {});
  const Instant start_time_ = wall_clock();
  // Until it is first welcomed: a node that is deleted later does not come back before this daemon restarts.
  std::optional<std::string> definition_ = services_.options.definition;
  net::Handle socket_;
  net::Handle tidy_timer_;
  bool busy_ = false;
  bool has_rested_ = false;
  bool has_been_welcomed_ = false;
  bool is_looking_ = false;
};

}  // namespace

Result<> run(const Options& options) {
  auto processors = find_processors();
  if (!processors) return fail(processors.error());
  auto credentials = net::load_credentials(options.credentials_path);
  if (!credentials) return fail(credentials.error());
  net::Loop loop;
  return Daemon(loop, options, std::move(*credentials), std::move(*processors)).run();
}

}  // namespace sluice::node
