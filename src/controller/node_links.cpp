#include "controller/node_links.h"

#include <algorithm>
#include <chrono>

#include "base/address.h"
#include "base/overloaded.h"
#include "core/attempts.h"
#include "core/devices.h"
#include "core/gates.h"
#include "core/health_requests.h"
#include "core/holds.h"
#include "core/node_table.h"
#include "core/nodes.h"
#include "core/numbered_orders.h"
#include "core/power.h"
#include "core/roster.h"
#include "log/log.h"
#include "model/confinement.h"
#include "model/hook_environment.h"
#include "model/hooks.h"
#include "model/plugin_settings.h"
#include "net/socket.h"
#include "net/tcp.h"
#include "wire/codec.h"
#include "wire/requests.h"

namespace sluice::controller {
namespace {

// Hosts that come together become nodes in one change, and such changes take at most a tenth of the time.
constexpr std::int64_t kNewcomersDelayMs = 20;
constexpr std::int64_t kNewcomersRestFactor = 9;
// Each change has every job reviewed, so the next waits until no more than this many are left.
constexpr std::size_t kShortReviewQueue = 10'000;

// A node that does not run the script needs only its own share, which keeps a wide launch linear.
JobPtr with_one_share(const JobRecord& job, std::uint32_t share) {
  auto spec = std::make_shared<JobSpec>(*job.spec);
  spec->arguments.clear();
  spec->submit_line.clear();
  return std::make_shared<JobRecord>(JobRecord{
      .key = job.key,
      .attempt = job.attempt,
      .id = job.id,
      .spec = std::move(spec),
      .owner = job.owner,
      .array = job.array,
      .het = job.het,
      .state = job.state,
      .time_limit = job.time_limit,
      .memory_per_node = job.memory_per_node,
      .memory_per_cpu = job.memory_per_cpu,
      .submit_time = job.submit_time,
      .start_time = job.start_time,
      .end_time = job.end_time,
      .allocation = {job.allocation.partition, job.allocation.node_list, {job.allocation.shares[share]}},
      .preparing = job.preparing.empty() ? IndexSet{} : IndexSet::of(0),
      .marks = job.marks,
  });
}

}  // namespace

void NodeLinks::accept(net::LinkPtr link) {
  // Without a store no report can be taken, but a standby brings only commands.
  if (engine_.fault() && link->peer().role != net::Role::Controller) return;
  if (link->peer().role == net::Role::Applicant) return registrar.accept(std::move(link));
  net::Link* raw = link.get();
  link->receive([this, raw](std::string_view frame) { on_frame(raw, frame); },
                [this, raw](net::CloseCause) { drop(raw); });
  unregistered_[raw] = std::move(link);
}

const NodeLinks::Peer* NodeLinks::find(const std::string& node) const {
  const auto found = peers_.find(node);
  return found != peers_.end() ? &found->second : nullptr;
}

void NodeLinks::on_frame(net::Link* link, std::string_view frame) {
  auto message = wire::decode<wire::FromNode>(frame);
  if (!message) return refuse(link, describe(message.error()));
  if (unregistered_.contains(link)) return on_greeting(link, *message);
  auto& state = engine_.state();
  const auto gateway = gateways_.find(link);
  core::Node* node = gateway == gateways_.end() ? state.find_node(link->peer().name) : nullptr;
  if (gateway == gateways_.end() && node == nullptr) return refuse(link, "it is not in the configuration");
  std::visit(Overloaded{[&](const wire::Heartbeat& heartbeat) {
                          if (node != nullptr) core::node_heartbeat(state, *node, heartbeat.health);
                          // Whatever still waits to be sent tells it as much.
                          if (link->backlog() == 0) link->send(wire::encode(wire::ToNode{wire::Heartbeat{}}));
                          registrar.renew_if_due(node != nullptr ? peers_.at(node->record.name).link : gateway->second,
                                                 heartbeat.certificate_expires);
                        },
                        [&](const wire::VersionTaken& taken) {
                          if (node != nullptr) peers_.at(node->record.name).taken = taken;
                        },
                        [&](const auto& report) {
                          if constexpr (requires { core::node_reports(state, *node, report); }) {
                            if (node != nullptr) return core::node_reports(state, *node, report);
                          }
                          refuse(link, "that message is not for it to send");
                        }},
             *message);
}

void NodeLinks::on_greeting(net::Link* link, wire::FromNode& message) {
  const auto& [role, name] = link->peer();
  if (auto* hello = std::get_if<wire::StandbyHello>(&message); hello != nullptr && role == net::Role::Controller) {
    return open_gateway(link, std::move(hello->host));
  }
  auto* registration = std::get_if<wire::Register>(&message);
  if (registration == nullptr || role == net::Role::Controller) return refuse(link, "it must register first");
  if (is_revoked(*link)) return refuse(link, "its certificate is revoked; it must join again");
  if (registration->version > wire::kProtocolVersion) return refuse(link, "it is newer than the controller");
  if (role == net::Role::Login) return open_gateway(link, name);
  if (registration->incarnation.empty()) return refuse(link, "it has no incarnation");
  if (auto& state = engine_.state(); const core::Node* node = state.find_node(name)) {
    const auto bar = state.power ? core::bar_to_registering(state, *node, registration->start_time) : "";
    return bar.empty() ? on_register(link, *registration) : refuse(link, std::string(bar));
  }
  if (!registration->definition || !link->proof().has_joined()) return refuse(link, "it is not in the configuration");
  newcomers_[link] = std::move(*registration);
  if (!newcomers_timer_) admit_newcomers_soon(kNewcomersDelayMs);
}

void NodeLinks::on_register(net::Link* link, wire::Register& registration) {
  const std::string name = link->peer().name;
  // Orders made so far are for the link that it had.
  engine_.catch_up();
  const auto address = link->peer_address();
  const bool is_here =
      registration.boot_id == host_.boot_id && (is_loopback(address) || address == link->own_address());
  if (!is_loopback(address)) outer_address_ = link->own_address();
  newcomers_.erase(link);
  Peer& peer = peers_[name];
  if (peer.link) peer.link->close(net::CloseCause::Lost);
  peer = {std::move(unregistered_.extract(link).mapped()), is_here ? registration.socket : ""};
  auto& state = engine_.state();
  core::Node& node = *state.find_node(name);
  Via via{link->peer(), link->proof().serial};
  if (!is_here || link->proof().has_joined()) {
    // A dynamic node's host name may be its own word.
    const auto& host = node.record.definition.empty() ? state.config->nodes[state.index_of(node)].host_name : name;
    via.host = is_numeric_address(host) ? name : std::string(split_once(host, '.').before);
  }
  link->accept_channels([this, via](net::ConnectionPtr command) { on_relay_(std::move(command), via); });
  core::register_node(
      state, node,
      {std::move(registration.incarnation), std::move(registration.release), registration.hardware, registration.health,
       registration.start_time, std::move(registration.attempts), address, registration.peer_port});
  send_when_durable(peer.link, welcome_for(*link));
  registrar.renew_if_due(peer.link, link->proof().expires);
}

void NodeLinks::open_gateway(net::Link* link, std::string host) {
  const auto& gateway = gateways_.insert(unregistered_.extract(link)).position->second;
  link->accept_channels([this, via = Via{link->peer(), link->proof().serial, std::move(host)}](auto command) {
    on_relay_(std::move(command), via);
  });
  if (link->peer().role == net::Role::Controller) return send_when_durable(gateway, wire::Heartbeat{});
  log::info("login host {} is connected", link->peer().name);
  send_when_durable(gateway, welcome_for(*link));
  registrar.renew_if_due(gateway, link->proof().expires);
}

void NodeLinks::admit_newcomers_soon(std::int64_t delay_ms) {
  newcomers_timer_ = host_.loop.after(delay_ms, [this] {
    using namespace std::chrono;
    if (newcomers_.empty()) return newcomers_timer_.reset();
    const auto start = steady_clock::now();
    if (engine_.state().to_review.size() <= kShortReviewQueue) admit_newcomers();
    const auto spent_ms = duration_cast<milliseconds>(steady_clock::now() - start).count();
    admit_newcomers_soon(std::max(kNewcomersDelayMs, kNewcomersRestFactor * spent_ms));
  });
}

void NodeLinks::admit_newcomers() {
  auto waiting = std::exchange(newcomers_, {});
  std::vector<core::Newcomer> newcomers;
  newcomers.reserve(waiting.size());
  for (const auto& [link, registration] : waiting) {
    newcomers.push_back({link->peer().name, *registration.definition, registration.hardware});
  }
  const auto outcomes = core::admit_newcomers(engine_.state(), newcomers);
  for (auto outcome = outcomes.begin(); auto& [link, registration] : waiting) {
    *outcome ? on_register(link, registration) : refuse(link, describe(outcome->error()));
    ++outcome;
  }
}

bool NodeLinks::is_revoked(const net::Link& link) {
  return link.proof().has_joined() && engine_.state().roster->find(link.peer().name, link.proof().serial) == nullptr;
}

std::vector<net::LinkPtr> NodeLinks::all_links() const {
  std::vector<net::LinkPtr> links;
  links.reserve(peers_.size() + gateways_.size());
  for (const auto& [name, peer] : peers_) links.push_back(peer.link);
  for (const auto& [raw, link] : gateways_) links.push_back(link);
  return links;
}

void NodeLinks::enforce_revocations() {
  if (std::exchange(revocations_due_, true)) return;
  // Once for all that one turn has revoked, since it visits every link.
  engine_.soon([this] {
    revocations_due_ = false;
    cut_off_revoked();
  });
}

void NodeLinks::cut_off_revoked() {
  const auto before = std::exchange(revocations_told_, engine_.state().roster->revoked_serials());
  wire::Revocations fresh;
  std::ranges::set_difference(revocations_told_, before, std::back_inserter(fresh.serials));
  auto links = all_links();
  for (const auto& [link, registration] : newcomers_) links.push_back(unregistered_.at(link));
  std::erase_if(links, [&](const net::LinkPtr& link) {
    if (!is_revoked(*link)) return link->peer().role != net::Role::Node || unregistered_.contains(link.get());
    drop(link.get());
    return true;
  });
  engine_.when_durable([links = std::move(links), frame = wire::encode(wire::ToNode{std::move(fresh)})] {
    for (const auto& link : links) link->send(frame);
  });
}

std::map<std::uint64_t, std::string> NodeLinks::addresses_by_serial() const {
  std::map<std::uint64_t, std::string> addresses;
  for (const auto& link : all_links()) addresses[link->proof().serial] = link->peer_address();
  return addresses;
}

void NodeLinks::drop(net::Link* link) {
  const std::string name = link->peer().name;
  link->close(net::CloseCause::Lost);
  newcomers_.erase(link);
  if (unregistered_.erase(link) != 0 || gateways_.erase(link) != 0) return;
  peers_.erase(name);
  auto& state = engine_.state();
  if (core::Node* node = state.find_node(name)) core::node_disconnected(state, *node);
}

void NodeLinks::refuse(net::Link* link, const std::string& why) {
  net::warn_sparingly(format("node {} refused: {}", link->peer().name, why));
  link->send(wire::encode(wire::ToNode{Error{ErrorCode::Other, format("the controller refuses this node: {}", why)}}));
  drop(link);
}

void NodeLinks::send(core::Order order) {
  const Peer* peer = find(order.node);
  if (peer == nullptr) return;
  std::visit(Overloaded{[&](core::LaunchOrder& launch) { send_launch(peer->link, std::move(launch)); },
                        [&](core::Disconnect) { drop(peer->link.get()); },
                        [&](auto& message) { send_when_durable(peer->link, wire::ToNode{std::move(message)}); }},
             order.what);
}

void NodeLinks::welcome_all() {
  engine_.catch_up();
  for (const auto& link : all_links()) {
    if (link->peer().role != net::Role::Controller) send_when_durable(link, welcome_for(*link));
  }
}

void NodeLinks::send_when_durable(const net::LinkPtr& link, const wire::ToNode& message) {
  auto send = [link, frame = wire::encode(message)] { link->send(frame); };
  const bool acknowledges =
      std::holds_alternative<ForgetAttempt>(message) || std::holds_alternative<StepsCommitted>(message);
  acknowledges ? engine_.sometime_durable(std::move(send)) : engine_.when_durable(std::move(send));
}

void NodeLinks::send_launch(const net::LinkPtr& link, core::LaunchOrder order) {
  const JobRecord& job = *order.job;
  wire::Launch launch{.is_batch_node = order.share == job.allocation.batch_share, .components = order.components};
  if (!launch.is_batch_node && !job.het) {
    launch.job = with_one_share(job, order.share);
    if (const HookSettings& hooks = hooks_of(host_.site.config); !hooks.prolog.empty() || !hooks.epilog.empty()) {
      if (std::exchange(described_job_, order.job) != order.job) {
        hook_variables_ = hook_variables(job, host_.site.config.node.cluster_name);
      }
      launch.hook_variables = hook_variables_;
    }
    launch.contacts = {contact_of(core::batch_node(job))};
    return send_when_durable(link, std::move(launch));
  }
  launch.job = order.job;
  if (order.components.empty()) order.components = {order.job};
  for (const auto& component : order.components) {
    for (const auto& share : component->allocation.shares) launch.contacts.push_back(contact_of(share.node));
  }
  if (!launch.is_batch_node) return send_when_durable(link, std::move(launch));
  engine_.fetch_blob(job.script_digest);
  engine_.fetch_blob(job.environment_digest);
  engine_.when_durable([this, link, launch = std::move(launch)]() mutable {
    const auto* script = engine_.blob(launch.job->script_digest);
    const auto* environment = engine_.blob(launch.job->environment_digest);
    if (script != nullptr && environment != nullptr) {
      launch.script = *script;
      launch.environment = *environment;
    } else if (!launch.job->script_digest.empty()) {
      auto& state = engine_.state();
      if (core::Node* node = state.find_node(core::batch_node(*launch.job))) {
        core::node_reports(state, *node,
                           {attempt_of(*launch.job), {1, 0}, {}, "its script cannot be read from the store"});
      }
      return;
    }
    link->send(wire::encode(wire::ToNode{std::move(launch)}));
  });
}

wire::Welcome NodeLinks::welcome_for(const net::Link& link) {
  auto& state = engine_.state();
  const ClusterConfig& config = *state.config;
  wire::Welcome welcome{.epoch = state.counters.epoch,
                        .settings = config.node,
                        .config_path = config.path,
                        .controllers = config.daemons.controllers,
                        .log_level = config.daemons.node_debug,
                        .syslog_level = config.daemons.node_syslog_debug};
  if (config.hooks) welcome.hooks = config.hooks;
  if (link.peer().role == net::Role::Node) {
    welcome.node = config.nodes[*find_node(config, link.peer().name)];
    auto confinement = confinement_of(config, welcome.node);
    if (state.config_outdated)
      confinement.device_files = core::device_files_of(state, *find_node(config, link.peer().name));
    welcome.confinement = wire::encode(confinement);
    if (config.devices) welcome.devices = config.devices;
    if (auto checks = core::checks_for(state, *find_node(config, link.peer().name))) welcome.checks = std::move(checks);
    if (const Peer* peer = find(link.peer().name)) welcome.version = version_for(peer->taken);
    welcome.revocations.serials = state.roster->revoked_serials();
  }
  // A cluster that is kept to this host dials no other, whatever its files name.
  if (is_loopback(host_.options.listen_address)) {
    std::erase_if(welcome.controllers, [](const ControllerHost& other) { return !is_loopback(other.address); });
  }
  if (auto plugins = host_plugins(config)) welcome.plugins = std::move(plugins);
  welcome.settings.trust_configured_hardware |= state.trust_configured_hardware;
  return welcome;
}

wire::NodeContact NodeLinks::contact_of(const std::string& node) {
  const auto& state = engine_.state();
  const auto index = find_node(*state.config, node);
  if (!index) return {node};
  const auto& record = state.nodes[*index].record;
  const auto& config = state.config->nodes[*index];
  const bool is_seen_from_outside = is_loopback(record.peer_address) && !outer_address_.empty();
  return {node, is_seen_from_outside ? outer_address_ : record.peer_address, record.peer_port, config.threads_per_core,
          config.features};
}

}  // namespace sluice::controller
