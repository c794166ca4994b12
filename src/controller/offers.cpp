#include "controller/offers.h"

#include "controller/submit_filters.h"
#include "controller/submitting.h"
#include "controller/visits.h"
#include "core/accounts.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

Result<std::shared_ptr<Screened>> job_of(wire::OriginWord& offer) {
  auto spec = wire::decode<JobSpec>(offer.spec);
  SLUICE_TRY(spec);
  auto environment = wire::decode<decltype(Submit::environment)>(offer.environment);
  SLUICE_TRY(environment);
  return std::make_shared<Screened>(Submit{{std::move(*spec)}, std::move(offer.script), std::move(*environment)});
}

// The digests are made anew, since they name blobs here too.
Result<core::Sponsorship> put_back(const Host& host, const core::Actor& user, Screened& job, wire::OriginWord& offer) {
  const auto prepared = prepare_submission(host, user.identity.uid, std::move(job.request));
  SLUICE_TRY(prepared);
  const auto bytes_of = [](const Blob& blob) { return blob.digest.empty() ? std::string() : *blob.bytes; };
  offer.spec = wire::encode(prepared->components.front());
  offer.script_digest = prepared->script.digest;
  offer.script = bytes_of(prepared->script);
  offer.environment_digest = prepared->environment.digest;
  offer.environment = bytes_of(prepared->environment);
  return core::Sponsorship{user, job.vetted, std::move(job.site_factors)};
}

}  // namespace

void consider_offer(Service& service, const std::string& origin, wire::RootRights rights,
                    const std::shared_ptr<wire::OriginWord>& offer,
                    const std::function<void(const Result<core::Sponsorship>&)>& then) {
  const Owner& owner = offer->owner;
  check_foreigner(service, origin, {owner.uid, owner.gid}, owner.user, [=, &service](Result<core::Actor> user) {
    if (user && user->admin && !counts_as_own_root(service.host, rights)) user = refuse_root(origin);
    const auto job = user ? job_of(*offer) : fail(user.error());
    if (!job) return then(fail(job.error()));
    core::grant_rights(service.engine.state(), *user);
    const auto finish = [=, &host = service.host](const Result<>& passed) {
      then(passed ? put_back(host, *user, **job, *offer) : fail(with_messages(passed.error(), (*job)->messages)));
    };
    if (!screens_submissions(*service.engine.state().config)) return finish({});
    submit_filters(service).screen(*user, *user, *job, finish);
  });
}

}  // namespace sluice::controller
