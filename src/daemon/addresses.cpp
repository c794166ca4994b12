#include "daemon/addresses.h"

#include <unistd.h>

#include <algorithm>
#include <random>

#include "base/address.h"
#include "base/endpoint.h"
#include "base/text.h"
#include "daemon/this_host.h"
#include "net/tcp.h"
#include "wire/socket_places.h"

namespace sluice::daemon {
namespace {

// Below the range from which the kernel gives ports to outgoing connections.
constexpr std::uint16_t kLowestPort = 10'000;
constexpr std::uint16_t kHighestPort = 32'000;
constexpr std::uint16_t kUsualRestPort = 6820;
constexpr int kPortTries = 200;

Result<std::uint16_t> choose_port(const std::string& address, std::uint16_t last_used) {
  std::random_device seed;
  std::uniform_int_distribution<std::uint16_t> any_port(kLowestPort, kHighestPort);
  auto port = last_used != 0 ? last_used : any_port(seed);
  for (int tries = 1;; ++tries, port = any_port(seed)) {
    const auto trial = net::listen_tcp(address, port);
    if (trial) return port;
    if (tries == kPortTries) return fail(trial.error());
  }
}

const ControllerHost* find_own(const std::vector<ControllerHost>& hosts, const std::string& name) {
  auto found = std::ranges::find(hosts, name, &ControllerHost::name);
  if (found == hosts.end()) found = std::ranges::find_if(hosts, names_this_host, &ControllerHost::name);
  if (found == hosts.end()) found = std::ranges::find_if(hosts, net::is_own_address, &ControllerHost::address);
  return found == hosts.end() ? nullptr : &*found;
}

}  // namespace

Result<> choose_addresses(Setup& setup, const DaemonSettings& asked, const std::string& name, const Setup& last) {
  const auto& hosts = asked.controllers;
  const ControllerHost* own = find_own(hosts, name.empty() ? last.controller_name : name);
  if (!name.empty() && (own == nullptr || own->name != name))
    return fail(format("no SlurmctldHost is called {}", printable(name)));
  if (own == nullptr && hosts.size() > 1 && !setup.local_nodes) {
    return fail(format("this host ({}) is no SlurmctldHost; --name says which one it is", host_name()));
  }
  const auto address = own != nullptr ? own->address : kLoopback;
  const bool is_numeric = is_numeric_address(address);
  const bool is_open = !is_loopback(address) && ::geteuid() == 0 && !setup.local_nodes;
  if (is_open && asked.listen_on_own_address && !is_numeric) {
    return fail(format("NoCtldInAddrAny needs a numeric address, as in SlurmctldHost={}(10.0.0.1)", own->name));
  }
  const bool is_exact = is_open ? asked.listen_on_own_address : is_numeric && is_loopback(address);
  setup.controller_name = own != nullptr ? own->name : "";
  setup.controller_address = is_exact ? address : kLoopback;
  setup.listen_address = is_open && !is_exact ? net::kAnyAddress : setup.controller_address;
  std::vector<std::string> others;
  for (const auto& host : hosts) {
    if (&host != own && (is_open || is_loopback(host.address))) others.push_back(host.address);
  }
  setup.other_controllers = join(others);
  const auto port = asked.controller_port != 0   ? asked.controller_port
                    : is_open || !others.empty() ? kUsualPort
                                                 : choose_port(setup.listen_address, last.port);
  if (!port) return fail(port.error());
  setup.port = *port;
  const bool is_system_cluster = folder_of(setup.socket_path) == wire::kSystemSocketFolder;
  auto rest_port = choose_port(kLoopback, last.rest_port == 0 && is_system_cluster ? kUsualRestPort : last.rest_port);
  while (rest_port == *port) rest_port = choose_port(kLoopback, 0);
  if (!rest_port) return fail(rest_port.error());
  setup.rest_port = *rest_port;
  return {};
}

}  // namespace sluice::daemon
