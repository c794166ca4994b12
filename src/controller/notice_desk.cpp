#include "controller/notice_desk.h"

#include <algorithm>
#include <chrono>

#include "controller/session.h"
#include "core/activity.h"

namespace sluice::controller {
namespace {

// Events wait this long for company. With less, a busy cluster would make each reader a page for each commit.
constexpr std::int64_t kGatherMs = 20;
constexpr std::uint32_t kLongestWaitMs = 60'000;

// The epoch would not do: a restored backup, or a store that cannot be written, may repeat one.
std::uint64_t new_stream() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

}  // namespace

void NoticeDesk::read(Session& session, std::shared_ptr<const wire::NoticeQuery> query) {
  if (!service_.serves(session)) return;  // It closed during a look-up.
  const auto& filter = query->filter;
  if (std::max({filter.jobs.size(), filter.users.size(), filter.kinds.size()}) > wire::kMaxJobsOrUsersFollowed) {
    return session.reply(Error{ErrorCode::InvalidRequest,
                               format("a stream follows at most {} jobs or users", wire::kMaxJobsOrUsersFollowed)});
  }
  auto& state = service_.engine.state();
  const auto& journal = state.activity->journal;
  if (!journal.is_open()) core::open_journal(state, new_stream());
  forget(session);
  const auto wait_ms = std::min(query->wait_ms, kLongestWaitMs);
  core::NoticeListing listing(core::Sight(state, session.actor()), session.actor().identity.uid, std::move(query));
  auto& reader = readers_.emplace(&session, Reader{std::move(listing), state.config}).first->second;
  if (wait_ms == 0 || reader.listing.is_due(journal, durable_)) return look(session, true);
  reader.deadline = service_.host.loop.after(wait_ms, [this, &session] { look(session, true); });
  if (reader.listing.is_behind(durable_)) return wake_soon(session);
  asleep_.insert(&session);
}

void NoticeDesk::on_durable(std::uint64_t serial) {
  durable_ = serial;
  for (Session* session : std::exchange(asleep_, {})) wake_soon(*session);
}

void NoticeDesk::forget(Session& session) {
  readers_.erase(&session);
  asleep_.erase(&session);
}

void NoticeDesk::wake_soon(Session& session) {
  readers_.at(&session).wake = service_.host.loop.after(kGatherMs, [this, &session] { look(session, false); });
}

void NoticeDesk::look(Session& session, bool must_answer) {
  const auto charge = session.charge();
  const auto& state = service_.engine.state();
  auto& reader = readers_.at(&session);
  // PrivateData may have changed. The reader asks again, and is judged anew.
  auto page = reader.config.lock() == state.config ? reader.listing.next_page(state.activity->journal, durable_)
                                                   : reader.listing.empty_page();
  if (!must_answer && page.all.empty() && page.caught_up && page.gap == wire::StreamGap::None) {
    asleep_.insert(&session);
    return;
  }
  forget(session);
  session.reply(wire::NoticePage{std::make_shared<const wire::Notices>(std::move(page))});
}

}  // namespace sluice::controller
