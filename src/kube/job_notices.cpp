#include "kube/job_notices.h"

#include <algorithm>

#include "log/log.h"

namespace sluice::kube {
namespace {

constexpr std::uint32_t kListenMs = 5000;
constexpr Milliseconds kIdlePause = 250;
constexpr Milliseconds kLongestPause = 30'000;
constexpr Milliseconds kUrlLifetime = 60'000;
constexpr Seconds kPostTimeout = 10;

std::string memo_of(wire::StreamPlace place) { return format("{}-{}", place.stream, place.serial); }

std::optional<wire::StreamPlace> place_in(const std::string& memo) {
  const auto [first, second] = split_once(memo, '-');
  const auto stream = parse_number<std::uint64_t>(first);
  const auto serial = parse_number<std::uint64_t>(second.value_or(""));
  return stream && serial ? std::optional(wire::StreamPlace{*stream, *serial}) : std::nullopt;
}

bool is_wanted(const Json& settings, const wire::JobChange& job) {
  const auto states = settings["states"].texts();
  const bool has_ended = job.state >= JobState::Completed && job.state <= JobState::OutOfMemory;
  return has_ended && (states.empty() || std::ranges::count(states, state_name(job.state)) != 0);
}

// `text` is what chat services show, and they read these signs as markup.
Json body_of(const std::string& cluster, const wire::Notice& notice, const wire::JobChange& job) {
  auto user = notice.owner.user;
  std::erase_if(user, [](char letter) { return std::string_view("<>&").contains(letter); });
  return shape(R"({"text": $1, "cluster": $2, "job_id": $3, "array_job_id": $4, "user": $5, "account": $6,
                   "partition": $7, "state": $8, "exit_code": $9, "signal": $10, "time": $11})",
               {format("Job {} of {} on {} has ended as {}.", job.id, user, cluster, state_name(job.state)), cluster,
                job.id, only_if(job.array_id != 0, job.array_id), notice.owner.user, notice.owner.account,
                notice.owner.partitions, state_name(job.state), job.exit_code, job.signal, notice.time});
}

}  // namespace

JobNotices::JobNotices(Api& api, Lease& lease, ControllerLink& link, std::string cluster)
    : api_(api), lease_(lease), cluster_(std::move(cluster)), thread_([this, &link] { follow(link.client()); }) {}

void JobNotices::configure(const Json& settings) {
  const std::scoped_lock lock(mutex_);
  settings_ = settings;
  if (!settings) lease_.set_memo({});
}

Json JobNotices::settings() {
  const std::scoped_lock lock(mutex_);
  return settings_;
}

void JobNotices::follow(wire::Client client) {
  for (Milliseconds pause = 0; api_.pause(std::exchange(pause, kIdlePause));) {
    if (!settings()) continue;
    const auto after = place_in(lease_.memo());
    const wire::NoticeQuery query{after, {.kinds = {wire::NoticeKind::JobState}}, after ? kListenMs : 0};
    const auto page = client.ask<wire::NoticePage>(wire::ReadNotices{std::make_shared<wire::NoticeQuery>(query)});
    if (!page) continue;
    const auto& notices = *page->notices;
    if (notices.gap == wire::StreamGap::TooOld) log::warning("the webhook is too far behind, and misses some jobs");
    for (const auto& notice : notices.all) {
      for (Milliseconds wait = kIdlePause; notice.job && settings() && is_wanted(settings(), *notice.job); wait *= 2) {
        const auto posted = post(settings(), body_of(cluster_, notice, *notice.job));
        if (posted) break;
        log::warning("cannot tell the webhook of job {}: {}", notice.job->id, posted.error().detail);
        if (posted.error().code == ErrorCode::InvalidRequest) break;
        if (!api_.pause(wait = std::min(wait, kLongestPause))) return;
      }
      lease_.set_memo(memo_of({notices.reached.stream, notice.serial}));
    }
    lease_.set_memo(memo_of(notices.reached));
    pause = 0;
  }
}

// InvalidRequest if another try would not help.
Result<> JobNotices::post(const Json& settings, const Json& body) {
  if (now_ms() >= url_expiry_) {
    const auto secret = api_.get(kSecrets, settings["urlSecret"].text());
    if (!secret) return fail(secret.error());
    url_ = trim(secret_value(*secret, "url"));
  }
  // The address is a secret, so no message may repeat it.
  if (!url_.starts_with("https://") && !url_.starts_with("http://")) return fail("its Secret has no http or https url");
  if (!lease_.is_held()) return fail("this operator no longer holds the lease");
  const auto reply = http_.send({"POST", url_, {"Content-Type: application/json"}, body.dump(), kPostTimeout});
  const bool is_taken = reply && reply->status / 100 == 2;
  if (!is_taken || now_ms() >= url_expiry_) url_expiry_ = is_taken ? now_ms() + kUrlLifetime : 0;
  if (is_taken) return {};
  if (!reply) return fail(reply.error());
  const bool may_pass = reply->status >= 500 || reply->status == 408 || reply->status == 429;
  return fail(may_pass ? ErrorCode::Other : ErrorCode::InvalidRequest,
              format("it answers with status {}", reply->status));
}

}  // namespace sluice::kube
