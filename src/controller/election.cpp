#include "controller/election.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "log/log.h"

namespace sluice::controller {
namespace {

// A standby notices the leader's death within this.
constexpr std::chrono::milliseconds kRound{250};
// Longer than a standby leaves a free lease to the controller with the first claim.
constexpr int kRoundsAfterFailure = 10;

}  // namespace

// With a location of its own, since the end of a term hangs up the store's.
Election::Election(net::Loop& loop, const store::Location& location, store::Candidate candidate, Hooks hooks)
    : loop_(loop),
      location_(location.file(), location.url()),
      candidate_(std::move(candidate)),
      hooks_(std::move(hooks)),
      thread_([this] { run(); }) {}

Election::~Election() {
  wish([](Wishes& wishes) { wishes.stop = true; });
  location_.hang_up();
  thread_.join();
}

void Election::resign(std::uint64_t turn, bool has_failed) {
  wish([&](Wishes& wishes) {
    wishes.resigned_turn = turn;
    wishes.has_failed = has_failed;
  });
}

void Election::name_successor(std::string name) {
  wish([&](Wishes& wishes) { wishes.successor = std::move(name); });
}

void Election::wish(const std::function<void(Wishes&)>& change) {
  {
    const std::lock_guard lock(mutex_);
    change(wishes_ ? *wishes_ : wishes_.emplace());
  }
  wished_.notify_one();
}

void Election::run() {
  for (Wishes wishes; !wishes.stop;) {
    publish(take_round(wishes));
    std::unique_lock lock(mutex_);
    wished_.wait_for(lock, kRound, [this] { return wishes_.has_value(); });
    wishes = std::exchange(wishes_, std::nullopt).value_or(Wishes{});
  }
}

Result<store::Standing> Election::take_round(const Wishes& wishes) {
  if (!lease_) {
    auto opened = store::Lease::open(location_, candidate_);
    if (!opened && !opened.error().may_pass && !has_entered_) {
      loop_.post([refuse = hooks_.on_refusal, error = opened.error().error] { refuse(error); });
      complaint_ = describe(opened.error().error);
    }
    if (!opened) return fail(opened.error().error);
    lease_ = std::move(*opened);
    // As in Slurm, the primary takes control back when it starts.
    const bool is_start = !std::exchange(has_entered_, true);
    if (is_start && candidate_.name == candidate_.order.front()) SLUICE_TRY(lease_->name_successor(candidate_.name));
  }
  if (!wishes.successor.empty()) SLUICE_TRY(lease_->name_successor(wishes.successor));
  if (wishes.resigned_turn == news_.turn) SLUICE_TRY(lease_->release());
  rounds_to_abstain_ = wishes.has_failed ? kRoundsAfterFailure : std::max(rounds_to_abstain_ - 1, 0);
  if (wishes.resigned_turn == news_.turn) news_.standing.term.reset();
  return lease_->poll(rounds_to_abstain_ == 0);
}

void Election::publish(Result<store::Standing> standing) {
  const auto complaint = standing ? "" : describe(standing.error());
  if (std::exchange(complaint_, complaint) != complaint && !standing) log::error("store: {}; trying again", complaint);
  if (!standing) {
    lease_.reset();
    standing = store::Standing{};
  }
  if (*standing == news_.standing) return;
  if (standing->term && standing->term != news_.standing.term) ++news_.turn;
  news_.standing = std::move(*standing);
  loop_.post([tell = hooks_.on_news, news = news_] { tell(news); });
}

}  // namespace sluice::controller
