// /metrics, and Slurm's /diag.
#include "api/routes.h"

#include <algorithm>

#include "api/metrics/families.h"
#include "base/time.h"

namespace sluice::api {
namespace {

using Jobs = wire::FigureQuery::Jobs;

void merge(wire::FigurePage& all, wire::FigurePage& next) {
  // Both were decoded for us alone.
  auto& figures = const_cast<wire::Figures&>(*all.figures);
  auto& more = const_cast<wire::Figures&>(*next.figures);
  wire::move_to_end(figures.jobs, more.jobs);
  wire::move_to_end(figures.nodes, more.nodes);
}

Result<std::shared_ptr<const wire::Figures>> read_figures(Call& call, wire::FigureQuery query) {
  query.for_metrics = true;
  auto page =
      call.controller().gather<wire::FigurePage>(wire::GetFigures{std::make_shared<wire::FigureQuery>(query)}, merge);
  if (page) return std::move(page->figures);
  if (call.caller || page.error().code != ErrorCode::AccessDenied) return fail(page.error());
  return fail(ErrorCode::NotAuthenticated, "MetricsAuthUsers asks for a token");
}

documents::Diagnosis diagnosis_in(const wire::Figures& figures) {
  return {figures.statistics.value_or(wire::Statistics{}), figures.time};
}

using WriteMetrics = void (*)(Exposition&, const wire::Figures&, const Call&);

template <wire::FigureQuery kQuery, WriteMetrics... kWrite>
Result<> serve_metrics(Call& call) {
  const auto figures = read_figures(call, kQuery);
  SLUICE_TRY(figures);
  Exposition out(call.response);
  (kWrite(out, **figures, call), ...);
  return {};
}

void jobs(Exposition& out, const wire::Figures& figures, const Call& /*call*/) { write_job_totals(out, figures); }

void nodes(Exposition& out, const wire::Figures& figures, const Call& call) {
  write_node_totals(out, figures);
  if (!call.flag("totals_only")) write_each_node(out, figures, call.caller.has_value());
  write_health(out, call, !call.flag("totals_only"));
}

void partitions(Exposition& out, const wire::Figures& figures, const Call& /*call*/) {
  write_nodes_by_partition(out, figures);
  write_jobs_by_partition(out, figures);
}

void scheduler(Exposition& out, const wire::Figures& figures, const Call& /*call*/) {
  write_scheduler(out, diagnosis_in(figures));
}

void controller(Exposition& out, const wire::Figures& figures, const Call& call) {
  write_controller(out, diagnosis_in(figures), call);
}

void owners(Exposition& out, const wire::Figures& figures, const Call& /*call*/) {
  write_jobs_by_owner(out, figures);
  auto callers = diagnosis_in(figures).since_start.callers;
  documents::name_callers(callers);
  // Two numbers may have one name, and a series must not come twice.
  std::ranges::sort(callers, {}, &wire::RequestTally::name);
  callers.erase(std::ranges::unique(callers, {}, &wire::RequestTally::name).begin(), callers.end());
  write_callers(out, callers);
}

Result<> serve_running_jobs(Call& call) {
  SLUICE_TRY(read_figures(call, {}));  // For MetricsAuthUsers.
  const auto page = call.controller().list_jobs(
      wire::ListJobs{.filter = {.states = {JobState::Running, JobState::Suspended}}, .with_hidden = true});
  SLUICE_TRY(page);
  Exposition out(call.response);
  write_running_jobs(out, page->jobs, wall_clock());
  return {};
}

Result<> serve_diagnosis(Call& call) {
  const auto diagnosis = documents::read_diagnosis(call.controller());
  SLUICE_TRY(diagnosis);
  auto reply = call.reply();
  return documents::write_diagnosis(*diagnosis, reply);
}

constexpr Parameter kNodeParameters[] = {{"totals_only", "Leave out the series of each node", Parameter::Type::Flag}};

enum class Names : std::uint8_t { None, OfUsers };

constexpr Route metrics(std::string_view path, std::string_view operation, std::string_view summary,
                        Result<> (*handle)(Call&), Names names, std::span<const Parameter> parameters = {}) {
  return {.method = "GET",
          .path = path,
          .operation = operation,
          .summary = summary,
          .handle = handle,
          .parameters = parameters,
          .media_type = "text/plain; version=0.0.4; charset=utf-8",
          .serves_strangers = names == Names::None};
}

using Query = wire::FigureQuery;

constexpr Route kMetricRoutes[] = {
    {"GET", "/slurm/{version}/diag", "get_diag", "The figures of sdiag", serve_diagnosis, documents::diagnosis_reply},
    metrics("/metrics", "get_metrics", "All metrics that name no user or job",
            serve_metrics<Query{.statistics = true, .jobs = Jobs::ByPartition, .nodes = true}, jobs, nodes, partitions,
                          scheduler, controller>,
            Names::None, kNodeParameters),
    metrics("/metrics/jobs", "get_job_metrics", "Metrics of jobs",
            serve_metrics<Query{.jobs = Jobs::ByPartition}, jobs>, Names::None),
    metrics("/metrics/nodes", "get_node_metrics", "Metrics of nodes", serve_metrics<Query{.nodes = true}, nodes>,
            Names::None, kNodeParameters),
    metrics("/metrics/partitions", "get_partition_metrics", "Metrics of partitions",
            serve_metrics<Query{.jobs = Jobs::ByPartition, .nodes = true}, partitions>, Names::None),
    metrics("/metrics/scheduler", "get_scheduler_metrics", "Metrics of the scheduler",
            serve_metrics<Query{.statistics = true}, scheduler>, Names::None),
    metrics("/metrics/jobs-users-accts", "get_user_metrics", "Metrics of each user and account",
            serve_metrics<Query{.statistics = true, .callers = true, .jobs = Jobs::ByOwner}, owners>, Names::OfUsers),
    metrics("/metrics/running-jobs", "get_running_job_metrics", "Metrics of each job that holds nodes",
            serve_running_jobs, Names::OfUsers),
};

}  // namespace

std::span<const Route> metrics_routes() { return kMetricRoutes; }

}  // namespace sluice::api
