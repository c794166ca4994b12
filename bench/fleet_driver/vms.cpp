// For bench/cloud.
//   cloud-driver vms FOLDER COUNT PORT KEYS_FOLDER
// Simulated VMs, which join as real ones do. Standard input has the lines "boot NAME SECRET", "halt NAME" and "end",
// which ends their jobs. It prints "registered" once COUNT have come.
//   cloud-driver probe FOLDER
// Pings the controller each millisecond until standard input ends, and then prints each wait in microseconds.
#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <deque>
#include <map>

#include "base/hex.h"
#include "base/text.h"
#include "net/authority.h"
#include "net/tcp.h"
#include "simulated_node.h"
#include "wire/enrolment.h"
#include "wire/requests.h"
#include "wire/socket.h"
#include "wire/socket_places.h"

namespace sluice::bench {
namespace {

constexpr std::size_t kJoiningAtOnce = 16;
constexpr const char* kAddress = "127.0.0.1";

class Vms {
 public:
  explicit Vms(const std::vector<std::string>& words)
      : port_(parse_number<std::uint16_t>(words.at(3)).value()),
        key_path_(resolve_path(words.at(4), "key.pem")),
        public_key_(must(net::open_own_key(key_path_))) {
    const auto authority = must(net::Authority::open(resolve_path(words.at(1), "keys/authority.pem")));
    pinned_ = must(net::pinned_credentials(authority.public_key()));
    const auto count = parse_number<std::size_t>(words.at(2)).value();
    tally_ = {.absent_nodes = count, .unfinished = count, .holds_jobs = true};
  }

  void run() {
    const auto input = loop_.when_readable(STDIN_FILENO, [this] { read_lines(); });
    loop_.run();
  }

 private:
  void read_lines() {
    char bytes[4096];
    const auto size = ::read(STDIN_FILENO, bytes, sizeof bytes);
    if (size <= 0) ::_exit(0);
    unread_.append(bytes, size);
    for (std::size_t end = 0; (end = unread_.find('\n')) != std::string::npos; unread_.erase(0, end + 1))
      obey(split_copy(unread_.substr(0, end), " "));
    join_next();
  }

  void obey(const std::vector<std::string>& words) {
    if (words.at(0) == "boot") {
      booted_.push_back({from_hex(words.at(2)).value(), words.at(1), public_key_});
    } else if (words.at(0) == "halt") {
      nodes_.erase(words.at(1));
    } else {
      for (auto& [name, node] : nodes_) node.end_jobs();
    }
  }

  void join_next() {
    for (; !booted_.empty() && joining_.size() < kJoiningAtOnce; booted_.pop_front()) {
      const auto& request = booted_.front();
      const auto& link = joining_[request.name] = net::dial(loop_, pinned_, kAddress, port_, {net::Role::Controller});
      link->receive([this](std::string_view frame) { admit(must(wire::decode<wire::EnrolAnswer>(frame))); },
                    [this, request](net::CloseCause) {
                      booted_.push_back(request);
                      joining_.erase(request.name);
                      join_next();
                    });
      link->send(wire::encode(request));
    }
  }

  void admit(const wire::EnrolAnswer& answer) {
    if (const auto* refusal = std::get_if<Error>(&answer)) must<void>(fail(*refusal));
    const auto& enrolled = std::get<wire::Enrolled>(answer);
    joining_.extract(enrolled.name).mapped()->close();
    const auto path = key_path_ + ".certified";
    must(net::install_certificates(key_path_, enrolled.certificates, path));
    const auto made = nodes_.try_emplace(enrolled.name, loop_, must(net::load_credentials(path)), port_, tally_);
    made.first->second.start({kAddress});
    join_next();
  }

  net::Loop loop_;
  std::uint16_t port_;
  std::string key_path_;
  std::string public_key_;
  net::CredentialsPtr pinned_;
  Tally tally_;
  std::string unread_;
  std::deque<wire::Enrol> booted_;
  std::map<std::string, net::LinkPtr> joining_;
  std::map<std::string, Node> nodes_;
};

void probe(const std::string& folder) {
  using Clock = std::chrono::steady_clock;
  const auto socket = must(wire::connect_unix(resolve_path(folder, wire::kSocketName)));
  const auto ping = wire::encode(wire::Request{.body = wire::Ping{}});
  wire::FrameBuffer buffer;
  std::string waits;
  for (pollfd input{STDIN_FILENO, POLLIN}; ::poll(&input, 1, 1) == 0;) {
    const auto start = Clock::now();
    must(wire::send_frame(socket.get(), ping));
    must(wire::receive_frame(socket.get(), buffer));
    waits += format("{}\n", (Clock::now() - start) / std::chrono::microseconds(1));
  }
  std::fputs(waits.c_str(), stdout);
}

}  // namespace
}  // namespace sluice::bench

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    words.at(0) == "probe" ? sluice::bench::probe(words.at(1)) : sluice::bench::Vms(words).run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cloud-driver: %s\n", error.what());
    return 1;
  }
}
