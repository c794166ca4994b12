// sluice join: trades a token for a certificate, and starts this host's daemon.
#include <unistd.h>

#include <chrono>
#include <thread>

#include "base/address.h"
#include "base/endpoint.h"
#include "base/time.h"
#include "config/dynamic_nodes.h"
#include "daemon/launch.h"
#include "daemon/running.h"
#include "daemon/this_host.h"
#include "daemon/verbs.h"
#include "log/log.h"
#include "net/authority.h"
#include "net/resolver.h"
#include "net/tcp.h"
#include "wire/codec.h"
#include "wire/enrolment.h"
#include "wire/join_token.h"

namespace sluice::daemon {
namespace {

constexpr std::size_t kMaxTokenFileBytes = 4096;
constexpr std::int64_t kTryMs = 10'000;
constexpr std::chrono::milliseconds kRetryPause{200};

Result<wire::JoinTokenParts> read_token(const std::string& word) {
  const auto text = word == "-" ? read_all(STDIN_FILENO, kMaxTokenFileBytes) : word;
  return text ? wire::parse_join_token(*text) : fail(text.error());
}

// Before the token is spent on it.
Result<> check_definition(const std::string& name, const std::string& definition) {
  auto line = config::parse_node_keys(definition);
  if (line) line->insert(line->begin(), {"NodeName", name});
  const auto defined = line ? config::define_nodes(*line) : fail(line.error());
  return defined ? Result<>() : fail(describe(defined.error()));
}

Result<wire::Enrolled> read_answer(std::string_view frame) {
  auto answer = wire::decode<wire::EnrolAnswer>(frame);
  if (!answer) return fail(answer.error());
  if (const auto* refusal = std::get_if<Error>(&*answer))
    return fail(format("the controller refuses: {}", describe(*refusal)));
  return std::get<wire::Enrolled>(std::move(*answer));
}

// Unreachable means that it is worth another. The secret goes only to a controller that the token pins.
Result<wire::Enrolled> try_to_enrol(const Endpoint& endpoint, const net::CredentialsPtr& pinned,
                                    const wire::Enrol& request, std::size_t earlier_tries) {
  net::Loop loop;
  net::LinkPtr link;
  Result<wire::Enrolled> outcome = fail(ErrorCode::Unreachable, "no controller answers there");
  const auto finish = [&](Result<wire::Enrolled> result) {
    outcome = std::move(result);
    loop.stop();
  };
  const auto on_close = [&](net::CloseCause) {
    if (!link->failure() || link->failure()->code != ErrorCode::AccessDenied) return loop.stop();
    finish(fail(format("{} is not the controller that made this token: {}", endpoint.host, link->failure()->detail)));
  };
  const auto deadline = loop.after(kTryMs, [&] { loop.stop(); });
  const auto question = net::resolve(loop, endpoint.host, [&](const std::vector<std::string>& addresses) {
    if (addresses.empty()) return finish(fail(ErrorCode::Unreachable, "that name has no address"));
    link = net::dial(loop, pinned, addresses[earlier_tries % addresses.size()], endpoint.port,
                     {net::Role::Controller, ""});
    link->receive(
        [&](std::string_view frame) {
          link->close();
          finish(read_answer(frame));
        },
        on_close);
    link->send(wire::encode(request));
  });
  loop.run();
  if (link) link->close(net::CloseCause::Lost);
  return outcome;
}

Result<wire::Enrolled> enrol(const Arguments& arguments, const Endpoint& endpoint, const std::string& key_path) {
  const auto patience = parse_duration(arguments.patience);
  if (!patience) return fail("--wait takes a time such as 5, 0:30 or UNLIMITED");
  const auto token = read_token(arguments.files[1]);
  const auto pinned = token ? net::pinned_credentials(token->authority_key) : fail(token.error());
  const auto key = pinned ? net::open_own_key(key_path) : fail(pinned.error());
  if (!key) return fail(key.error());
  const wire::Enrol request{token->secret, arguments.name.empty() ? host_name() : arguments.name, *key};
  SLUICE_TRY(check_definition(request.name, arguments.definition));
  const auto deadline = wall_clock() + *patience;
  for (std::size_t tries = 0;; ++tries) {
    auto enrolled = try_to_enrol(endpoint, *pinned, request, tries);
    if (enrolled || enrolled.error().code != ErrorCode::Unreachable) return enrolled;
    const auto trouble = format("{} port {}: {}", printable(endpoint.host), endpoint.port, enrolled.error().detail);
    if (wall_clock() >= deadline) return fail(trouble);
    if (tries == 0) say(arguments, format("Waiting for {}.", trouble));
    std::this_thread::sleep_for(kRetryPause);
  }
}

}  // namespace

Result<> start_joined(const ClusterFolder& folder, const Arguments& arguments, const Setup& setup) {
  if (arguments.no_start) return {};
  SLUICE_TRY(start_daemons(folder, setup, {node_daemon(setup.node_name)}));
  SLUICE_TRY(await_welcome(setup));
  say(arguments, format("{} {} is up. Its log is {}.", setup.is_login ? "Login host" : "Node", setup.node_name,
                        setup.log_of(node_daemon(setup.node_name))));
  if (!folder.is_default()) say(arguments, format("For commands:\n  export SLUICE_SOCKET=\"{}\"", setup.socket_path));
  return {};
}

Result<> join_cluster(const ClusterFolder& folder, const Arguments& arguments) {
  log::set_level(log::Level::Error);
  const auto endpoint = parse_endpoint(arguments.files[0]);
  if (!endpoint) return fail(endpoint.error());
  SLUICE_TRY(folder.create());
  const auto lock = folder.lock();
  const auto last = !lock ? fail(lock.error()) : folder.has_setup() ? folder.read_setup() : Setup{.joined = true};
  if (!last) return fail(last.error());
  if (!last->joined) return fail(format("{} holds a cluster of its own; give --dir another folder", folder.path()));

  // It stays until the certificate is in place, so that a join that was cut short can be made again with its token.
  const auto key_path = folder.file("keys/joining.pem");
  const auto enrolled = enrol(arguments, *endpoint, key_path);
  if (!enrolled) return fail(enrolled.error());
  auto setup = folder.lay_out(enrolled->settings, folder.path());
  setup.port = endpoint->port;
  setup.controller_name = enrolled->controller;
  setup.controller_address = endpoint->host;
  setup.listen_address = is_loopback(endpoint->host) ? kLoopback : net::kAnyAddress;
  setup.node_name = enrolled->name;
  setup.joined = true;
  setup.is_login = enrolled->role == HostRole::Login;
  setup.definition = join(split_copy(arguments.definition, "\r\n"), " ");
  if (folder.has_setup()) SLUICE_TRY(stop_daemons(folder, *last));
  SLUICE_TRY(net::install_certificates(key_path, enrolled->certificates,
                                       folder.credentials_path(node_daemon(setup.node_name))));
  SLUICE_TRY(folder.write_setup(setup));
  ::unlink(key_path.c_str());
  say(arguments, format("This host has joined cluster {} as {}.", enrolled->cluster_name, setup.node_name));
  if (setup.is_login && !setup.definition.empty())
    say(arguments, "A login host runs no jobs, so --define has no effect.");
  return start_joined(folder, arguments, setup);
}

}  // namespace sluice::daemon
