// A node on a TLS link of its own, whose jobs run nothing.
#pragma once

#include <cstdio>
#include <set>

#include "base/overloaded.h"
#include "base/time.h"
#include "net/uplink.h"
#include "wire/codec.h"
#include "wire/node_link.h"
#include "wire/requests.h"
#include "wire/versions.h"

namespace sluice::bench {

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(describe(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

inline void announce(const char* word) {
  std::puts(word);
  std::fflush(stdout);
}

struct Tally {
  std::size_t absent_nodes = 0;
  std::size_t unsubmitted = 0;
  std::size_t unfinished = 0;
  bool holds_jobs = false;  // Until Node::end_jobs().
};

class Node {
 public:
  Node(net::Loop& loop, net::CredentialsPtr credentials, std::uint16_t port, Tally& tally)
      : tally_(tally),
        uplink_(loop, std::move(credentials), port,
                {.greeting = [this] { return wire::encode(wire::FromNode(registration())); },
                 .heartbeat = [] { return wire::encode(wire::FromNode(wire::Heartbeat{})); },
                 .on_frame = [this](std::string_view frame) { obey(must(wire::decode<wire::ToNode>(frame))); },
                 .on_loss = [this](const std::string&) { tally_.absent_nodes += std::exchange(registered_, false); }}) {
  }

  void start(const std::vector<std::string>& addresses) { uplink_.set_addresses(addresses); }
  void end_jobs() {
    for (const auto attempt : std::exchange(running_, {})) end(attempt);
  }

 private:
  wire::Register registration() const {
    return {.version = wire::kProtocolVersion,
            .incarnation = "simulated",
            .hardware = {.sockets = 1, .cores_per_socket = 64, .threads_per_core = 1, .memory = 1 << 20},
            .attempts = {ended_.begin(), ended_.end()}};
  }

  void end(AttemptId attempt) {
    ended_.insert(attempt);
    uplink_.send_for_answer(wire::encode(wire::FromNode(AttemptEnded{.attempt = attempt, .end_time = wall_clock()})));
  }

  void confirm(const wire::NodeVersion& version) {
    uplink_.link()->send(wire::encode(wire::FromNode(wire::VersionTaken{version.number, version.scripts_digest})));
  }

  void obey(const wire::ToNode& order) {
    std::visit(Overloaded{[&](const wire::Welcome& welcome) {
                            uplink_.set_patience(welcome.settings.node_timeout);
                            if (!welcome.version.empty())
                              confirm(must(wire::decode<wire::NodeVersion>(welcome.version)));
                            if (!std::exchange(registered_, true) && --tally_.absent_nodes == 0) announce("registered");
                          },
                          [&](const wire::Launch& launch) {
                            running_.insert(attempt_of(*launch.job));
                            if (!tally_.holds_jobs) end_jobs();
                          },
                          [&](const Terminate& terminate) { end(terminate.attempt); },
                          [&](const ForgetAttempt& forget) {
                            if (ended_.erase(forget.attempt) != 0 && --tally_.unfinished == 0) announce("finished");
                          },
                          [](const Error& error) { must<void>(fail(error)); }, [](const auto&) {}},
               order);
  }

  Tally& tally_;
  net::Uplink uplink_;
  bool registered_ = false;
  std::set<AttemptId> running_;
  std::set<AttemptId> ended_;
};

}  // namespace sluice::bench
