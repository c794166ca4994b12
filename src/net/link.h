// Mutually authenticated TLS 1.3 between daemons.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "net/connection.h"

namespace sluice::net {

// An applicant has no certificate yet.
enum class Role : std::uint8_t { Controller, Node, Login, Applicant };

// What a certificate says of its holder.
struct PeerIdentity {
  Role role = Role::Node;
  std::string name;
  bool operator==(const PeerIdentity&) const = default;
};

// Which certificate it was. Only those of joined hosts expire; the others are made beside the authority's key.
struct Proof {
  std::uint64_t serial = 0;
  Instant expires = kForever;

  bool has_joined() const { return expires != kForever; }
};

// Dropping a link closes it. The link's own frames are for the two daemons. Channels are further connections inside it,
// each with its own window, so that a stalled or busy one delays neither the others nor the link's own frames. They
// end, as Lost, with the link.
class Link : public Connection {
 public:
  virtual const PeerIdentity& peer() const = 0;
  virtual const Proof& proof() const = 0;
  virtual std::string peer_address() const = 0;
  virtual std::string own_address() const = 0;
  // Why this end dropped it, if it did. AccessDenied: the other end is not who it should be.
  virtual const std::optional<Error>& failure() const = 0;
  // An applicant that has proved itself in another way may now stay, and say any amount.
  virtual void admit() = 0;
  // Usable at once. It arrives after every frame that the link itself has sent so far.
  virtual ConnectionPtr open_channel(Caller caller) = 0;
  virtual void accept_channels(OnConnection on_channel) = 0;
};

using LinkPtr = std::shared_ptr<Link>;

// A daemon's key and certificate, and the cluster's authority.
class Credentials;
using CredentialsPtr = std::shared_ptr<Credentials>;
// From a file that net/authority.h issued.
Result<CredentialsPtr> load_credentials(const std::string& path);
// For the links to come.
Result<> reload_credentials(Credentials& credentials, const std::string& path);
// Those of an applicant: it shows nothing, and accepts only what the authority with this public key has signed.
Result<CredentialsPtr> pinned_credentials(std::string_view authority_key);
Instant expiry_of(const Credentials& credentials);
// No new link is made with the holders of these certificates.
void set_revoked(Credentials& credentials, std::vector<std::uint64_t> serials);
// Listeners then also take links without a certificate, which may say little and stay briefly.
void admit_applicants(Credentials& credentials);

struct LinkListener {
  Handle handle;
  std::uint16_t port = 0;
};
// `address` is numeric. Port 0 picks a free one. `on_link` gets each peer that has proved itself.
Result<LinkListener> serve_links(Loop& loop, const CredentialsPtr& credentials, const std::string& address,
                                 std::uint16_t port, std::function<void(LinkPtr)> on_link);
// Usable at once: frames wait for the handshake. If that fails, or the peer is not `expected`, the link closes as Lost.
// An empty expected name admits any holder of the role.
LinkPtr dial(Loop& loop, const CredentialsPtr& credentials, const std::string& address, std::uint16_t port,
             const PeerIdentity& expected);

}  // namespace sluice::net
