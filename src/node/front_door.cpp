#include "node/front_door.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <protozero/pbf_reader.hpp>

#include "log/log.h"
#include "node/gather.h"
#include "node/logins.h"

namespace sluice::node {
namespace {

using RequestBody = decltype(wire::Request::body);
constexpr std::uint32_t kBodyField = 3;

// Without decoding it: a submission that is only passed on may have megabytes.
bool is_for_a_node(std::string_view request) {
  static const std::array kinds{RequestBody(wire::OpenJob{}).index(), RequestBody(wire::ListProcesses{}).index(),
                                RequestBody(wire::AdoptLogin{}).index()};
  try {
    protozero::pbf_reader fields(request.data(), request.size());
    if (!fields.next(kBodyField, protozero::pbf_wire_type::length_delimited)) return false;
    protozero::pbf_reader body = fields.get_message();
    return body.next() && std::ranges::count(kinds, body.tag() - 1) != 0;
  } catch (const protozero::exception&) {
    return false;
  }
}

void reply(net::Connection& connection, const wire::Reply& message) { connection.send(wire::encode(message)); }

bool is_administrator(const net::Caller& caller) { return caller.uid == 0 || caller.uid == ::geteuid(); }
bool may_use(const net::Caller& caller, const Job& job) {
  return is_administrator(caller) || caller.uid == job.record().owner.uid;
}

void join(const net::ConnectionPtr& command, const net::ConnectionPtr& server) {
  net::splice(command, server);
  command->pause(false);
}

}  // namespace

void FrontDoor::read_first_frame(net::ConnectionPtr connection, OnFirstFrame on_frame) {
  const net::Connection* key = connection.get();
  connection->receive(
      [this, key, on_frame = std::move(on_frame)](std::string_view frame) {
        const auto arrived = std::move(waiting_.extract(key).mapped());
        arrived->pause(true);
        on_frame(arrived, frame);
      },
      [this, key](net::CloseCause) { waiting_.erase(key); });
  connection->pause(false);
  waiting_[key] = std::move(connection);
}

void FrontDoor::from_command(net::ConnectionPtr connection) {
  read_first_frame(std::move(connection), std::bind_front(&FrontDoor::take_request, this));
}

void FrontDoor::take_request(const net::ConnectionPtr& connection, std::string_view frame) {
  if (::geteuid() != 0 && !is_administrator(connection->caller())) {
    return reply(*connection, Error{ErrorCode::AccessDenied, format("this cluster serves only user {}", ::geteuid())});
  }
  if (is_for_a_node(frame)) {
    auto request = wire::decode<wire::Request>(frame);
    if (!request) return reply(*connection, request.error());
    const auto* list = std::get_if<wire::ListProcesses>(&request->body);
    if (list != nullptr && list->node.empty()) return list_processes(connection, *list);
    const auto* adopt = std::get_if<wire::AdoptLogin>(&request->body);
    if (adopt != nullptr && (adopt->node.empty() || adopt->node == services_.options.name)) {
      return adopt_login(services_, jobs_, connection, *adopt->login);
    }
    auto* open = std::get_if<wire::OpenJob>(&request->body);
    if (open != nullptr && open_directly(connection, std::move(*open))) return;
  }
  pass_to_controller(connection, frame);
}

void FrontDoor::pass_to_controller(const net::ConnectionPtr& connection, std::string_view frame) {
  const auto channel = services_.controller.open_channel(connection->caller());
  if (!channel) return reply(*connection, Error{ErrorCode::Unreachable, services_.controller.refusal()});
  channel->send(frame);
  join(connection, channel);
}

bool FrontDoor::open_directly(const net::ConnectionPtr& connection, wire::OpenJob request) {
  Job* job = request.attempt ? jobs_.find(*request.attempt) : jobs_.find(request.job);
  if (job == nullptr || request.for_output || !may_use(connection->caller(), *job)) return false;
  if (job->manages_steps()) {
    open_job(connection, job, request.job);
    return true;
  }
  const wire::NodeContact* manager = job->manager_contact();
  if (manager == nullptr || job->is_over()) return false;
  request.attempt = attempt_of(*job->components().front());
  const auto channel = services_.peers.open_channel(*manager, connection->caller());
  channel->send(wire::encode(PeerRequest(std::move(request))));
  join(connection, channel);
  return true;
}

void FrontDoor::from_controller(net::ConnectionPtr channel) {
  read_first_frame(std::move(channel), [this](const net::ConnectionPtr& command, std::string_view frame) {
    const auto request = wire::decode<wire::Request>(frame);
    const auto* open = request ? std::get_if<wire::OpenJob>(&request->body) : nullptr;
    if (open == nullptr || !open->attempt) return reply(*command, Error{ErrorCode::Malformed});
    if (open->for_output) return serve_output(command);
    open_job(command, jobs_.find(*open->attempt), open->job);
  });
}

void FrontDoor::from_peer(net::ConnectionPtr channel, const std::string& peer) {
  read_first_frame(std::move(channel), [this, peer](const net::ConnectionPtr& arrived, std::string_view frame) {
    auto request = wire::decode<PeerRequest>(frame);
    if (!request) return log::warning("cannot read a request of node {}: {}", peer, describe(request.error()));
    if (auto* places = std::get_if<OpenPlaces>(&*request)) return relays_.open(arrived, peer, std::move(*places));
    if (const auto* question = std::get_if<FindConnection>(&*request)) {
      return find_connection(services_, jobs_, arrived, peer, *question);
    }
    const auto& open = std::get<wire::OpenJob>(*request);
    jobs_.await(open.attempt.value_or(AttemptId{}), [this, arrived, peer, ref = open.job](Job* job) {
      if (job != nullptr && !(job->has_node(peer) && may_use(arrived->caller(), *job))) {
        return reply(*arrived, Error{ErrorCode::AccessDenied});
      }
      open_job(arrived, job, ref);
    });
  });
}

void FrontDoor::open_job(const net::ConnectionPtr& connection, Job* job, const JobRef& ref) {
  if (job == nullptr || !job->manages_steps()) return reply(*connection, Error{ErrorCode::AlreadyDone});
  const auto components = job->components();
  const auto named = std::ranges::find(components, ref.id, [](const JobPtr& component) { return component->id; });
  const std::uint32_t offset = ref.het_offset.value_or(named == components.end() ? 0 : named - components.begin());
  if (offset >= components.size()) return reply(*connection, Error{ErrorCode::InvalidJobId});
  reply(*connection, wire::Done{});
  job->steps().serve(connection, offset);
  connection->pause(false);
}

// The files are read as the caller, so this gives nobody more than they have.
void FrontDoor::serve_output(const net::ConnectionPtr& connection) {
  reply(*connection, wire::Done{});
  read_first_frame(connection, [this](const net::ConnectionPtr& command, std::string_view /*serve_output*/) {
    services_.users.look_up(command->caller().uid, command->caller().gid, [this, command](const auto& user) {
      std::array<int, 2> ends{-1, -1};
      const bool paired = ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
      UniqueFd ours(ends[0]);
      const UniqueFd theirs(ends[1]);
      const wire::Spawn server{.user = identity_of(*user),
                               .command = {services_.command_path(), "serve-output"},
                               .variables = {"SLUICE_SOCKET=" + services_.options.socket_path}};
      const auto started = paired ? services_.spawner.spawn(server, theirs.get()) : fail_errno("socketpair");
      if (!started) return command->send(wire::encode(wire::FromJob(started.error())));
      join(command, net::adopt_socket(services_.loop, std::move(ours)));
    });
  });
}

void FrontDoor::list_processes(const net::ConnectionPtr& connection, const wire::ListProcesses& request) {
  using Processes = std::vector<wire::JobProcess>;
  const Gather<Processes> gather([connection, pid = request.pid](const std::vector<Processes>& places) {
    wire::ProcessList list;
    for (const auto& processes : places) {
      std::ranges::copy_if(processes, std::back_inserter(list.processes),
                           [&](const auto& one) { return !pid || one.pid == *pid; });
    }
    reply(*connection, list);
  });
  for (const auto& [attempt, job] : jobs_.all()) {
    if (!may_use(connection->caller(), *job) || (request.job && !names(*request.job, job->record()))) continue;
    for (const wire::PlaceKey& key : services_.places.running(attempt)) {
      const wire::JobProcess model{
          .job = job->record().id, .step = services_.places.find(key)->step, .job_end_time = job->record().end_time};
      if (request.job && request.job->step.value_or(model.step) != model.step) continue;
      services_.places.measure(key, [slot = gather.expect(), model](const std::vector<wire::TaskUsage>& tasks) {
        Processes processes;
        for (std::uint32_t task = 0; task < tasks.size(); ++task) {
          for (const std::uint32_t pid : tasks[task].pids) {
            wire::JobProcess& process = processes.emplace_back(model);
            process.pid = pid;
            if (pid == tasks[task].pids.front())
              std::tie(process.local_rank, process.rank) = std::tie(task, tasks[task].rank);
          }
        }
        slot(std::move(processes));
      });
    }
  }
}

}  // namespace sluice::node
