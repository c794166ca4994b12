#include "core/sent_records.h"

#include <algorithm>
#include <utility>

#include "base/endpoint.h"
#include "model/history_edit.h"
#include "wire/codec.h"
#include "wire/packed_job.h"

namespace sluice::core {
namespace {

constexpr std::string_view kUnsentKind = "unsent job/";
constexpr std::string_view kSenderKind = "sender of records/";
// The store has 39 bits for a key.
constexpr unsigned kSenderKeyBits = 33;
constexpr std::uint32_t kMaxSenders = 31;

std::string record_name(std::string_view entry, JobKey key) {
  return format("{}{}/{}", kUnsentKind, entry, std::to_underlying(key));
}

bool means(std::string_view entry, const wire::LinkedCluster& link) {
  const auto endpoint = parse_endpoint(entry);
  if (!endpoint) return false;
  const auto is_host = [&](const std::string& name) { return iequals(name, endpoint->host); };
  return is_host(link.name) || std::ranges::any_of(link.addresses, is_host);
}

Result<KeyRange> make_room_for(State& state, const std::string& sender) {
  auto& senders = state.clusters->senders;
  if (!senders.contains(sender)) {
    const auto place = static_cast<std::uint32_t>(senders.size());
    if (place == kMaxSenders) return fail(format("at most {} clusters may send their records", kMaxSenders));
    senders[sender] = place;
    state.batch.named.push_back({format("{}{}", kSenderKind, sender), std::to_string(place)});
  }
  return keys_sent_by(state, sender);
}

}  // namespace

Result<> restore_sent_records(State& state, const std::vector<NamedRecord>& stored) {
  auto& clusters = *state.clusters;
  for (const auto& [name, bytes] : stored) {
    if (name.starts_with(kSenderKind)) {
      clusters.senders[name.substr(kSenderKind.size())] = parse_number<std::uint32_t>(bytes).value_or(0);
    } else if (name.starts_with(kUnsentKind)) {
      const auto job = wire::decode<wire::UnsentJob>(bytes);
      if (!job) return fail(job.error());
      clusters.unsent[name.substr(kUnsentKind.size(), name.rfind('/') - kUnsentKind.size())][job->key] = *job;
    }
  }
  return {};
}

void note_unsent(State& state, const JobRecord& finished) {
  auto& clusters = *state.clusters;
  if (!state.config->accounting.record_jobs || is_idle_copy(finished)) return;
  const wire::UnsentJob job{finished.key, finished.id, next_serial(state, clusters.unsent_noted)};
  for (const auto& entry : state.config->several_clusters.external_hosts) {
    clusters.unsent[entry][job.key] = job;
    state.batch.named.push_back({record_name(entry, job.key), wire::encode(job)});
  }
}

std::vector<std::string> entries_for(const Clusters& clusters, const wire::LinkedCluster& link) {
  std::vector<std::string> entries;
  for (const auto& [entry, jobs] : clusters.unsent) {
    if (!jobs.empty() && means(entry, link)) entries.push_back(entry);
  }
  return entries;
}

std::vector<std::string> unlinked_entries(const Clusters& clusters) {
  std::vector<std::string> entries;
  for (const auto& [entry, jobs] : clusters.unsent) {
    const auto is_meant = [&](const auto& linked) { return means(entry, linked.second); };
    if (!jobs.empty() && std::ranges::none_of(clusters.linked, is_meant)) entries.push_back(entry);
  }
  return entries;
}

bool drop_unsent(State& state, std::string_view entry) {
  bool had_any = false;
  for (const auto& unlinked : unlinked_entries(*state.clusters)) {
    if (!iequals(unlinked, entry)) continue;
    const auto dropped = state.clusters->unsent.extract(unlinked);
    for (const auto& [key, job] : dropped.mapped()) state.batch.named.push_back({record_name(unlinked, key)});
    state.note("the records of {} jobs will not be sent to {}", dropped.mapped().size(), unlinked);
    had_any = true;
  }
  return had_any;
}

void note_delivered(State& state, const std::string& entry, const std::vector<wire::UnsentJob>& jobs) {
  auto& unsent = state.clusters->unsent[entry];
  for (const auto& job : jobs) {
    const auto found = unsent.find(job.key);
    // One that has changed since is sent again.
    if (found == unsent.end() || found->second.serial != job.serial) continue;
    unsent.erase(found);
    state.batch.named.push_back({record_name(entry, job.key)});
  }
}

Result<> store_delivery(State& state, const std::string& sender, const HistoryPage& page, AttemptId& last) {
  const auto range = make_room_for(state, sender);
  if (!range) return fail(range.error());
  const auto moved = [&](JobKey key) {
    return JobKey{std::to_underlying(range->first) + std::to_underlying(key) % (std::uint64_t{1} << kSenderKeyBits)};
  };
  auto edit = std::make_shared<HistoryEdit>();
  for (const auto& row : page.rows) {
    if (!row.record.empty()) {
      if (row.spec >= page.specs.size()) return fail(ErrorCode::Malformed, "a job lacks its options");
      const auto sent = wire::decode_job(row.record, page.specs[row.spec]);
      if (!sent) return fail(sent.error());
      last = {};
      // An array's id also finds the tasks that have yet to finish.
      if (!is_finished(**sent)) continue;
      auto job = std::make_shared<JobRecord>(**sent);
      job->key = moved(job->key);
      if (job->array) job->array->first_key = moved(job->array->first_key);
      job->script_digest.clear();
      job->environment_digest.clear();
      last = attempt_of(*job);
      edit->restored.push_back(std::move(job));
    }
    if (last.job == JobKey::None) continue;
    for (const auto& bytes : row.steps) {
      auto step = wire::decode<StepRecord>(bytes);
      if (!step) return fail(step.error());
      edit->restored_steps.emplace_back(std::move(*step)).attempt = last;
    }
  }
  state.batch.history_edits.push_back(std::move(edit));
  return {};
}

KeyRange keys_sent_by(const State& state, std::string_view sender) {
  const auto& senders = state.clusters->senders;
  const auto found = senders.find(sender);
  if (found == senders.end()) return {};
  const auto start = [](std::uint64_t place) {
    return JobKey{std::to_underlying(kFirstForeignKey) + (place << kSenderKeyBits)};
  };
  return {start(found->second), start(found->second + 1)};
}

}  // namespace sluice::core
