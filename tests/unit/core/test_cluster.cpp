#include "core/test_cluster.h"

#include <algorithm>
#include <csignal>

#include "core/advance.h"
#include "core/configure.h"
#include "core/listing.h"
#include "core/nodes.h"
#include "core/numbered_orders.h"
#include "wire/packed_job.h"

namespace sluice::core {

ClusterConfig small_config(std::uint32_t nodes, std::uint32_t cpus) {
  ClusterConfig config;
  config.memory.default_per_cpu = 1;
  config.requeue_delay = 0;
  config.return_to_service = 2;
  config.node.trust_configured_hardware = true;
  PartitionConfig partition{.name = "main", .is_default = true};
  for (NodeIndex index = 0; index < nodes; ++index) {
    config.nodes.push_back({.name = format("n{}", index + 1),
                            .cpus = cpus,
                            .boards = 1,
                            .sockets = cpus,
                            .cores_per_socket = 1,
                            .threads_per_core = 1,
                            .memory = 1000,
                            .weight = 1});
    partition.nodes.push_back(index);
  }
  config.partitions.push_back(partition);
  return config;
}

JobSpec batch_job(std::string dependency, std::string array) {
  JobSpec spec{.name = "job", .dependency = std::move(dependency), .array = std::move(array)};
  spec.work_dir = spec.submit_dir = "/";
  return spec;
}

JobFilter jobs_named(std::string_view refs) { return {.jobs = parse_job_refs(refs).value()}; }

TestCluster::TestCluster(ClusterConfig config) : config_(std::move(config)) {
  for (const auto& node : config_.nodes) nodes_[node.name];
  crash();
  for (const auto& node : config_.nodes) connect(node.name);
  settle();
}

Result<JobId> TestCluster::submit(const JobSpec& spec, const Actor& actor) {
  std::vector<JobPtr> recalled;
  for (const JobId id : ids_to_recall(state(), spec.dependency)) {
    for (const auto& job : stored_jobs()) {
      if (names({id}, *job) && state_->jobs.find(job->key) == nullptr) recalled.push_back(job);
    }
  }
  const auto accepted = core::submit(state(), actor, actor.admin, {{spec}, {"script"}, {"environment"}}, recalled);
  if (!accepted) return fail(accepted.error());
  return accepted->id;
}

std::optional<ErrorCode> TestCluster::run(Sweep sweep) {
  while (!sweep.advance(state())) {
  }
  for (const auto& outcome : sweep.take_outcomes()) {
    if (outcome.error) return outcome.error->code;
  }
  return std::nullopt;
}

void TestCluster::settle() {
  for (bool busy = true; busy;) {
    commit();
    busy = false;
    for (const auto& [name, node] : nodes_) {
      while (deliver(name)) busy = true;
    }
  }
}

void TestCluster::pass(Seconds seconds) {
  settle();
  state_->now = now_ += seconds;
  for (const auto& [name, node] : nodes_) {
    if (node.connected) node_heartbeat(state(), *state_->find_node(name), {});
  }
  settle();
}

void TestCluster::exit(std::string_view refs, std::uint32_t code) {
  settle();
  for (const auto& job : records(refs)) {
    for (auto& [name, node] : nodes_) {
      if (node.scripts.contains(attempt_of(*job))) end(node, attempt_of(*job), {code, 0});
    }
  }
  settle();
}

std::string TestCluster::queue(std::string_view refs) {
  settle();
  std::vector<std::string> rows;
  for (const auto& job : records(refs)) {
    rows.push_back(format("{} {}", display_id(*job), state_code(shown_state(*job))));
    if (job->state == JobState::Pending) rows.back() += format(" {}", reason_name(view_of(state(), job).reason));
  }
  return join(rows, ", ");
}

std::vector<JobPtr> TestCluster::records(std::string_view refs) {
  std::vector<JobHandle> handles;
  for (QueueCursor cursor(state(), jobs_named(refs), 0); cursor.next_slice(state(), handles.size() + 3, handles);) {
  }
  std::vector<JobPtr> jobs(handles.size());
  std::ranges::transform(handles, jobs.begin(), wire::unpack);
  return jobs;
}

void TestCluster::collect_orders() {
  for (auto& order : std::exchange(state_->effects, {}).orders) {
    uncommitted_orders_.emplace_back(nodes_.at(order.node).link, std::move(order));
  }
}

void TestCluster::commit() {
  while (advance(state())) {
  }
  collect_orders();
  const auto batch = take_batch(state());
  for (const auto& job : batch.jobs) live_[job->key] = job;
  for (const auto key : batch.removed_jobs) live_.erase(key);
  for (const auto& job : batch.history) history_[attempt_of(*job)] = job;
  for (const auto& [name, bytes] : batch.named) named_[name] = bytes;
  std::erase_if(named_, [](const auto& record) { return record.second.empty(); });
  for (const auto& node : batch.nodes) stored_nodes_[node.name] = node;
  for (const auto& record : batch.usage) usage_[record.key] = record;
  AccountRecords::each_list([](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); },
                            accounts_, batch.accounts);
  state_->jobs.pack_idle();
  counters_ = batch.counters.value_or(counters_);
  reservations_ = batch.reservations.value_or(reservations_);
  for (auto& [link, order] : std::exchange(uncommitted_orders_, {})) {
    FakeNode& node = nodes_.at(order.node);
    if (node.connected && node.link == link) node.inbox.push_back(std::move(order));
  }
}

bool TestCluster::deliver(const std::string& name) {
  FakeNode& node = nodes_.at(name);
  if (!node.inbox.empty()) {
    const auto order = std::move(node.inbox.front());
    node.inbox.pop_front();
    obey(node, order);
  } else if (!node.outbox.empty()) {
    node_reports(state(), *state_->find_node(name), node.outbox.front());
    node.outbox.pop_front();
  } else {
    return false;
  }
  return true;
}

void TestCluster::obey(FakeNode& node, const Order& order) {
  if (const auto* launch = std::get_if<LaunchOrder>(&order.what)) {
    const auto attempt = attempt_of(*launch->job);
    if (node.ended.contains(attempt) || !node.running.insert(attempt).second) return;
    if (launch->share != launch->job->allocation.batch_share) return;
    node.scripts.insert(attempt);
    ++starts_[attempt];
  } else if (const auto* terminate = std::get_if<Terminate>(&order.what)) {
    end(node, terminate->attempt, {0, SIGTERM});
  } else if (const auto* forget = std::get_if<ForgetAttempt>(&order.what)) {
    node.ended.erase(forget->attempt);
  } else if (const auto* numbered = std::get_if<NumberedOrder>(&order.what)) {
    signal_orders_.push_back(numbered->serial);
    node_reports(state(), *state_->find_node(order.node), Obeyed{numbered->serial});
  } else if (std::holds_alternative<Disconnect>(order.what)) {
    disconnect(order.node);
  }
}

void TestCluster::end(FakeNode& node, AttemptId attempt, ExitStatus exit) {
  node.running.erase(attempt);
  node.scripts.erase(attempt);
  const auto& result = node.ended.try_emplace(attempt, AttemptEnded{attempt, exit}).first->second;
  if (node.connected) node.outbox.push_back(result);
}

void TestCluster::connect(const std::string& name) {
  FakeNode& node = nodes_.at(name);
  if (node.connected) return;
  collect_orders();
  node.connected = true;
  ++node.link;
  Registration registration{.incarnation = std::to_string(node.boots),
                            .attempts = {node.running.begin(), node.running.end()}};
  for (const auto& [attempt, result] : node.ended) {
    registration.attempts.push_back(attempt);
    node.outbox.push_back(result);
  }
  register_node(state(), *state_->find_node(name), registration);
}

void TestCluster::disconnect(const std::string& name) {
  FakeNode& node = nodes_.at(name);
  node.connected = false;
  node.inbox.clear();
  node.outbox.clear();
  node_disconnected(state(), *state_->find_node(name));
}

void TestCluster::reboot(const std::string& name) {
  disconnect(name);
  FakeNode& node = nodes_.at(name);
  node = {.boots = node.boots + 1, .link = node.link};
}

void TestCluster::exit_one(const std::string& name, std::size_t choice) {
  FakeNode& node = nodes_.at(name);
  if (!node.scripts.empty()) end(node, *std::next(node.scripts.begin(), choice % node.scripts.size()), {});
}

void TestCluster::crash() {
  StoredState stored{.counters = counters_, .reservations = reservations_};
  for (const auto& [key, job] : live_) stored.jobs.push_back({.packed = wire::pack(*job)});
  for (const auto& [name, node] : stored_nodes_) stored.nodes.push_back(node);
  for (const auto& [key, record] : usage_) stored.usage.push_back(record);
  for (const auto& [name, bytes] : named_) stored.named.push_back({name, bytes});
  stored.accounts = accounts_;
  uncommitted_orders_.clear();
  state_ = std::make_unique<State>();
  state_->now = now_;
  if (!restore(state(), config_, "", std::move(stored))) throw std::logic_error("a stored job cannot be read");
  for (const auto& [name, node] : nodes_) disconnect(name);
}

std::vector<JobPtr> TestCluster::stored_jobs() const {
  std::map<JobKey, JobPtr> last;
  for (const auto& [attempt, job] : history_) last[attempt.job] = job;
  for (const auto& [key, job] : live_) last[key] = job;
  std::vector<JobPtr> jobs;
  jobs.reserve(last.size());
  for (const auto& [key, job] : last) jobs.push_back(job);
  return jobs;
}

}  // namespace sluice::core
