#include "net/uplink.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "net/resolver.h"

namespace sluice::net {
namespace {

constexpr std::int64_t kFirstRedialMs = 5;
constexpr std::int64_t kLongestRedialMs = 250;
constexpr std::int64_t kUnknownNamePauseMs = 2000;
constexpr std::size_t kTriesPerLookUp = 64;
// A whole fleet may be registering ahead of this host.
constexpr std::int64_t kGreetingPatienceMs = 60'000;
constexpr std::int64_t kOverdueMs = 1000;
constexpr std::int64_t kLongestBeatMs = 30'000;
// An idle host finds a new leader this soon after the old one has fallen silent. Less costs the leader more.
constexpr std::int64_t kLongestBeatWithStandbysMs = 10'000;
constexpr int kBeatsInPatience = 3;

}  // namespace

void Uplink::set_addresses(std::vector<std::string> addresses) {
  if (addresses == names_) return;
  names_ = std::move(addresses);
  if (!link_) search(0);
}

void Uplink::set_patience(Seconds patience) {
  patience_ = patience;
  if (link_) beat_later();
}

void Uplink::hang_up(const std::string& why, std::int64_t pause_ms) {
  std::exchange(link_, nullptr)->close(CloseCause::Lost);
  next_beat_.reset();
  overdue_.reset();
  search(pause_ms);
  handlers_.on_loss(why);
}

void Uplink::send_for_answer(std::string_view frame) {
  link_->send(frame);
  if (names_.size() > 1 && !overdue_) overdue_ = loop_.after(kOverdueMs, [this] { search(0); });
}

ConnectionPtr Uplink::open_channel(Caller caller) {
  if (names_.size() > 1 && !overdue_) send_for_answer(handlers_.heartbeat());
  return link_->open_channel(caller);
}

void Uplink::end_search() {
  for (const auto& candidate : std::exchange(candidates_, {})) {
    if (candidate.link) candidate.link->close(CloseCause::Lost);
  }
}

void Uplink::search(std::int64_t pause_ms) {
  end_search();
  for (const auto& name : names_) {
    if (!link_ || name != leader_) try_later(candidates_.emplace_back(name), pause_ms);
  }
}

void Uplink::try_later(Candidate& candidate, std::int64_t pause_ms) {
  const auto delay = std::uniform_int_distribution(pause_ms / 2, pause_ms)(jitter_);
  candidate.next_step = loop_.after(delay, [this, &candidate] { try_now(candidate); });
}

void Uplink::try_now(Candidate& candidate) {
  if (!candidate.addresses.empty() && candidate.tries % kTriesPerLookUp != 0) return dial(candidate);
  candidate.next_step = resolve(loop_, candidate.name, [this, &candidate](std::vector<std::string> addresses) {
    // The last answer outlasts a name server that is down.
    if (!addresses.empty()) candidate.addresses = std::move(addresses);
    if (!candidate.addresses.empty()) return dial(candidate);
    try_later(candidate, kUnknownNamePauseMs);
    if (!link_) handlers_.on_loss(format("the name {} has no address", candidate.name));
  });
}

void Uplink::dial(Candidate& candidate) {
  const auto& address = candidate.addresses[candidate.tries++ % candidate.addresses.size()];
  candidate.link = net::dial(loop_, credentials_, address, port_, {Role::Controller, ""});
  candidate.link->receive(
      [this, &candidate](std::string_view frame) {
        adopt(candidate);
        take(frame);
      },
      [this, &candidate](CloseCause) { give_up(candidate); });
  candidate.link->send(handlers_.greeting());
  candidate.next_step = loop_.after(kGreetingPatienceMs, [this, &candidate] { give_up(candidate); });
}

void Uplink::give_up(Candidate& candidate) {
  const auto link = std::exchange(candidate.link, nullptr);
  link->close(CloseCause::Lost);
  candidate.pause_ms = std::clamp(candidate.pause_ms * 3 / 2, kFirstRedialMs, kLongestRedialMs);
  try_later(candidate, candidate.pause_ms);
  if (!link_) handlers_.on_loss("no link to the controller");
}

void Uplink::adopt(Candidate& candidate) {
  if (link_) {
    link_->close(CloseCause::Lost);
    handlers_.on_loss(
        format("the controller at {} has fallen silent, and the one at {} answers", leader_, candidate.name));
  }
  link_ = std::move(candidate.link);
  leader_ = candidate.name;
  link_->receive([this](std::string_view frame) { take(frame); },
                 [this](CloseCause) { hang_up("no link to the controller", kFirstRedialMs); });
  beat_later();
}

void Uplink::take(std::string_view frame) {
  silent_beats_ = 0;
  overdue_.reset();
  end_search();
  handlers_.on_frame(frame);
}

void Uplink::beat_later() {
  const auto longest_ms = names_.size() > 1 ? kLongestBeatWithStandbysMs : kLongestBeatMs;
  const std::int64_t share_ms = std::min(patience_, kLongestBeatMs) * 1000 / kBeatsInPatience;
  next_beat_ = loop_.after(share_ms == 0 ? longest_ms : std::min(share_ms, longest_ms), [this] {
    if (++silent_beats_ > kBeatsInPatience) return hang_up("the controller has stopped answering", 0);
    send_for_answer(handlers_.heartbeat());
    beat_later();
  });
}

}  // namespace sluice::net
