#include <sys/time.h>
#include <unistd.h>

#include <chrono>

#include "base/file.h"
#include "controller/meters.h"
#include "controller/notice_desk.h"
#include "controller/pages.h"
#include "controller/requests.h"
#include "core/figure_listing.h"
#include "log/log.h"

namespace sluice::controller {
namespace {

void measure_process(wire::Statistics& statistics) {
  const auto text = read_file("/proc/self/stat").value_or("");
  // Of proc(5)'s fields, the second may have blanks.
  const auto fields = split(std::string_view(text).substr(text.rfind(')') + 1), " ");
  const auto field = [&](std::size_t number) {
    return number - 3 < fields.size() ? parse_number<std::uint64_t>(fields[number - 3]).value_or(0) : 0;
  };
  statistics.cpu_time = (field(14) + field(15)) * 1'000'000 / ::sysconf(_SC_CLK_TCK);
  statistics.threads = field(20);
  statistics.resident_bytes = field(24) * ::sysconf(_SC_PAGESIZE);
  const auto start = Meters::Clock::now();
  timeval time{};
  for (int calls = 0; calls < 1000; ++calls) ::gettimeofday(&time, nullptr);
  statistics.clock_latency = (Meters::Clock::now() - start) / std::chrono::microseconds(1);
}

void send_figures(const SessionPtr& session, const core::Sight& sight, const wire::FigureQuery& query,
                  std::optional<wire::Statistics> statistics) {
  auto& engine = session->service.engine;
  const auto listing = std::make_shared<core::FigureListing>(engine.state(), sight, query);
  const auto next = std::make_shared<wire::Figures>(engine.state().now, std::move(statistics));
  send_pages(session, [&engine, listing, next] {
    auto figures = std::make_shared<wire::Figures>(std::exchange(*next, {}));
    const auto more = listing->next_page(engine.state(), *figures);
    return page_of<wire::FigurePage>(more ? Result<wire::FigurePage>({figures, *more}) : fail(more.error()));
  });
}

}  // namespace

void answer(const SessionPtr& session, const wire::GetFigures& request) {
  auto& service = session->service;
  auto& engine = service.engine;
  auto& state = engine.state();
  const auto query = *request.query;
  if (query.reset) {
    if (!session->actor().operates()) return session->reply(Error{ErrorCode::AccessDenied});
    engine.meters().reset(state, true);
    log::info("statistics reset by uid {}", session->actor().identity.uid);
    return session->reply(wire::Done{});
  }
  const auto reader = query.for_metrics ? core::metrics_reader(*state.config, session->actor()) : session->actor();
  if (!reader) return session->reply(reader.error());
  const core::Sight sight(state, *reader);
  if (!query.statistics) return send_figures(session, sight, query, std::nullopt);
  auto statistics = engine.meters().read(state, query.callers ? &sight : nullptr);
  statistics.connections = service.connections();
  statistics.notice_readers = service.notices->readers();
  statistics.store.writable = !engine.fault();
  statistics.store.failed_commits = service.host.failed_commits;
  engine.in_background(
      [&host = service.host, wants_size = query.for_metrics && !engine.fault(),
       statistics = std::move(statistics)]() mutable {
        measure_process(statistics);
        if (wants_size) {
          if (const auto bytes = host.history->size_bytes()) statistics.store.bytes = *bytes;
        }
        return std::move(statistics);
      },
      [session, sight, query](wire::Statistics measured) { send_figures(session, sight, query, std::move(measured)); });
}

void answer(const SessionPtr& session, const wire::ReadNotices& request) {
  session->service.notices->read(*session, request.query);
}

}  // namespace sluice::controller
