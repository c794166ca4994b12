#include "node/fanout.h"

#include <algorithm>
#include <csignal>

#include "base/time.h"
#include "log/log.h"
#include "node/job.h"

namespace sluice::node {
namespace {

// Lower makes more hops for each message; higher, more links and more work for one node.
constexpr std::size_t kMaxBranches = 64;
constexpr std::int64_t kFirstRetryMs = 10;
constexpr std::int64_t kLongestRetryMs = 500;

}  // namespace

void Fanout::open(Job& job, OpenPlaces request) {
  std::vector<Target> others;
  std::vector<wire::PlaceKey> own;
  for (Target& target : std::exchange(request.targets, {})) {
    // Another component's place on this node is reached by a link too, since its Launch may not have come yet.
    if (target.contact.name == services_.options.name && request.attempt == job.attempt()) {
      own.push_back({request.attempt, request.run, target.place});
    } else {
      others.push_back(std::move(target));
    }
  }
  const auto shared = std::make_shared<const OpenPlaces>(std::move(request));
  const std::size_t count = std::min(others.size(), kMaxBranches);
  for (std::size_t index = 0; index < count; ++index) {
    const auto boundary = [&](std::size_t at) {
      return std::move_iterator(others.begin() + others.size() * at / count);
    };
    connect(branches_.emplace_back(Branch{shared, {boundary(index), boundary(index + 1)}}), shared->resume);
  }
  for (const auto& key : own) {
    job.start_place(key, shared->step, shared->launch);
    services_.places.listen(key, on_news_, shared->resume);
    own_.push_back(key);
  }
}

void Fanout::connect(Branch& branch, bool resume) {
  OpenPlaces request = *branch.request;
  request.targets = branch.targets;
  request.resume = resume;
  branch.channel = services_.peers.open_channel(branch.targets.front().contact, {});
  branch.channel->receive([this, &branch](std::string_view frame) { take(branch, frame); },
                          [this, &branch](net::CloseCause) { retry_later(branch); });
  branch.channel->send(wire::encode(PeerRequest(std::move(request))));
}

void Fanout::take(Branch& branch, std::string_view frame) {
  branch.retry_ms = branch.down_for_ms = 0;
  auto message = wire::decode<FromBranch>(frame);
  if (!message) return;
  const auto target = std::ranges::lower_bound(branch.targets, message->place, {}, &Target::place);
  if (target == branch.targets.end() || target->place != message->place) return;
  if (std::holds_alternative<wire::PlaceOutcome>(message->news)) branch.targets.erase(target);
  (*std::shared_ptr(on_news_))(message->place, std::move(message->news));
}

void Fanout::retry_later(Branch& branch) {
  branch.channel.reset();
  if (branch.targets.empty()) return;
  if (branch.down_for_ms == 0) log::warning("no route to node {} for a step", branch.targets.front().contact.name);
  branch.retry_ms = retrying_ ? std::clamp(branch.retry_ms * 2, kFirstRetryMs, kLongestRetryMs) : 0;
  branch.down_for_ms += branch.retry_ms;
  branch.retry = services_.loop.after(branch.retry_ms, [this, &branch] { retry(branch); });
}

void Fanout::retry(Branch& branch) {
  const Seconds patience = services_.settings.node_timeout;
  if (retrying_ && (patience == 0 || branch.down_for_ms / 1000 < patience)) return connect(branch, true);
  const Target lost = std::move(branch.targets.front());
  branch.targets.erase(branch.targets.begin());
  branch.down_for_ms = 0;
  if (!branch.targets.empty()) connect(branch, true);
  const wire::PlaceOutcome outcome{.exit = {.signal = SIGKILL},
                                   .failure = format("node {} cannot be reached", lost.contact.name),
                                   .end_time = wall_clock()};
  (*std::shared_ptr(on_news_))(lost.place, outcome);
}

void Fanout::send(const OrderForPlaces& order) {
  const auto is_for = [&](std::uint32_t place) { return order.places.empty() || order.places.contains(place); };
  std::string frame;
  for (Branch& branch : branches_) {
    if (!branch.channel || std::ranges::none_of(branch.targets, is_for, &Target::place)) continue;
    if (frame.empty()) frame = wire::encode(ToBranch(order));
    branch.channel->send(frame);
    if (branch.channel->backlog() > kMaxBacklogBytes) retry_later(branch);
  }
  for (const auto& key : own_) {
    if (is_for(key.place)) services_.places.order(key, order.order);
  }
}

void Fanout::release() {
  for (const Branch& branch : branches_) {
    if (branch.channel) branch.channel->send(wire::encode(ToBranch(ReleasePlaces{})));
  }
  for (const auto& key : own_) services_.places.release(key);
}

void Fanout::stop_retrying() { retrying_ = false; }

}  // namespace sluice::node
