#include "controller/registrar.h"

#include <unistd.h>

#include "core/roster.h"
#include "log/log.h"
#include "net/socket.h"
#include "wire/codec.h"
#include "wire/node_link.h"

namespace sluice::controller {
namespace {

constexpr std::size_t kMaxApplicants = 256;

}  // namespace

void Registrar::accept(net::LinkPtr applicant) {
  // The oldest gives way, so that idle ones cannot keep a real host out.
  if (applicants_.size() == kMaxApplicants) {
    applicants_.front()->close(net::CloseCause::Lost);
    applicants_.pop_front();
  }
  const auto place = applicants_.insert(applicants_.end(), std::move(applicant));
  (*place)->receive(
      [this, place](std::string_view frame) {
        const auto link = std::move(*place);
        applicants_.erase(place);
        link->receive([](std::string_view) {}, [](net::CloseCause) {});
        const auto request = wire::decode<wire::Enrol>(frame);
        if (request && !request->cluster_greeting.empty()) return on_cluster(link, request->cluster_greeting);
        request ? consider(link, *request) : answer(link, fail(request.error()));
      },
      [this, place](net::CloseCause) { applicants_.erase(place); });
}

void Registrar::consider(const net::LinkPtr& link, const wire::Enrol& request) {
  const auto& state = engine_.state();
  const auto on_vouched = [this, link, request](const Result<Vouched>& vouched) {
    if (!vouched && vouched.error().code == ErrorCode::Unreachable) return link->close(net::CloseCause::Lost);
    answer(link, vouched ? enrol(request, &*vouched) : fail(vouched.error()));
  };
  const bool may_be_vm = state.cloud && !core::is_token(state, store::digest_of(request.secret));
  if (!may_be_vm || !vouch(request, on_vouched)) answer(link, enrol(request, nullptr));
}

void Registrar::answer(const net::LinkPtr& link, Result<wire::Enrolled> enrolled) {
  if (!enrolled)
    net::warn_sparingly(format("the host at {} cannot join: {}", link->peer_address(), describe(enrolled.error())));
  const auto reply = enrolled ? wire::EnrolAnswer(std::move(*enrolled)) : wire::EnrolAnswer(enrolled.error());
  engine_.when_durable([link, frame = wire::encode(reply)] { link->send(frame); });
}

Result<wire::Enrolled> Registrar::enrol(const wire::Enrol& request, const Vouched* vouched) {
  SLUICE_TRY(authority());
  auto& state = engine_.state();
  const auto revoked_before = state.roster->revoked.size();
  const core::Application application{store::digest_of(request.secret),
                                      vouched != nullptr ? vouched->name : request.name, request.public_key,
                                      net::random_serial()};
  const auto joined = vouched != nullptr ? core::enrol_vm(state, application, vouched->vm, vouched->role)
                                         : core::enrol(state, application);
  auto certificates = joined ? certify(*joined) : fail(joined.error());
  if (state.roster->revoked.size() != revoked_before) on_revoked_();
  if (!certificates) return fail(certificates.error());
  const auto& daemons = state.config->daemons;
  return wire::Enrolled{joined->name,
                        joined->terms.role,
                        std::move(*certificates),
                        state.config->node.cluster_name,
                        host_.options.name,
                        {.spool_folder = daemons.spool_folder, .node_log = daemons.node_log}};
}

void Registrar::renew_if_due(const net::LinkPtr& link, Instant expires) {
  if (!link->proof().has_joined()) return;
  const auto* joined = core::renew_if_due(engine_.state(), link->peer().name, link->proof().serial, expires);
  if (joined == nullptr) return;
  auto certificates = certify(*joined);
  if (!certificates)
    return log::error("cannot renew the certificate of {}: {}", joined->name, describe(certificates.error()));
  engine_.sometime_durable(
      [link, frame = wire::encode(wire::ToNode(wire::Renewal{std::move(*certificates)}))] { link->send(frame); });
}

Result<std::string> Registrar::certify(const JoinedHost& joined) {
  const auto signer = authority();
  if (!signer) return fail(signer.error());
  const auto role = joined.terms.role == HostRole::Login ? net::Role::Login : net::Role::Node;
  return (*signer)->certify({role, joined.name}, joined.public_key, {joined.serial, joined.expires});
}

Result<const net::Authority*> Registrar::authority() {
  if (authority_) return &*authority_;
  // Opening it would make a new one, which no daemon trusts.
  const auto& path = host_.options.authority_path;
  auto opened = ::access(path.c_str(), R_OK) == 0 ? net::Authority::open(path) : fail_errno(path);
  if (!opened) return fail(opened.error());
  return &authority_.emplace(std::move(*opened));
}

}  // namespace sluice::controller
