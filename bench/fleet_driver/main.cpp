// Simulated nodes for bench/fleet, each on a TLS link of its own, whose jobs end as soon as they are launched.
//   fleet-driver FOLDER NODES PORT ADDRESS...
// It prints "registered" whenever the last node has come. For each count on standard input it submits so many jobs, and
// prints "finished" once all their ends are committed.
#include <unistd.h>

#include <cstdio>
#include <deque>

#include "base/text.h"
#include "net/authority.h"
#include "simulated_node.h"
#include "wire/codec.h"
#include "wire/requests.h"
#include "wire/socket.h"
#include "wire/socket_places.h"

namespace sluice::bench {
namespace {

constexpr std::size_t kSubmitters = 256;

// As sbatch does it: a connection and a token for each job.
class Submitter {
 public:
  Submitter(net::Loop& loop, const std::string& socket, Tally& tally) : loop_(loop), socket_(socket), tally_(tally) {}

  void submit_next() {
    connection_.reset();
    if (tally_.unsubmitted == 0) return;
    JobSpec spec{.name = "fleet"};
    spec.work_dir = spec.submit_dir = "/";
    const wire::Request request{.token = format("{}/{}", net::random_serial(), --tally_.unsubmitted),
                                .body = Submit{{spec}, "#!/bin/sh\ntrue\n", {.variables = {"PATH=/usr/bin:/bin"}}}};
    connection_ = net::adopt_socket(loop_, must(wire::connect_unix(socket_)));
    connection_->receive(
        [this](std::string_view frame) {
          const auto reply = must(wire::decode<wire::Reply>(frame));
          if (const auto* error = std::get_if<Error>(&reply)) must<void>(fail(*error));
          submit_next();
        },
        [](net::CloseCause) { must<void>(fail("the controller dropped a submission")); });
    connection_->send(wire::encode(request));
  }

 private:
  net::Loop& loop_;
  const std::string& socket_;
  Tally& tally_;
  net::ConnectionPtr connection_;
};

void run(const std::vector<std::string>& words) {
  const auto& folder = words.at(0);
  const auto count = parse_number<std::size_t>(words.at(1)).value();
  const auto port = parse_number<std::uint16_t>(words.at(2)).value();
  const auto authority = must(net::Authority::open(resolve_path(folder, "keys/authority.pem")));
  const auto key_path = resolve_path(folder, "keys/simulated.pem");
  const auto socket = resolve_path(folder, wire::kSocketName);
  net::Loop loop;
  Tally tally{.absent_nodes = count};
  std::deque<Node> nodes;
  while (nodes.size() < count) {
    must(authority.issue({net::Role::Node, format("n{}", nodes.size() + 1)}, key_path));
    nodes.emplace_back(loop, must(net::load_credentials(key_path)), port, tally);
  }
  for (auto& node : nodes) node.start({words.begin() + 3, words.end()});
  std::vector<Submitter> submitters(kSubmitters, {loop, socket, tally});
  const auto input = loop.when_readable(STDIN_FILENO, [&] {
    std::string line(64, '\0');
    line.resize(std::max<ssize_t>(::read(STDIN_FILENO, line.data(), line.size()), 0));
    if (line.empty()) ::_exit(0);
    tally.unsubmitted = tally.unfinished = parse_number<std::size_t>(trim(line)).value();
    for (auto& submitter : submitters) submitter.submit_next();
  });
  loop.run();
}

}  // namespace
}  // namespace sluice::bench

int main(int argc, char** argv) {
  try {
    sluice::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fleet-driver: %s\n", error.what());
    return 1;
  }
}
