// The product's sockets and links, on the simulated network. Like the other *_edges.cpp, these definitions come first
// at the link, and so take the place of the libraries'.
#include <cerrno>

#include "files.h"
#include "net/resolver.h"
#include "wire/socket.h"

namespace sluice {

using proof::End;
using proof::world;

namespace {

template <class OnEnd>
void serve(proof::Listener& listener, OnEnd on_end) {
  listener.owner = world().running;
  listener.on_arrival = [&listener, on_end = std::move(on_end)] {
    if (auto end = listener.accept()) on_end(std::move(end));
  };
}

std::unexpected<Error> refuse(int cause, const std::string& path) {
  errno = cause;
  return fail_errno(path);
}

}  // namespace

Result<UniqueFd> wire::listen_unix(const std::string& path, mode_t /*mode*/) {
  if (!world().has_effect()) return refuse(EIO, path);
  const auto listener = std::make_shared<proof::Listener>();
  world().running->machine.files[path] = std::make_shared<proof::File>(proof::File{.listener = listener});
  return proof::add_descriptor({.listener = listener});
}

Result<UniqueFd> wire::connect_unix(const std::string& path) {
  proof::Process& process = *world().running;
  const auto file = process.machine.files.find(path);
  if (file == process.machine.files.end()) return refuse(ENOENT, path);
  const auto listener = file->second->listener.lock();
  if (!listener || !process.alive) return refuse(ECONNREFUSED, path);
  auto [ours, theirs] = End::make_pair(End::Kind::Unix, process.machine, process.user);
  listener->offer(std::move(theirs));
  return proof::add_descriptor({.end = std::move(ours)});
}

Result<> wire::send_frame(int fd, std::string_view body) {
  proof::descriptor_of(fd).end->send(body);
  return {};
}

Result<std::string_view> wire::receive_frame(int fd, FrameBuffer& buffer, int timeout_ms) {
  proof::Process& process = *world().running;
  End& end = *proof::descriptor_of(fd).end;
  net::Handle timeout;
  const auto stop_waiting = [&] {
    end.pause(true);
    timeout.reset();
    world().wake(process);
  };
  std::string bytes;
  end.receive(
      [&](std::string_view frame) {
        append_frame(bytes, frame);
        stop_waiting();
      },
      [&](net::CloseCause) { stop_waiting(); });
  end.pause(false);
  if (timeout_ms >= 0) timeout = world().timer(timeout_ms * proof::kMillisecond, stop_waiting);
  world().block();
  if (!process.alive) throw proof::Killed{};
  if (bytes.empty()) return fail(ErrorCode::Unreachable);
  buffer.append(bytes);
  return *buffer.next().value();
}

net::ConnectionPtr net::adopt_socket(Loop& /*loop*/, UniqueFd fd) { return proof::descriptor_of(fd.get()).end; }

Result<net::Handle> net::serve_unix(Loop& /*loop*/, const std::string& path, OnConnection on_connection) {
  const auto fd = wire::listen_unix(path, 0);
  if (!fd) return fail(fd.error());
  auto listener = proof::descriptor_of(fd->get()).listener;
  serve(*listener, std::move(on_connection));
  return listener;
}

Result<net::LinkListener> net::serve_links(Loop& /*loop*/, const CredentialsPtr& /*credentials*/,
                                           const std::string& /*address*/, std::uint16_t port,
                                           std::function<void(LinkPtr)> on_link) {
  if (port == 0) port = world().between(32768, 60999);
  const auto listener = std::make_shared<proof::Listener>();
  serve(*listener, std::move(on_link));
  if (world().running->alive) world().running->machine.ports[port] = listener;
  return LinkListener{listener, port};
}

net::LinkPtr net::dial(Loop& /*loop*/, const CredentialsPtr& /*credentials*/, const std::string& address,
                       std::uint16_t port, const PeerIdentity& /*expected*/) {
  proof::Machine* known = world().find_machine(address);
  proof::Machine& far = known != nullptr ? *known : world().running->machine;
  auto [ours, theirs] = End::make_pair(End::Kind::Link, far, {});
  world().at(ours->next_arrival(), nullptr, [known, port, theirs = std::move(theirs)] {
    if (const auto listener = known != nullptr ? known->ports[port].lock() : nullptr) listener->offer(theirs);
  });
  return std::move(ours);
}

net::Handle net::resolve(Loop& /*loop*/, const std::string& name,
                         std::function<void(std::vector<std::string>)> on_addresses) {
  return world().timer(0, [name, on_addresses = std::move(on_addresses)] { on_addresses({name}); });
}

// A link knows its peer by its machine, so nothing reads these.
Result<net::CredentialsPtr> net::load_credentials(const std::string& /*path*/) {
  static std::max_align_t nothing;
  return CredentialsPtr(CredentialsPtr(), reinterpret_cast<Credentials*>(&nothing));
}
Instant net::expiry_of(const Credentials& /*credentials*/) { return kForever; }
// NOLINTNEXTLINE(performance-unnecessary-value-param): the product's signature.
void net::set_revoked(Credentials& /*credentials*/, std::vector<std::uint64_t> /*serials*/) {}
void net::admit_applicants(Credentials& /*credentials*/) {}

}  // namespace sluice
