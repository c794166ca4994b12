#include "controller/history.h"

#include <algorithm>
#include <unordered_map>

#include "core/listing.h"
#include "wire/packed_job.h"

namespace sluice::controller {
namespace {

constexpr std::size_t kRowsPerRead = 1024;
constexpr std::size_t kJobsPerSlice = 16'384;

HistoryQuery as_meant(HistoryQuery query, const core::Actor& actor) {
  auto& filter = query.filter;
  filter.mine = filter.mine || (!actor.admin && !query.all_users && filter.users.empty() && filter.jobs.empty());
  return query;
}

// The id that users asked for, and the key that tells which job of that id this is.
std::pair<JobId, JobKey> family_of(const JobRecord& job) {
  if (job.array) return {job.array->id, job.array->first_key};
  return {job.id, job.key};
}

}  // namespace

HistoryScan::HistoryScan(core::State& state, core::Actor actor, HistoryQuery query)
    : actor_(std::move(actor)),
      query_(as_meant(std::move(query), actor_)),
      cursor_(state, query_.filter, actor_.identity.uid) {}

void HistoryScan::start(Engine& engine, core::Actor actor, HistoryQuery query, const Ready& ready) {
  gather(engine, std::make_shared<HistoryScan>(engine.state(), std::move(actor), std::move(query)), ready);
}

void HistoryScan::gather(Engine& engine, const std::shared_ptr<HistoryScan>& scan, const Ready& ready) {
  std::vector<JobHandle> slice;
  const bool more = scan->cursor_.next_slice(engine.state(), kJobsPerSlice, slice);
  scan->live_.insert(scan->live_.end(), std::make_move_iterator(slice.begin()), std::make_move_iterator(slice.end()));
  if (more) return engine.soon([&engine, scan, ready] { gather(engine, scan, ready); });
  engine.when_durable([scan, ready] { ready(scan); });
}

Result<const JobRecord*> HistoryScan::peek(store::HistoryReader& reader) {
  if (past_.empty() && !read_all_) {
    auto rows = reader.page(query_, read_up_to_, kRowsPerRead);
    if (!rows) return fail(rows.error());
    read_all_ = rows->empty();
    if (!read_all_) read_up_to_ = attempt_of(*rows->back());
    past_.assign(std::make_move_iterator(rows->begin()), std::make_move_iterator(rows->end()));
  }
  if (!past_.empty() && past_.front()->key < cursor_.end_key()) return past_.front().get();
  return nullptr;
}

Result<JobPtr> HistoryScan::next_attempt(store::HistoryReader& reader) {
  while (true) {
    const auto past = peek(reader);
    if (!past) return fail(past.error());
    JobPtr live = live_.empty() ? nullptr : (live_.front().record = wire::unpack(live_.front()));
    if (*past == nullptr || (live != nullptr && live->key < (*past)->key)) {
      if (live != nullptr) live_.pop_front();
      return live;
    }
    const JobPtr job = std::move(past_.front());
    past_.pop_front();
    const auto following = peek(reader);
    if (!following) return fail(following.error());
    const bool is_live = live != nullptr && live->key == job->key;
    const bool is_last = !is_live && (*following == nullptr || (*following)->key != job->key);
    // What the snapshot has may have moved to history since.
    if ((is_live && job->attempt >= live->attempt) || (!is_last && !query_.all_attempts)) continue;
    if (auto part = core::named_part(job, query_.filter.jobs)) return part;
  }
}

Result<JobPtr> HistoryScan::next(store::HistoryReader& reader) {
  while (true) {
    auto found = next_attempt(reader);
    if (!found || !*found) return found;
    const JobRecord& job = **found;
    if (job.submit_time <= query_.until && (!is_over(job.state) || job.end_time >= query_.since) &&
        passes(query_.filter, job, actor_.identity.uid)) {
      return found;
    }
  }
}

Result<> HistoryScan::add_steps(store::HistoryReader& reader, const JobRecord& job,
                                std::vector<StepRecord>& steps) const {
  if (auto batch = batch_step_of(job)) steps.push_back(std::move(*batch));
  auto stored = reader.steps(attempt_of(job));
  if (!stored) return fail(stored.error());
  // The extern and interactive steps have the highest ids, but come first.
  std::ranges::stable_partition(*stored, [](const auto& step) { return step.id >= kInteractiveStep; });
  for (auto& step : *stored) core::hide_secrets(actor_, job, steps.emplace_back(std::move(step)));
  return {};
}

Result<wire::JobPage> HistoryScan::next_page(store::HistoryReader& reader) {
  wire::JobPage page{.more = true};
  for (core::PageRoom room; room.remains();) {
    const auto job = next(reader);
    if (!job) return fail(job.error());
    if (!*job) {
      page.more = false;
      break;
    }
    page.jobs.push_back({core::as_seen_by(actor_, *job), (*job)->reason});
    const auto steps_before = page.steps.size();
    if (query_.with_steps && (*job)->start_time != 0) SLUICE_TRY(add_steps(reader, **job, page.steps));
    room.take(**job, page.steps.size() - steps_before);
  }
  return page;
}

Result<std::vector<JobPtr>> newest_records(HistoryScan& scan, store::HistoryReader& reader) {
  std::vector<JobPtr> jobs;
  std::unordered_map<JobId, JobKey> newest;
  while (true) {
    auto job = scan.next(reader);
    if (!job) return fail(job.error());
    if (!*job) break;
    const auto [id, key] = family_of(**job);
    newest[id] = std::max(newest[id], key);
    jobs.push_back(std::move(*job));
  }
  std::erase_if(jobs, [&](const JobPtr& job) { return newest[family_of(*job).first] != family_of(*job).second; });
  return jobs;
}

}  // namespace sluice::controller
