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

  struct Vouched {
    std::string name;
    std::string vm;
    HostRole role = HostRole::Compute;
  };
  using OnVouched = std::function<void(Result<Vouched>)>;
  // Takes an applicant without a token, unless it returns false. After Unreachable the applicant tries again.
  std::function<bool(const wire::Enrol&, OnVouched)> vouch;

  // `on_revoked` is called when a new host has taken the place of another.
  Registrar(Host& host, Engine& engine, net::Callback on_revoked)
      : host_(host), engine_(engine), on_revoked_(std::move(on_revoked)) {}

  void accept(net::LinkPtr applicant);
  // `expires` is when the certificate that the host has now does.
  void renew_if_due(const net::LinkPtr& link, Instant expires);
  // Read when it is first needed.
  Result<const net::Authority*> authority();

 private:
  void consider(const net::LinkPtr& link, const wire::Enrol& request);
  void answer(const net::LinkPtr& link, Result<wire::Enrolled> enrolled);
  Result<wire::Enrolled> enrol(const wire::Enrol& request, const Vouched* vouched);
  Result<std::string> certify(const JoinedHost& joined);

  Host& host_;
  Engine& engine_;
  net::Callback on_revoked_;
  std::optional<net::Authority> authority_;
  std::list<net::LinkPtr> applicants_;
};

}  // namespace sluice::controller
