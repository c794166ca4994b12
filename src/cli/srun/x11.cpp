#include "cli/srun/x11.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>

#include "base/process.h"
#include "cli/client.h"
#include "cli/command.h"
#include "model/x11.h"

namespace sluice::cli {
namespace {

using Role = wire::UseDisplay::Role;

struct Server {
  UniqueFd socket;
  x11::Authority identity;  // As an authority file would name it.
};

// X files the cookies of loopback under the host's name.
void name_address(x11::Authority& identity, const addrinfo& address) {
  if (address.ai_family == AF_INET) {
    const auto& bytes = reinterpret_cast<const sockaddr_in*>(address.ai_addr)->sin_addr;
    if (ntohl(bytes.s_addr) >> 24 == IN_LOOPBACKNET) return;
    identity.address.assign(reinterpret_cast<const char*>(&bytes), sizeof bytes);
    identity.family = x11::Family::Internet;
  } else if (const auto& bytes = reinterpret_cast<const sockaddr_in6*>(address.ai_addr)->sin6_addr;
             !IN6_IS_ADDR_LOOPBACK(&bytes)) {
    identity.address.assign(reinterpret_cast<const char*>(&bytes), sizeof bytes);
    identity.family = x11::Family::Internet6;
  }
}

// ":0", "localhost:10.0"
Result<Server> connect_display(std::string_view display) {
  const auto colon = display.rfind(':');
  const auto number = colon == std::string_view::npos
                          ? std::nullopt
                          : parse_number<std::uint16_t>(split_once(display.substr(colon + 1), '.').before);
  if (!number || *number > UINT16_MAX - x11::kFirstPort) return fail("it is not of the form [host]:number[.screen]");
  const std::string host(display.substr(0, colon));
  Server server{.identity = {x11::Family::Local, full_host_name(), std::to_string(*number)}};
  if (host.empty() || host == "unix") {
    auto socket = wire::connect_unix(format("/tmp/.X11-unix/X{}", *number));
    SLUICE_TRY(socket);
    server.socket = std::move(*socket);
    return server;
  }
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error = ::getaddrinfo(host.c_str(), std::to_string(x11::kFirstPort + *number).c_str(), &hints, &found);
  if (error != 0) return fail(::gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owned(found, ::freeaddrinfo);
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    server.socket.reset(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::connect(server.socket.get(), address->ai_addr, address->ai_addrlen) != 0) continue;
    const int on = 1;
    ::setsockopt(server.socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    name_address(server.identity, *address);
    return server;
  }
  return fail_errno("connect");
}

// Empty if the user has none, which some servers accept.
std::string cookie_for(const x11::Authority& server) {
  const auto named = environment_value("XAUTHORITY").value_or("");
  const auto path =
      named.empty() ? resolve_path(environment_value("HOME").value_or("/"), ".Xauthority") : std::string(named);
  for (const auto& entry : x11::parse_authorities(read_file(path).value_or(""))) {
    const bool is_host =
        entry.family == x11::Family::Wild || (entry.family == server.family && entry.address == server.address);
    if (is_host && (entry.display.empty() || entry.display == server.display) && entry.name == x11::kCookieName)
      return entry.cookie;
  }
  return {};
}

// In the child 0, and the child goes with its parent.
pid_t fork_dependent() {
  const pid_t parent = ::getpid();
  const pid_t pid = ::fork();
  if (pid == 0 && (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent)) ::_exit(1);
  return pid;
}

// A process for each direction, so that neither waits for the other.
Result<> answer_call(JobAddress job, const std::string& display) {
  job.open.no_redirect = true;
  Client client = !job.socket.empty() && ::access(job.socket.c_str(), W_OK) == 0 ? Client(job.socket) : Client();
  SLUICE_TRY(client.ask<wire::Done>(job.open));
  SLUICE_TRY(wire::send_frame(client.fd(), wire::encode(wire::ToJob(wire::UseDisplay{Role::Answer}))));
  auto frame = wire::receive_frame(client.fd(), client.buffer());
  SLUICE_TRY(frame);
  const auto server = connect_display(display);
  if (!server) return fail(server.error());
  const int socket = server->socket.get();
  SLUICE_TRY(write_all(socket, x11::setup_request(frame->substr(0, x11::kPrefaceBytes), cookie_for(server->identity))));
  const pid_t reader = fork_dependent();
  if (reader == 0) {
    std::array<char, 64 << 10> chunk{};
    for (ssize_t count = 0; (count = ::read(socket, chunk.data(), chunk.size())) > 0;) {
      if (!wire::send_frame(client.fd(), {chunk.data(), static_cast<std::size_t>(count)})) break;
    }
    ::shutdown(client.fd(), SHUT_RDWR);
    return {};
  }
  while (reader > 0 && (frame = wire::receive_frame(client.fd(), client.buffer())))
    SLUICE_TRY(write_all(socket, *frame));
  return {};
}

void forward(const JobAddress& job, const std::string& display) {
  // It holds nothing of the command's open, and hears nothing of its terminal.
  ::setsid();
  const int nowhere = ::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, stream);
  ::closefrom(STDERR_FILENO + 1);
  ::signal(SIGCHLD, SIG_IGN);
  bool is_over = false;
  JobLink link(job, {.greeting = [] { return wire::UseDisplay{Role::Offer}; },
                     .frame =
                         [&](std::string_view /*ring*/) {
                           if (fork_dependent() != 0) return;
                           ::closefrom(STDERR_FILENO + 1);
                           ::_exit(answer_call(job, display) ? 0 : 1);
                         },
                     .failed = [&](const Error& /*error*/) { is_over = true; }});
  for (Poller poller; !is_over; poller.wait()) link.watch(poller);
}

}  // namespace

OrExit<> DisplayForwarder::find_display(std::span<JobSpec> components) {
  const auto asked = std::ranges::find_if(components, [](const JobSpec& spec) { return !spec.x11.empty(); });
  if (asked == components.end()) return {};
  for (auto& spec : components) {
    if (spec.x11.empty()) spec.x11 = asked->x11;
  }
  display_ = environment_value("DISPLAY").value_or("");
  if (display_.empty()) return report({"No DISPLAY variable set, cannot setup x11 forwarding.", 1});
  const auto server = connect_display(display_);
  if (server) return {};
  return report({format("Cannot reach the X11 display {}: {}", printable(display_), describe(server.error())), 1});
}

void DisplayForwarder::start(const JobAddress& job) {
  if (display_.empty()) return;
  pid_ = fork_dependent();
  if (pid_ < 0) print_error(describe(fail_errno("cannot forward X11").error()));
  if (pid_ != 0) return;
  forward(job, display_);
  ::_exit(0);
}

DisplayForwarder::~DisplayForwarder() {
  // Where SIGCHLD is ignored, the id may by now be another's.
  if (pid_ <= 0 || ::waitpid(pid_, nullptr, WNOHANG) != 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

}  // namespace sluice::cli
