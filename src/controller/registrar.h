// Gives hosts their certificates: for a token at first, and again before each one expires.
#pragma once

#include <list>
#include <optional>

#include "controller/engine.h"
#include "net/authority.h"
#include "wire/enrolment.h"

namespace sluice::controller {

class Registrar {
 public:
  // Takes an applicant that is another cluster, with its wire::ClusterGreeting.
  std::function<void(net::LinkPtr, std::string_view greeting)> on_cluster;

  // `on_revoked` is called when a new host has taken the place of another.
  Registrar(Host& host, Engine& engine, net::Callback on_revoked)
      : host_(host), engine_(engine), on_revoked_(std::move(on_revoked)) {}

  void accept(net::LinkPtr applicant);
  // `expires` is when the certificate that the host has now does.
  void renew_if_due(const net::LinkPtr& link, Instant expires);
  // Read when it is first needed.
  Result<const net::Authority*> authority();

 private:
  Result<wire::Enrolled> enrol(std::string_view frame);
  Result<std::string> certify(const JoinedHost& joined);

  Host& host_;
  Engine& engine_;
  net::Callback on_revoked_;
  std::optional<net::Authority> authority_;
  std::list<net::LinkPtr> applicants_;
};

}  // namespace sluice::controller
