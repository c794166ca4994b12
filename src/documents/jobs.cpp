#include "documents/jobs.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "documents/job_resources.h"
#include "documents/job_schema.h"

namespace sluice::documents {
namespace {

using namespace render;

// Counts the rows of a window. Its cursor is the first row that was left out: a record, and an index of its array.
class Pager {
 public:
  static Result<Pager> open(JobsQuery& query, Reply& reply) {
    Pager pager(query.window.limit, reply);
    if (query.window.cursor.empty()) return pager;
    const auto position = open_cursor(query.window.cursor);
    SLUICE_TRY(position);
    const auto [before, after] = split_once(*position, '_');
    const auto key = parse_number<std::uint64_t>(before).value_or(0);
    const auto task = parse_number<std::uint32_t>(after.value_or(""));
    if (key == 0 || !task) return bad_cursor();
    pager.first_ = {JobKey{key}, *task};
    query.request.after = JobKey{key - 1};
    query.must_find = false;
    return pager;
  }

  std::uint32_t first_task(JobKey key) const { return key == first_.first ? first_.second : 0; }

  bool admits(JobKey key, std::uint32_t task = 0) {
    if (room_ == 0) reply_.next_cursor = seal_cursor(format("{}_{}", std::to_underlying(key), task));
    return room_-- != 0;
  }

 private:
  Pager(std::uint64_t room, Reply& reply) : room_(room), reply_(reply) {}

  std::uint64_t room_;
  Reply& reply_;
  std::pair<JobKey, std::uint32_t> first_;
};

struct StateRow {
  std::string id;
  const JobRecord& job;
};

const Object<Listing<QueuedJob>>& jobs_schema() {
  static const auto schema = listing_reply("openapi_job_info_resp", "jobs", "The jobs", job_schema(), true);
  return schema;
}

const Object<Each<StateRow>>& states_schema() {
  static const Object<StateRow> row{
      "job_state_resp_job",
      {
          {"job_id", "12, 12_3 or 12+1", [](const StateRow& r) -> auto& { return r.id; }, kRequired},
          {"state", "Its state, and then any flag", kJobStates, [](const StateRow& r) { return state_names(r.job); },
           kRequired},
      }};
  static const auto schema = list_reply("openapi_job_state_resp", "jobs", "The jobs and array tasks", row);
  return schema;
}

const Object<Each<HeldNode>>& layout_schema() {
  static const auto schema =
      list_reply("openapi_resource_layout_resp", "nodes", "What the job has of each node", node_layout_schema());
  return schema;
}

Result<bool> emit_states(const JobRecord& job, Pager& pager, const Emit<StateRow>& emit) {
  if (!job.array) {
    if (!pager.admits(job.key)) return false;
    SLUICE_TRY(emit({display_id(job), job}));
    return true;
  }
  const auto first = pager.first_task(job.key);
  for (const auto& run : job.array->tasks.runs) {
    const std::uint64_t passed = first > run.first ? (std::uint64_t{first} - run.first + run.step - 1) / run.step : 0;
    for (auto task = run.first + passed * run.step; task <= run.last; task += run.step) {
      if (!pager.admits(job.key, static_cast<std::uint32_t>(task))) return false;
      SLUICE_TRY(emit({format("{}_{}", job.array->id, task), job}));
    }
  }
  return true;
}

}  // namespace

// The controller does so for any list.
void pass_over_unknown_jobs(JobsQuery& query) {
  if (auto& jobs = query.request.filter.jobs; jobs.size() == 1) jobs.push_back(JobRef(jobs.front()));
}

Result<> for_each_job(wire::Client& client, const JobsQuery& query, const JobVisitor& visit) {
  auto request = query.request;
  bool any = false;
  for (auto page = client.ask<wire::JobPage>(request);;) {
    SLUICE_TRY(page);
    sort_steps(page->steps);
    for (const auto& view : page->jobs) {
      request.after = view.job->key;
      if (query.wanted && !query.wanted(*view.job)) continue;
      any = true;
      const auto goes_on = visit(view, *page);
      if (!goes_on) return fail(goes_on.error());
      if (!*goes_on) return {};
    }
    if (!page->more) break;
    page->jobs.clear();  // The next page takes the same memory, which is still in the cache.
    page = wire::Client::as<wire::JobPage>(client.receive_page());
    if (!page && page.error().code == ErrorCode::Unreachable) page = client.ask<wire::JobPage>(request);
  }
  if (query.must_find && !any) return fail(ErrorCode::InvalidJobId);
  return {};
}

const Schema& jobs_reply() { return jobs_schema(); }

Result<> write_jobs(wire::Client& client, JobsQuery query, Reply& reply) {
  auto pager = Pager::open(query, reply);
  SLUICE_TRY(pager);
  query.request.with_shapes = true;
  const Context context{.now = wall_clock(), .cluster = reply.meta.cluster};
  const auto rows = [&](const Emit<QueuedJob>& emit) {
    return for_each_job(client, query, [&](const JobView& view, const wire::JobPage& page) -> Result<bool> {
      if (!pager->admits(view.job->key)) return false;
      SLUICE_TRY(emit({{view, context}, page}));
      return true;
    });
  };
  return reply.write(jobs_schema(), {rows, context.now});
}

const Schema& job_states_reply() { return states_schema(); }

Result<> write_job_states(wire::Client& client, JobsQuery query, Reply& reply) {
  auto pager = Pager::open(query, reply);
  SLUICE_TRY(pager);
  const Each<StateRow> rows = [&](const Emit<StateRow>& emit) {
    return for_each_job(
        client, query, [&](const JobView& view, const wire::JobPage&) { return emit_states(*view.job, *pager, emit); });
  };
  return reply.write(states_schema(), rows);
}

const Schema& job_layout_reply() { return layout_schema(); }

Result<> write_job_layout(wire::Client& client, const JobRef& job, Reply& reply) {
  const auto page = client.ask<wire::JobPage>(wire::ListJobs{.filter = {.jobs = {job}}, .with_shapes = true});
  SLUICE_TRY(page);
  if (page->jobs.empty()) return fail(ErrorCode::InvalidJobId);
  // An array's id is also that of one of its tasks.
  const auto own = std::ranges::find(page->jobs, job.id, [](const JobView& view) { return view.job->id; });
  const auto& record = *(own != page->jobs.end() ? *own : page->jobs.front()).job;
  if (!is_active(record.state)) return fail(ErrorCode::JobNotRunning);
  const auto nodes = held_nodes(record, *page);
  return reply.write(layout_schema(), each_of(nodes));
}

}  // namespace sluice::documents
