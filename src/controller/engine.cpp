#include "controller/engine.h"

#include <algorithm>
#include <ctime>

#include "controller/meters.h"
#include "core/activity.h"
#include "core/advance.h"
#include "core/configure.h"
#include "core/nodes.h"
#include "log/log.h"

namespace sluice::controller {
namespace {

// Replies and orders that may wait for one commit. More means memory without bound while a disk stalls.
constexpr std::size_t kMaxWaiting = 16'384;
// A sync that only acknowledges a node's report would stand in the way of the next submission's.
constexpr std::int64_t kUnwantedCommitDelayMs = 10;
// The wall clock may be set while a timer runs, so look at it this often.
constexpr std::int64_t kLongestAlarmMs = 60'000;
// An alarm later than this means that the process was stopped, the machine slept or the clock was set.
constexpr Seconds kAlarmSlack = 2;

std::int64_t wall_clock_ms() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

Result<Blobs> write_and_fetch(Host& host, const Batch& batch, Blobs blobs) {
  auto& store = *host.store;
  if (!batch.empty() || host.location.is_shared()) SLUICE_TRY(store.commit(batch));
  for (auto& [digest, bytes] : blobs) {
    auto found = store.blob(digest);
    if (found) {
      bytes = std::move(*found);
    } else {
      log::error("store: {}", describe(found.error()));
    }
  }
  return blobs;
}

}  // namespace

Engine::Engine(Host& host, std::optional<Error> fault, Hooks hooks)
    : host_(host),
      fault_(std::move(fault)),
      hooks_(std::move(hooks)),
      meters_(std::make_shared<Meters>(wall_clock_ms() / 1000)) {
  state_.trust_configured_hardware = host.options.trust_configured_hardware;
  if (fault_) no_starts_ = state_.starting;
}

Result<> Engine::restore(StoredState stored) {
  return core::restore(state(), host_.site.config, host_.site.digest, std::move(stored));
}

core::State& Engine::state() {
  // Without a store, time stands still: no job may be seen to end.
  if (!fault_ || state_.now == 0) read_clock();
  request_turn();
  return state_;
}

void Engine::catch_up() {
  if (!fault_) read_clock();
  meters_->keep_time(state_);
  if (!is_behind() && meters_->run_cycle(state_)) request_turn();
  auto& effects = state_.effects;
  meters_->count_orders(effects.orders.size());
  if (!effects.orders.empty() || !effects.transitions.empty() || !effects.programs.empty() ||
      !effects.cloud_calls.empty() || !effects.buffer_orders.empty() || !effects.log.empty()) {
    hooks_.on_effects(std::exchange(effects, {}));
  }
}

Instant Engine::last_change() const { return std::max(last_change_, state_.now - state_.now % 60); }

void Engine::when_durable(net::Callback callback) {
  commit_wanted_ = true;
  sometime_durable(std::move(callback));
}

void Engine::sometime_durable(net::Callback callback) {
  waiting_.push_back(std::move(callback));
  request_turn();
}

void Engine::fetch_blob(const std::string& digest) {
  if (!digest.empty()) wanted_blobs_[digest];
}

const std::string* Engine::blob(const std::string& digest) const {
  const auto found = blobs_.find(digest);
  return found == blobs_.end() ? nullptr : found->second.get();
}

bool Engine::is_behind() const { return committing_ && waiting_.size() >= kMaxWaiting; }

void Engine::read_clock() {
  state_.now = wall_clock_ms() / 1000;
  if (state_.now <= alarm_rings_at_ + kAlarmSlack) return;
  alarm_rings_at_ = kForever;
  core::excuse_silence(state_);
}

void Engine::request_turn() {
  if (!std::exchange(turn_requested_, true)) soon([this] { take_turn(); });
}

void Engine::take_turn() {
  turn_requested_ = false;
  catch_up();
  if (!committing_ && commit_wanted_) {
    commit();
  } else if (!commit_timer_) {
    commit_timer_ = host_.loop.after(kUnwantedCommitDelayMs, [this] {
      commit_wanted_ = true;
      request_turn();
    });
  }
  state_.jobs.pack_idle();
  if (!fault_) set_alarm();
}

void Engine::commit() {
  commit_wanted_ = false;
  commit_timer_.reset();
  auto batch = core::take_batch(state_);
  if (fault_) batch = {};
  const bool reconfigured = std::exchange(seen_config_, state_.config.get()) != state_.config.get();
  if (reconfigured || !batch.empty()) last_change_ = state_.now;
  in_commit_ = std::exchange(waiting_, {});
  if (const auto newest = state_.activity->journal.newest(); !fault_ && newest != notices_in_commit_) {
    notices_in_commit_ = newest;
    in_commit_.emplace_back([this, newest] { hooks_.on_notices(newest); });
  }
  meters_->begin_commit(batch);
  // Another controller may lead by now, so even an answer that changes nothing waits for the store's word.
  const bool needs_lease = host_.location.is_shared() && !in_commit_.empty();
  if (batch.empty() && wanted_blobs_.empty() && !needs_lease) {
    meters_->end_commit();
    for (const auto& callback : std::exchange(in_commit_, {})) callback();
    return;
  }
  write(std::move(batch), std::exchange(wanted_blobs_, {}));
}

void Engine::write(Batch batch, Blobs blobs) {
  committing_ = true;
  commit_began_ = std::chrono::steady_clock::now();
  host_.writer.add([&host = host_, batch = std::move(batch), blobs = std::move(blobs),
                    then = while_alive([this](Result<Blobs> result) { committed(std::move(result)); })]() mutable {
    host.loop.post(
        [result = write_and_fetch(host, batch, std::move(blobs)), then]() mutable { then(std::move(result)); });
  });
}

void Engine::committed(Result<Blobs> blobs) {
  if (!blobs) {
    ++host_.failed_commits;
    // It destroys the engine, with the hook.
    const auto on_failure = hooks_.on_store_failure;
    return on_failure(blobs.error());
  }
  // This process may have been stopped since, for longer than its lease.
  const std::chrono::milliseconds lease_time = std::chrono::seconds(host_.site.config.controller_timeout);
  if (host_.location.is_shared() && std::chrono::steady_clock::now() - commit_began_ > lease_time / 2) {
    return write({}, std::move(*blobs));
  }
  meters_->end_commit();
  blobs_ = std::move(*blobs);
  for (const auto& callback : std::exchange(in_commit_, {})) callback();
  blobs_.clear();
  committing_ = false;
  request_turn();
}

void Engine::set_alarm() {
  const auto time = core::next_wake_time(state_);
  if (time >= alarm_time_ || is_behind()) return;
  alarm_time_ = time;
  alarm_rings_at_ = std::clamp(time, state_.now, state_.now + kLongestAlarmMs / 1000);
  const auto delay = alarm_rings_at_ * 1000 - wall_clock_ms();
  alarm_ = host_.loop.after(std::max<std::int64_t>(delay, 0) + 1, [this] {
    read_clock();
    alarm_time_ = alarm_rings_at_ = kForever;
    request_turn();
  });
}

}  // namespace sluice::controller
