#include "controller/archivist.h"

#include "base/text.h"
#include "base/time.h"
#include "log/log.h"
#include "model/purge_age.h"
#include "store/archive_load.h"
#include "store/purge.h"

namespace sluice::controller {
namespace {

constexpr std::int64_t kFirstLookMs = 1000;
// Also how soon a purge that failed is tried again.
constexpr std::int64_t kLookIntervalMs = 300'000;

}  // namespace

Archivist::Archivist(Host& host, Engine& engine) : host_(host), engine_(engine) {
  if (!engine.fault()) timer_ = host.loop.after(kFirstLookMs, [this] { look_at_clock(); });
}

void Archivist::look_at_clock() {
  timer_ = host_.loop.after(kLookIntervalMs, [this] { look_at_clock(); });
  const auto& policy = host_.site.config.retention;
  std::vector<Instant> cutoffs;
  cutoffs.reserve(policy.rules.size());
  for (const auto& rule : policy.rules) cutoffs.push_back(cutoff_of(rule.age, wall_clock()));
  if (cutoffs == cutoffs_ || !tasks_.empty()) return;
  cutoffs_ = std::move(cutoffs);
  dump(policy, [this](const auto& report) {
    if (!report) cutoffs_.clear();
  });
}

void Archivist::add(Task task) {
  if (!worker_) worker_.emplace();
  tasks_.push_back(std::move(task));
  if (tasks_.size() == 1) tasks_.front().begin();
}

void Archivist::finish(Result<wire::ArchiveReport> report) {
  const auto then = std::move(tasks_.front().then);
  tasks_.pop_front();
  if (!tasks_.empty()) engine_.soon([this] { tasks_.front().begin(); });
  then(std::move(report));
}

void Archivist::commit(const std::shared_ptr<store::Parcel>& parcel, std::size_t next, const net::Callback& then) {
  if (next == parcel->edits.size()) return then();
  auto& state = engine_.state();
  auto& edit = parcel->edits[next];
  std::erase_if(edit.released_blobs, [&](const auto& digest) { return state.jobs.has_blob(digest); });
  state.batch.history_edits.push_back(std::make_shared<const HistoryEdit>(std::move(edit)));
  engine_.when_durable([=, this] { commit(parcel, next + 1, then); });
}

void Archivist::dump(RetentionPolicy policy, Then then) {
  const auto begin = [this, policy = std::move(policy)] {
    const auto& cluster = host_.site.config.node.cluster_name;
    const auto purge = std::make_shared<store::Purge>(host_.location, cluster, policy, wall_clock());
    engine_.soon([this, purge] { continue_purge(purge, 0); });
  };
  add({begin, std::move(then)});
}

void Archivist::continue_purge(const std::shared_ptr<store::Purge>& purge, std::uint64_t records) {
  if (purge->done()) {
    if (records != 0) log::info("purged {} old records, and wrote {} archives", records, purge->files().size());
    return finish(wire::ArchiveReport{.records = records, .files = purge->files()});
  }
  engine_.on_worker(
      *worker_, [purge] { return purge->advance(); },
      [=, this](Result<store::Parcel> parcel) {
        if (!parcel) {
          log::error("purging stopped, and lost nothing: {}", describe(parcel.error()));
          return finish(fail(parcel.error()));
        }
        const auto total = records + parcel->records;
        commit(std::make_shared<store::Parcel>(std::move(*parcel)), 0, [=, this] { continue_purge(purge, total); });
      });
}

void Archivist::load(std::string path, Then then) {
  add({[this, path = std::move(path)] { begin_load(path); }, std::move(then)});
}

void Archivist::begin_load(const std::string& path) {
  const auto plan = [location = host_.location, cluster = host_.site.config.node.cluster_name, path] {
    return store::plan_load(location, cluster, path);
  };
  const auto apply = [this, checked_below = engine_.state().counters.next_key](Result<store::ArchiveLoad> load) {
    if (!load) return finish(fail(load.error()));
    auto& state = engine_.state();
    // This store did not write the archive, and must never give out its keys.
    if (const auto highest = static_cast<std::uint64_t>(load->highest_key); highest != 0 && highest >= checked_below) {
      if (state.counters.next_key != checked_below) return finish(fail("a job was submitted meanwhile; try again"));
      state.counters.next_key = highest + 1;
      state.batch.counters = state.counters;
    }
    const wire::ArchiveReport report{.records = load->parcel.records, .already_there = load->already_there};
    commit(std::make_shared<store::Parcel>(std::move(load->parcel)), 0, [this, report] { finish(report); });
  };
  engine_.when_durable([=, this] { engine_.on_worker(*worker_, plan, apply); });
}

}  // namespace sluice::controller
