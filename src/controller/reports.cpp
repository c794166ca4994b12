// The questions of sreport, and of sacctmgr about events.
#include <deque>

#include "controller/requests.h"
#include "controller/usage_report.h"
#include "core/queue_cursor.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

using enum UsageQuery::Subject;
using Frames = std::deque<std::string>;

constexpr std::size_t kRowsPerPage = 8192;
constexpr std::size_t kEventsPerPage = 512;
constexpr std::size_t kJobsPerSlice = 16'384;

// The first report opens it, so that a cluster without any pays nothing.
Result<store::ReportReader*> reader_of(Host& host) {
  if (host.reports) return host.reports.get();
  auto database = store::Database::open(host.options.store_path, store::Database::Access::Read);
  if (!database) return fail(database.error());
  host.reports = std::make_unique<store::ReportReader>(std::move(*database));
  return host.reports.get();
}

template <class Item>
void add_pages(Frames& frames, std::vector<Item>& items, std::vector<Item> UsagePage::* list, std::size_t per_page) {
  for (std::size_t next = 0; next < items.size();) {
    UsagePage page{.more = true};
    for (; next < items.size() && (page.*list).size() < per_page; ++next)
      (page.*list).push_back(std::move(items[next]));
    frames.push_back(wire::encode(wire::Reply{std::move(page)}));
  }
}

Frames frames_of(Result<UsagePage> report) {
  if (!report) return {wire::encode(wire::Reply{report.error()})};
  Frames frames{wire::encode(
      wire::Reply{UsagePage{report->cluster_name, report->now, report->tres, report->cluster, {}, {}, {}, true}})};
  add_pages(frames, report->parents, &UsagePage::parents, kRowsPerPage);
  add_pages(frames, report->rows, &UsagePage::rows, kRowsPerPage);
  add_pages(frames, report->reservations, &UsagePage::reservations, kEventsPerPage);
  frames.push_back(wire::encode(wire::Reply{UsagePage{}}));
  return frames;
}

void send_frames(const SessionPtr& session, const std::shared_ptr<Frames>& frames) {
  const auto frame = std::move(frames->front());
  frames->pop_front();
  if (frames->empty()) return session->send_page(frame, {});
  session->send_page(frame, [weak = std::weak_ptr(session), frames] {
    if (const auto self = weak.lock()) send_frames(self, frames);
  });
}

void report(const SessionPtr& session, const std::shared_ptr<UsageTask>& task) {
  auto& service = session->service;
  service.engine.when_durable([&service, session, task] {
    service.engine.in_background(
        [&host = service.host, task] {
          const auto reader = reader_of(host);
          return std::make_shared<Frames>(
              frames_of(reader ? make_report(*task, **reader, *host.history) : fail(reader.error())));
        },
        [session](const std::shared_ptr<Frames>& frames) { send_frames(session, frames); });
  });
}

void gather_pending(const SessionPtr& session, const std::shared_ptr<UsageTask>& task,
                    const std::shared_ptr<core::QueueCursor>& cursor) {
  auto& engine = session->service.engine;
  std::vector<JobHandle> slice;
  const bool more = cursor->next_slice(engine.state(), kJobsPerSlice, slice);
  task->pending.insert(task->pending.end(), slice.begin(), slice.end());
  if (!more) return report(session, task);
  engine.soon([session, task, cursor] { gather_pending(session, task, cursor); });
}

void send_events(const SessionPtr& session, const ListEvents& query, std::uint64_t after) {
  auto& service = session->service;
  service.engine.in_background(
      [&host = service.host, query, after] {
        const auto reader = reader_of(host);
        return reader ? (*reader)->events(query, after, kEventsPerPage) : fail(reader.error());
      },
      [session, query](Result<std::vector<Event>> events) {
        if (!events) return session->reply(events.error());
        const bool more = events->size() == kEventsPerPage;
        const auto last = more ? events->back().id : 0;
        const auto& cluster = session->service.engine.state().config->node.cluster_name;
        const auto frame = wire::encode(wire::Reply{EventPage{std::move(*events), cluster, more}});
        if (!more) return session->send_page(frame, {});
        session->send_page(frame, [weak = std::weak_ptr(session), query, last] {
          if (const auto self = weak.lock()) send_events(self, query, last);
        });
      });
}

}  // namespace

void answer(const SessionPtr& session, UsageQuery request) {
  auto& engine = session->service.engine;
  auto& state = engine.state();
  core::Sight sight(state, session->actor(), core::Sight::Of::Records);
  const auto subject = request.subject;
  const auto& hidden = sight.hidden();
  if ((subject == Cluster && hidden.usage) || (subject == Reservations && (hidden.usage || hidden.reservations))) {
    return session->reply(Error{ErrorCode::AccessDenied});
  }
  const auto task = std::make_shared<UsageTask>(
      UsageTask{std::move(request), std::move(sight), state.config, state.now, state.directory.associations()});
  const auto& query = task->query;
  if (subject == Cluster) {
    const JobFilter pending{.states = {JobState::Pending}};
    return gather_pending(session, task, std::make_shared<core::QueueCursor>(state, pending, 0));
  }
  if (query.filter.jobs.empty() && query.filter.nodes.empty()) return report(session, task);
  HistoryScan::start(engine, session->actor(),
                     {.filter = {.jobs = query.filter.jobs, .nodes = query.filter.nodes},
                      .since = query.since,
                      .until = query.until,
                      .all_attempts = true,
                      .all_users = true},
                     [session, task](const auto& scan) {
                       task->scan = scan;
                       report(session, task);
                     });
}

void answer(const SessionPtr& session, const ListEvents& request) {
  auto& engine = session->service.engine;
  const core::Sight sight(engine.state(), session->actor(), core::Sight::Of::Records);
  const auto& hidden = sight.hidden();
  // An event tells a node's state, too.
  if (request.reservations ? hidden.reservations : hidden.events || hidden.nodes) {
    return session->reply(Error{ErrorCode::AccessDenied});
  }
  engine.when_durable([session, request] { send_events(session, request, 0); });
}

}  // namespace sluice::controller
