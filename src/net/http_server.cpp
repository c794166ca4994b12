#include "net/http_server.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/address.h"
#include "log/log.h"
#include "net/http_conversation.h"
#include "net/socket.h"
#include "net/tcp.h"

namespace sluice::net {
namespace {

constexpr std::size_t kMaxConnections = 1024;
// A connection takes up to five descriptors, and nodes and commands need theirs.
constexpr std::size_t kDescriptorsPerConnection = 10;
constexpr std::chrono::seconds kStopPatience{2};
constexpr Deadline kBusy = Deadline::max();

HttpPeer peer_of(int fd, bool encrypted) {
  int family = 0;
  socklen_t size = sizeof family;
  ::getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &family, &size);
  if (family == AF_UNIX) return {.local = caller_of(fd), .loopback = true};
  auto address = remote_address(fd);
  const bool loopback = is_loopback(address);
  return {.address = std::move(address), .loopback = loopback, .encrypted = encrypted};
}

}  // namespace

struct HttpServer::Connections : std::enable_shared_from_this<Connections> {
  struct Entry {
    UniqueFd socket;
    std::atomic<Deadline> waiting_since{std::chrono::steady_clock::now()};
    bool cut = false;
  };
  using Place = std::list<Entry>::iterator;

  void accept(UniqueFd socket, SiteCertificatePtr certificate) {
    ::fcntl(socket.get(), F_SETFL, O_NONBLOCK);
    const std::lock_guard lock(mutex);
    if (entries.size() - being_cut >= limit && !cut_longest_waiting()) {
      return warn_sparingly(format("REST: all {} connections are busy, so a further one was closed", limit));
    }
    const auto place = entries.emplace(entries.end());
    place->socket = std::move(socket);
    try {
      std::thread([self = shared_from_this(), place, certificate = std::move(certificate)] {
        self->serve(*place, certificate.get());
        self->remove(place);
      }).detach();
    } catch (const std::system_error& error) {
      entries.erase(place);
      warn_sparingly(format("REST: no thread for a connection: {}", error.what()));
    }
  }

  // So those who connect and say nothing cannot keep others out.
  bool cut_longest_waiting() {
    const auto since = [](const Entry& entry) { return entry.cut ? kBusy : entry.waiting_since.load(); };
    const auto oldest = std::ranges::min_element(entries, {}, since);
    if (oldest == entries.end() || since(*oldest) == kBusy || being_cut >= limit) return false;
    ::shutdown(oldest->socket.get(), SHUT_RDWR);
    oldest->cut = true;
    ++being_cut;
    return true;
  }

  void serve(Entry& entry, const SiteCertificate* certificate) const {
    try {
      BlockingSocket socket(entry.socket.get(), certificate);
      const auto handler = make_handler(peer_of(entry.socket.get(), certificate != nullptr));
      converse(socket, *handler,
               [&](bool waiting) { entry.waiting_since = waiting ? std::chrono::steady_clock::now() : kBusy; });
    } catch (const std::exception& error) {
      log::error("REST: a connection failed: {}", error.what());
    }
  }

  void remove(Place place) {
    const std::lock_guard lock(mutex);
    being_cut -= place->cut ? 1 : 0;
    entries.erase(place);
    ended.notify_all();
  }

  MakeHandler make_handler;
  std::size_t limit = std::min(kMaxConnections, descriptor_limit() / kDescriptorsPerConnection);
  std::mutex mutex;
  std::condition_variable ended;
  std::list<Entry> entries;
  std::size_t being_cut = 0;
};

HttpServer::HttpServer(Loop& loop, std::vector<HttpListener> listeners, MakeHandler make_handler)
    : connections_(std::make_shared<Connections>()) {
  connections_->make_handler = std::move(make_handler);
  listeners_.reserve(listeners.size());
  for (auto& listener : listeners) {
    listeners_.push_back(accept_connections(
        loop, std::move(listener.socket), [this, certificate = std::move(listener.certificate)](UniqueFd socket) {
          connections_->accept(std::move(socket), certificate ? certificate() : nullptr);
        }));
  }
}

HttpServer::~HttpServer() {
  std::unique_lock lock(connections_->mutex);
  for (const auto& entry : connections_->entries) ::shutdown(entry.socket.get(), SHUT_RDWR);
  connections_->ended.wait_for(lock, kStopPatience, [&] { return connections_->entries.empty(); });
}

}  // namespace sluice::net
