#include "controller/history.h"

#include <algorithm>

#include "base/hostlist.h"
#include "core/listing.h"
#include "core/sent_records.h"
#include "model/job_family.h"
#include "wire/codec.h"
#include "wire/packed_filter.h"
#include "wire/packed_job.h"

namespace sluice::controller {
namespace {

constexpr std::size_t kJobsPerGathering = 16'384;
constexpr std::size_t kAttemptsPerSlice = 512;
// About what a socket holds, so that the next page is made while the command prints this one.
constexpr std::size_t kBytesPerPage = 160 << 10;

HistoryQuery as_meant(HistoryQuery query, const core::Actor& actor, const AccountingSettings& settings) {
  auto& filter = query.filter;
  filter.mine = filter.mine || (!actor.operates() && !query.all_users && filter.users.empty() && filter.jobs.empty());
  query.with_steps = query.with_steps && settings.record_steps;
  return query;
}

bool names_a_part(const JobRef& ref) { return !ref.tasks.empty() || ref.het_offset; }

bool tests_records(const JobFilter& filter) {
  const auto lists = {&filter.users, &filter.groups, &filter.names,        &filter.partitions, &filter.accounts,
                      &filter.qos,   &filter.wckeys, &filter.reservations, &filter.licenses,   &filter.nodes};
  return std::ranges::any_of(lists, [](const auto* list) { return !list->empty(); }) || !filter.states.empty() ||
         std::ranges::any_of(filter.jobs, names_a_part);
}

// The nodes that a job had before it shrank are stored as a host list, so its bytes need not have their names.
bool is_ruled_out(const JobFilter& filter, const auto& job) {
  return filter.nodes.empty() && !wire::bytes_may_pass(filter, job);
}

}  // namespace

HistoryScan::HistoryScan(core::State& state, core::Actor actor, HistoryQuery query)
    : actor_(std::move(actor)),
      query_(as_meant(std::move(query), actor_, state.config->accounting)),
      sight_(state, actor_, core::Sight::Of::Records),
      tests_records_(tests_records(query_.filter)),
      cursor_(state, query_.filter, actor_.identity.uid) {
  if (!query_.sent_by.empty()) {
    const auto [first, end] = core::keys_sent_by(state, to_lower(query_.sent_by));
    cursor_.start_after(cursor_.end_key());
    query_.after = std::max(query_.after, AttemptId{first});
    end_key_ = end;
  }
  for (const auto& ref : query_.filter.jobs) refs_[ref.id].push_back(ref);
  for (const auto& name : std::exchange(query_.filter.names, {})) names_.push_back(to_lower(name));
  std::ranges::sort(names_);
}

void HistoryScan::start(Engine& engine, core::Actor actor, HistoryQuery query, const Ready& ready) {
  gather(engine, std::make_shared<HistoryScan>(engine.state(), std::move(actor), std::move(query)), ready);
}

void HistoryScan::gather(Engine& engine, const std::shared_ptr<HistoryScan>& scan, const Ready& ready) {
  std::vector<JobHandle> slice;
  const bool more = scan->cursor_.next_slice(engine.state(), kJobsPerGathering, slice);
  std::erase_if(slice, [&](const JobHandle& job) { return is_ruled_out(scan->query_.filter, job); });
  scan->live_.insert(scan->live_.end(), std::make_move_iterator(slice.begin()), std::make_move_iterator(slice.end()));
  if (more) return engine.soon([&engine, scan, ready] { gather(engine, scan, ready); });
  engine.when_durable([scan, ready] { ready(scan); });
}

store::HistorySearch HistoryScan::plan_search() const {
  const auto& filter = query_.filter;
  store::HistorySearch search{.newest_of_id = !query_.all_attempts,
                              .names = names_,
                              .users = filter.mine ? std::vector{std::to_string(actor_.identity.uid)} : filter.users,
                              .since = query_.since,
                              .until = query_.until,
                              .after = query_.after,
                              .end_key = query_.sent_by.empty() ? kFirstForeignKey : end_key_};
  for (const auto& [id, refs] : refs_) {
    auto& wanted = search.ids[id];
    if (!std::ranges::all_of(refs, [](const auto& ref) { return ref.tasks.single(); })) continue;
    for (const auto& ref : refs) wanted.tasks.insert(ref.tasks.front());
  }
  if (refs_.empty() || query_.all_attempts) return search;
  // A job in the queue is newer than any that had its id before. Those that were named are not packed.
  for (const auto& live : live_) {
    const JobRecord& job = *live.record;
    if (const auto own = search.ids.find(job.id); own != search.ids.end()) own->second.lowest_key = job.key;
    if (const auto array = job.array ? search.ids.find(job.array->id) : search.ids.end(); array != search.ids.end()) {
      array->second.lowest_key = job.array->first_key;
    }
  }
  return search;
}

bool HistoryScan::hides_secrets_of(UserId owner) const {
  return !actor_.admin && (owner != actor_.identity.uid || !actor_.confined_to_node.empty());
}

JobPtr HistoryScan::named_part(const JobPtr& job) const {
  if (refs_.empty()) return job;
  JobPtr part;
  for (const JobId id : {job->id, family_of(*job).value_or(job->id)}) {
    const auto refs = refs_.find(id);
    if (refs == refs_.end() || part == job) continue;
    if (auto named = core::named_part(job, refs->second)) part = std::move(named);
  }
  return part;
}

bool HistoryScan::matches(const JobRecord& job) const {
  if (!names_.empty() && !std::ranges::binary_search(names_, to_lower(job.spec->name))) return false;
  if (query_.filter.nodes.empty() || job.earlier_sizes.empty()) return passes(query_.filter, job, actor_.identity.uid);
  auto widest = job;
  for (auto& node : expand_hostlist(job.earlier_sizes.front().node_list).value_or(std::vector<std::string>())) {
    widest.allocation.shares.push_back({std::move(node)});
  }
  return passes(query_.filter, widest, actor_.identity.uid);
}

Result<> HistoryScan::offer(Found found, const Take& take) {
  if (found.job && (!matches(*found.job) || !sight_.sees(*found.job))) return {};
  const auto room = take(std::move(found));
  if (!room) return fail(room.error());
  if (!*room) room_ = 0;
  return {};
}

Result<> HistoryScan::take_live(AttemptId up_to, const Take& take) {
  static const auto no_spec = std::make_shared<const JobSpec>();
  while (room_ != 0 && !live_.empty()) {
    const JobHandle handle = live_.front();
    const auto parts = handle.record ? wire::PackedParts{} : wire::parts_of(handle.packed);
    // A packed job goes out as it is, like a stored one, unless a filter or PrivateData must read its options.
    const bool as_packed = !handle.record && !tests_records_;
    const JobPtr job =
        as_packed ? wire::decode_with_spec(parts.record_without_spec, no_spec).value() : wire::unpack(handle);
    if (attempt_of(*job) > up_to) break;
    live_.pop_front();
    --room_;
    last_live_ = job->key;
    const bool in_window = job->submit_time <= query_.until && (!is_over(job->state) || job->end_time >= query_.since);
    if (!in_window || attempt_of(*job) <= query_.after) continue;
    const store::StoredAttempt stored{attempt_of(*job), job->owner.uid, listing_place_of(*job),
                                      parts.record_without_spec, parts.spec};
    if (as_packed && sight_.sees_jobs_of(stored.uid, "") && (!query_.with_steps || job->start_time != 0)) {
      SLUICE_TRY(offer({.stored = &stored}, take));
    } else {
      SLUICE_TRY(offer({as_packed ? wire::unpack(handle) : job, handle.record ? nullptr : &stored}, take));
    }
  }
  return {};
}

Result<> HistoryScan::take_stored(const store::StoredAttempt& stored, const Take& take) {
  // What was in the queue at the start may have moved to history since.
  if (stored.attempt.job == last_live_ || (query_.filter.mine && stored.uid != actor_.identity.uid)) return {};
  if (!tests_records_ && sight_.sees_jobs_of(stored.uid, "")) return offer({.stored = &stored}, take);
  --room_;
  if (is_ruled_out(query_.filter, wire::PackedParts{stored.record, stored.spec})) return {};
  const auto job = wire::decode_job(stored.record, stored.spec);
  if (!job) return fail(job.error());
  const auto part = named_part(*job);
  return part ? offer({part, part == *job ? &stored : nullptr}, take) : Result<>();
}

Result<bool> HistoryScan::advance(store::HistoryReader& reader, const Take& take) {
  if (!past_) past_ = reader.search(plan_search());
  room_ = kAttemptsPerSlice;
  const auto visit = [&](const store::StoredAttempt& stored) -> Result<bool> {
    past_read_ = stored.attempt.job >= end_key_;
    if (past_read_) return false;
    SLUICE_TRY(take_live(stored.attempt, take));
    if (room_ == 0) return false;
    SLUICE_TRY(take_stored(stored, take));
    return true;
  };
  SLUICE_TRY(reader.at_once([&]() -> Result<> {
    const auto more = past_read_ ? false : past_->advance(visit);
    if (!more) return fail(more.error());
    past_read_ = past_read_ || !*more;
    return past_read_ ? take_live({cursor_.end_key()}, take) : Result<>();
  }));
  return !past_read_ || !live_.empty();
}

Result<bool> HistoryScan::next_records(store::HistoryReader& reader, std::vector<JobPtr>& jobs) {
  tests_records_ = true;
  return advance(reader, [&](Found found) {
    jobs.push_back(std::move(found.job));
    return true;
  });
}

Result<> HistoryScan::add_row(store::HistoryReader& reader, Found found, HistoryPage& page) {
  const auto* stored = found.stored;
  const bool hides = hides_secrets_of(stored != nullptr ? stored->uid : found.job->owner.uid);
  if (hides && stored != nullptr && core::holds_secrets(stored->spec)) {
    const auto job = wire::decode_job(stored->record, stored->spec);
    if (!job) return fail(job.error());
    found.job = *job;
    stored = nullptr;
  }
  const auto add_spec = [&](std::string_view spec) {
    if (page.specs.empty() || page.specs.back() != spec) page.specs.emplace_back(spec);
    return static_cast<std::uint32_t>(page.specs.size() - 1);
  };
  if (stored != nullptr) {
    page.rows.push_back({stored->attempt, stored->place, std::string(stored->record), add_spec(stored->spec)});
  } else {
    const auto job = core::as_seen_by(actor_, found.job);
    page.rows.push_back({attempt_of(*job), listing_place_of(*job), wire::encode_without_spec(*job),
                         add_spec(wire::encode(*job->spec))});
  }
  if (!query_.with_steps || (found.job && found.job->start_time == 0)) return {};
  steps_left_ = {page.rows.back().attempt, 0, hides};
  return add_steps(reader, page.rows.back());
}

Result<> HistoryScan::add_steps(store::HistoryReader& reader, HistoryRow& row) {
  const auto [attempt, first, hides] = *std::exchange(steps_left_, std::nullopt);
  const auto next = reader.steps(attempt, first, row.steps);
  if (!next) return fail(next.error());
  if (*next) steps_left_ = {attempt, **next, hides};
  for (auto& bytes : row.steps) {
    if (!hides || !core::holds_secrets(bytes)) continue;
    auto step = wire::decode<StepRecord>(bytes);
    if (!step) return fail(step.error());
    core::cut_secrets(step->submit_line);
    bytes = wire::encode(*step);
  }
  return {};
}

Result<HistoryPage> HistoryScan::next_page(store::HistoryReader& reader) {
  HistoryPage page{.with_steps = query_.with_steps};
  std::size_t bytes = 0;
  const auto take = [&](Found found) -> Result<bool> {
    const auto specs = page.specs.size();
    SLUICE_TRY(add_row(reader, std::move(found), page));
    bytes += page.rows.back().record.size() + (page.specs.size() != specs ? page.specs.back().size() : 0);
    for (const auto& step : page.rows.back().steps) bytes += step.size();
    return bytes < kBytesPerPage && !steps_left_;
  };
  if (steps_left_) {
    SLUICE_TRY(add_steps(reader, page.rows.emplace_back()));
  } else {
    SLUICE_TRY(advance(reader, take));
  }
  page.more_steps = steps_left_.has_value();
  page.more = page.more_steps || !past_read_ || !live_.empty();
  return page;
}

Result<std::vector<JobPtr>> newest_records(HistoryScan& scan, store::HistoryReader& reader) {
  std::vector<JobPtr> jobs;
  for (Result<bool> more = true; *more;) {
    more = scan.next_records(reader, jobs);
    if (!more) return fail(more.error());
  }
  const auto same_job = [](const JobPtr& a, const JobPtr& b) { return a->key == b->key; };
  jobs.erase(jobs.begin(), std::unique(jobs.rbegin(), jobs.rend(), same_job).base());
  return jobs;
}

}  // namespace sluice::controller
