// The questions of sreport, and of sacctmgr about events.
#include <optional>

#include "controller/pages.h"
#include "controller/requests.h"
#include "controller/usage_report.h"
#include "core/queue_cursor.h"
#include "store/history_reader.h"

namespace sluice::controller {

// Reports have a thread and connections of their own, so that a long one holds up neither sacct nor a dependency.
struct ReportDesk {
  Result<UsagePage> make(const store::Location& location, UsageTask& task) {
    if (!reports) {
      auto database = store::Database::open(location, store::Database::Access::Read);
      auto opened = database ? store::open_history_reader(location) : fail(database.error());
      if (!opened) return fail(opened.error());
      history = std::move(*opened);
      reports.emplace(std::move(*database));
    }
    return make_report(task, *reports, *history);
  }

  std::optional<store::ReportReader> reports;
  std::unique_ptr<store::HistoryReader> history;
  Worker worker;
};

namespace {

using enum UsageQuery::Subject;

constexpr std::size_t kRowsPerPage = 4096;
constexpr std::size_t kEventsPerPage = 512;
constexpr std::size_t kJobsPerSlice = 16'384;

template <class Item>
void move_some(std::vector<Item>& all, std::size_t& next, std::vector<Item>& part, std::size_t most) {
  for (; next < all.size() && part.size() < most; ++next) part.push_back(std::move(all[next]));
}

class ReportPages {
 public:
  explicit ReportPages(UsagePage all) : all_(std::move(all)) {}

  UsagePage next() {
    UsagePage page{all_.cluster_name, all_.now, std::exchange(all_.tres, {}), std::exchange(all_.cluster, {})};
    move_some(all_.parents, parents_, page.parents, kRowsPerPage);
    move_some(all_.rows, rows_, page.rows, kRowsPerPage);
    move_some(all_.reservations, reservations_, page.reservations, kEventsPerPage);
    page.more = parents_ < all_.parents.size() || rows_ < all_.rows.size() || reservations_ < all_.reservations.size();
    return page;
  }

 private:
  UsagePage all_;
  // How many have been sent.
  std::size_t parents_ = 0;
  std::size_t rows_ = 0;
  std::size_t reservations_ = 0;
};

void report(const SessionPtr& session, const std::shared_ptr<UsageTask>& task) {
  auto& service = session->service;
  auto& host = service.host;
  if (!host.reports) host.reports = std::make_shared<ReportDesk>();
  const auto send = [session](Result<UsagePage> made) {
    if (!made) return session->reply(made.error());
    send_pages_from_reader(
        session, [pages = std::make_shared<ReportPages>(std::move(*made))] { return page_of(pages->next()); });
  };
  service.engine.when_durable([&service, &desk = *host.reports, &location = host.location, task, send] {
    service.engine.on_worker(desk.worker, [&desk, &location, task] { return desk.make(location, *task); }, send);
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

Result<EventPage> next_events(const Host& host, const ListEvents& query, const std::string& cluster,
                              std::uint64_t& last) {
  auto database = store::Database::open(host.location, store::Database::Access::Read);
  if (!database) return fail(database.error());
  auto events = store::ReportReader(std::move(*database)).events(query, last, kEventsPerPage);
  if (!events) return fail(events.error());
  const bool more = events->size() == kEventsPerPage;
  if (more) last = events->back().id;
  return EventPage{std::move(*events), cluster, more};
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
  send_pages_from_reader(session, [&host = session->service.host, request, last = std::make_shared<std::uint64_t>(),
                                   cluster = engine.state().config->node.cluster_name] {
    return page_of(next_events(host, request, cluster, *last));
  });
}

}  // namespace sluice::controller
