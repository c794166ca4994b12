#include "controller/job_export.h"

#include <algorithm>
#include <set>

#include "cloud/bigquery.h"
#include "controller/history.h"
#include "log/log.h"
#include "model/federation.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::controller::UnexportedJobs);

namespace sluice::controller {
namespace {

constexpr std::string_view kKind = "bigquery/";
// What Google advises for one call.
constexpr std::size_t kJobsPerRound = 500;
constexpr std::int64_t kGatheringMs = 500;
constexpr std::int64_t kLongestPatienceMs = 300'000;

std::string record_name(std::uint64_t serial) { return format("{}{}", kKind, serial); }

}  // namespace

struct JobExport::Round {
  std::vector<std::uint64_t> serials;
  std::set<JobKey> keys;
  std::vector<JobPtr> attempts;
};

JobExport::~JobExport() {
  if (table_) table_->hang_up();
}

Result<> JobExport::restore(const std::vector<NamedRecord>& stored) {
  for (const auto& [name, bytes] : stored) {
    if (!name.starts_with(kKind)) continue;
    auto note = wire::decode<UnexportedJobs>(bytes);
    if (!note) return fail(note.error());
    notes_[parse_number<std::uint64_t>(name.substr(kKind.size())).value_or(0)] = std::move(*note);
  }
  send_soon();
  return {};
}

void JobExport::note(std::span<const JobPtr> transitions) {
  if (host_.site.config.bigquery.table.empty()) return;
  std::vector<UnexportedJob> jobs;
  for (const auto& job : transitions) {
    if (is_finished(*job) && !runs_elsewhere(*job) && !is_idle_copy(*job)) jobs.push_back({job->id, job->key});
  }
  remember(jobs);
  if (!timer_) send_soon();
}

void JobExport::remember(std::span<const UnexportedJob> jobs) {
  while (!jobs.empty()) {
    const auto some = jobs.first(std::min(jobs.size(), kJobsPerRound));
    jobs = jobs.subspan(some.size());
    const auto serial = notes_.empty() ? 1 : notes_.rbegin()->first + 1;
    const auto& note = notes_[serial] = {{some.begin(), some.end()}};
    engine_.state().batch.named.push_back({record_name(serial), wire::encode(note)});
  }
}

void JobExport::send_soon() {
  if (!notes_.empty() && !sending_ && !engine_.fault()) timer_ = host_.loop.after(kGatheringMs, [this] { send(); });
}

void JobExport::send() {
  timer_.reset();
  if (notes_.empty() || host_.site.config.bigquery.table.empty()) return;
  sending_ = true;
  const auto round = std::make_shared<Round>();
  HistoryQuery query{.all_attempts = true, .all_users = true};
  for (const auto& [serial, note] : notes_) {
    if (!round->keys.empty() && round->keys.size() + note.jobs.size() > kJobsPerRound) break;
    round->serials.push_back(serial);
    for (const auto& job : note.jobs) {
      round->keys.insert(job.key);
      query.filter.jobs.push_back({job.id});
    }
  }
  HistoryScan::start(engine_, {.admin = true}, std::move(query),
                     [this, round](const auto& scan) { read(round, scan); });
}

// An id may also find the rest of its array, or an earlier job that had it.
void JobExport::read(const std::shared_ptr<Round>& round, const std::shared_ptr<HistoryScan>& scan) {
  const auto slice = [&host = host_, round, scan] {
    std::vector<JobPtr> found;
    auto more = scan->next_records(*host.history, found);
    for (auto& job : found) {
      if (round->keys.contains(job->key) && is_over(job->state)) round->attempts.push_back(std::move(job));
    }
    return more;
  };
  engine_.in_background(slice, [this, round, scan](const Result<bool>& more) {
    if (!more) return wait_after(describe(more.error()));
    *more ? read(round, scan) : insert(round);
  });
}

void JobExport::insert(const std::shared_ptr<Round>& round) {
  const auto& config = host_.site.config;
  if (config.bigquery.table.empty()) return wait_after("BigQueryTable is no longer set");
  if (!worker_) worker_.emplace();
  if (!table_ || table_->settings() != config.bigquery) {
    table_ = std::make_shared<cloud::JobsTable>(config.bigquery, config.node.cluster_name);
  }
  engine_.on_worker(
      *worker_, [table = table_, round] { return table->insert(round->attempts); },
      [this, round](const Result<std::vector<cloud::JobsTable::Refusal>>& refusals) {
        if (!refusals) return wait_after(describe(refusals.error()));
        std::vector<UnexportedJob> refused;
        refused.reserve(refusals->size());
        for (const auto& refusal : *refusals) refused.push_back({refusal.job->id, refusal.job->key});
        conclude(*round, refused);
        if (refused.empty() || refused.size() < round->attempts.size()) {
          patience_ms_ = 0;
          return send();
        }
        wait_after(format("job {} is refused: {}", display_id(*refusals->front().job), refusals->front().why));
      });
}

// What was refused goes to the back, so that it holds up no other row.
void JobExport::conclude(const Round& round, std::span<const UnexportedJob> refused) {
  remember(refused);
  for (const auto serial : round.serials) {
    notes_.erase(serial);
    engine_.state().batch.named.push_back({record_name(serial)});
  }
  sending_ = false;
}

void JobExport::wait_after(const std::string& failure) {
  sending_ = false;
  patience_ms_ = std::clamp(2 * patience_ms_, 2 * kGatheringMs, kLongestPatienceMs);
  log::error("BigQuery: {}; trying again in {} s", failure, patience_ms_ / 1000);
  timer_ = host_.loop.after(patience_ms_, [this] { send(); });
}

}  // namespace sluice::controller
