// The operator's link to whichever controller leads. Through it, the commands' own client speaks as root.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <thread>

#include "kube/json.h"
#include "net/uplink.h"
#include "wire/client.h"

namespace sluice::kube {

class ControllerLink {
 public:
  struct Route {
    net::CredentialsPtr credentials;
    Texts addresses;
    std::uint16_t port = 0;
    bool has_joined = false;  // As a login host. Else it has the authority's key, and passes for a standby.
  };

  ControllerLink();
  ~ControllerLink();

  // In the place of any earlier route. Without credentials, it only hangs up.
  void connect(Route route);
  bool is_up() const { return is_up_; }
  // Its calls fail at once while there is no link.
  wire::Client client();

 private:
  void take(std::string_view frame);

  net::Loop loop_;
  std::optional<net::Uplink> uplink_;
  std::atomic<bool> is_up_ = false;
  net::Handle keeps_running_;
  std::jthread thread_;
};

}  // namespace sluice::kube
