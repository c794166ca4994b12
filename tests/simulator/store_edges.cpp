// The product's store and lease on the simulated database, with the contracts of store/store.h and store/lease.h.
#include <algorithm>

#include "cluster.h"
#include "controller/election.h"
#include "model/job_family.h"
#include "store/history_reader.h"
#include "store/move.h"
#include "wire/codec.h"
#include "wire/packed_job.h"

namespace sluice::proof {

void Database::apply(const Batch& batch) {
  for (const auto& [digest, bytes] : batch.new_blobs) blobs[digest] = bytes;
  for (const auto& job : batch.jobs) jobs[job->key] = job;
  for (const auto key : batch.removed_jobs) jobs.erase(key);
  for (const auto& job : batch.history) history[attempt_of(*job)] = job;
  for (const auto& step : batch.steps) steps[{step.attempt, step.id}] = step;
  for (const auto& digest : batch.unused_blobs) blobs.erase(digest);
  for (const auto& name : batch.removed_nodes) nodes.erase(name);
  for (const auto& node : batch.nodes) nodes[node.name] = node;
  for (const auto& event : batch.events) events[event.id] = event;
  for (const auto& record : batch.usage) usage[record.key] = record;
  for (const auto& receipt : batch.receipts) receipts[receipt.serial] = receipt;
  for (const auto& [first, end] : batch.dropped_receipts)
    receipts.erase(receipts.lower_bound(first), receipts.lower_bound(end));
  for (const auto& [name, bytes] : batch.named) {
    named[name] = bytes;
    if (bytes.empty()) named.erase(name);
  }
  if (batch.counters) singles.counters = *batch.counters;
  if (batch.partition_edits) singles.partition_edits = *batch.partition_edits;
  if (batch.reservations) singles.reservations = *batch.reservations;
  // A later record replaces an earlier one when the core reads them.
  AccountRecords::each_list([](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); },
                            singles.accounts, batch.accounts);
}

StoredState Database::load() const {
  StoredState state = singles;
  for (const auto& [key, job] : jobs) state.jobs.push_back({.packed = wire::pack(*job)});
  for (const auto& [key, step] : steps) {
    if (!is_over(step.state) && jobs.contains(step.attempt.job)) state.running_steps.push_back(step);
  }
  for (const auto& [name, node] : nodes) state.nodes.push_back(node);
  for (const auto& [id, event] : events) {
    if (event.end == kForever) state.open_events.push_back(event);
  }
  for (const auto& [serial, receipt] : receipts) state.receipts.push_back(receipt);
  for (const auto& [key, record] : usage) state.usage.push_back(record);
  for (const auto& [name, bytes] : named) state.named.push_back({name, bytes});
  return state;
}

namespace {

constexpr Nanos kElectionRound = 500 * kMillisecond;
constexpr Nanos kPresenceTime = 3 * kSecond;
constexpr int kPollsOfCourtesy = 3;

Database& database() { return cluster().database; }

Result<> reach() {
  const Process& process = *world().running;
  if (process.alive && process.machine.store_cut_until <= world().now()) return {};
  return fail("the database cannot be reached");
}

// The server does not notice that a whole host has gone.
bool is_connected(const Process* process) {
  return process != nullptr && (process->alive || process->has_lost_power());
}

class Cursor final : public store::HistoryCursor {
 public:
  explicit Cursor(store::HistorySearch search) : search_(std::move(search)) {}

  Result<bool> advance(const Visit& visit) override {
    SLUICE_TRY(reach());
    for (const auto& [attempt, job] : database().history) {
      if (attempt <= search_.after) continue;
      if (!search_.ids.contains(job->id) && !search_.ids.contains(family_of(*job).value_or(0))) continue;
      const auto more = visit(
          {attempt, job->owner.uid, listing_place_of(*job), wire::encode_without_spec(*job), wire::encode(*job->spec)});
      if (more != true) return more ? true : more;
      search_.after = attempt;
    }
    return false;
  }

 private:
  store::HistorySearch search_;
};

// It only finds jobs by their ids, as dependencies do.
class History final : public store::HistoryReader {
 public:
  Result<> at_once(const std::function<Result<>()>& work) override { return work(); }
  std::unique_ptr<store::HistoryCursor> search(store::HistorySearch search) override {
    return std::make_unique<Cursor>(std::move(search));
  }
  Result<std::optional<StepId>> steps(AttemptId, StepId, std::vector<std::string>&) override { return std::nullopt; }
  Result<std::string> blob(const std::string& /*digest*/) override { return fail(ErrorCode::ScriptMissing); }
  Result<std::uint64_t> size_bytes() override { return 0; }
};

class Store final : public store::Store {
 public:
  Store(store::Location location, std::optional<store::Term> term)
      : location_(std::move(location)), term_(std::move(term)) {}

  Result<StoredState> load() override {
    SLUICE_TRY(check_term());
    return database().load();
  }

  Result<> commit(const Batch& batch) override {
    if (batch.empty()) return check_term();
    world().has_effect();
    SLUICE_TRY(probe());
    int& countdown = database().commits_to_failure;
    const bool fails = countdown == 1;
    if (countdown != 0) --countdown;
    if (!fails || world().one_in(2)) {
      database().apply(batch);
      cluster().judge.committed(batch);
      if (fails) world().count("commits that failed and were kept");
    }
    world().has_effect();
    return fails ? Result<>(fail("the commit's outcome is unknown")) : Result<>();
  }

  Result<> probe() override {
    SLUICE_TRY(check_term());
    if (database().full_until > world().now()) return fail(ErrorCode::DiskFull);
    return {};
  }

  Result<std::shared_ptr<const std::string>> blob(const std::string& digest) override {
    const auto found = database().blobs.find(digest);
    if (found == database().blobs.end()) return fail(ErrorCode::ScriptMissing);
    return found->second;
  }

  Result<std::unique_ptr<store::HistoryReader>> open_reader() override { return std::make_unique<History>(); }

 private:
  Result<> check_term() const {
    SLUICE_TRY(reach());
    if (!term_) return {};
    if (location_.hang_ups() != hang_ups_) return fail("the connection was ended");
    if (term_ == store::Term{database().lease.epoch, database().lease.holder}) return {};
    world().count("deposed leaders that the store refused");
    return fail("this controller has lost the lease");
  }

  store::Location location_;
  std::optional<store::Term> term_;
  std::uint64_t hang_ups_ = location_.hang_ups();
};

}  // namespace
}  // namespace sluice::proof

namespace sluice::store {

using proof::database;
using proof::world;

Result<std::unique_ptr<Store>> open_store(const Location& location, const std::optional<Term>& term) {
  return std::make_unique<proof::Store>(location, term);
}

Result<std::unique_ptr<HistoryReader>> open_history_reader(const Location& /*location*/) {
  return std::make_unique<proof::History>();
}

Result<> check_not_left_behind(const Location& /*location*/) { return {}; }

std::expected<Lease, Lease::Failure> Lease::open(const Location& location, Candidate candidate) {
  if (const auto reached = proof::reach(); !reached) return std::unexpected(Failure{reached.error(), true});
  return Lease(Database(location, nullptr), std::move(candidate));
}

Result<Standing> Lease::poll(bool may_take) {
  SLUICE_TRY(proof::reach());
  const auto now = world().now();
  auto& lease = database().lease;
  database().controllers[candidate_.name] = {world().running, now};
  if (term_ != Term{lease.epoch, lease.holder}) term_.reset();
  Standing standing;
  for (const auto& [name, presence] : database().controllers) {
    if (presence.seen + proof::kPresenceTime <= now || !proof::is_connected(presence.process)) continue;
    standing.up.push_back(name);
    if (name == lease.successor) standing.successor = name;
  }
  if (lease.expires > now && proof::is_connected(lease.process)) standing.leader = lease.holder;
  const bool is_free = !term_ && standing.leader.empty();
  polls_while_free_ = is_free ? polls_while_free_ + 1 : 0;
  if (is_free && may_take && (has_first_claim(standing) || polls_while_free_ > proof::kPollsOfCourtesy)) {
    lease = {lease.epoch + 1, candidate_.name, world().running};
    term_ = {lease.epoch, lease.holder};
    standing.successor.clear();
    world().count("terms of a leader");
    proof::cluster().judge.leader_has_clock(world().running->machine.clock_offset);
  }
  if (term_) lease.expires = now + candidate_.lease_time * proof::kSecond;
  if (term_) standing.leader = candidate_.name;
  standing.term = term_;
  if (standing.successor == standing.leader) standing.successor.clear();
  return standing;
}

Result<> Lease::name_successor(const std::string& name) {
  SLUICE_TRY(proof::reach());
  database().lease.successor = name;
  return {};
}

Result<> Lease::release() {
  const auto term = std::exchange(term_, std::nullopt);
  SLUICE_TRY(proof::reach());
  auto& lease = database().lease;
  if (term == Term{lease.epoch, lease.holder}) lease = {.epoch = lease.epoch, .successor = lease.successor};
  return {};
}

}  // namespace sluice::store

// Its rounds are the product's. Only the thread is replaced.
namespace sluice::controller {

Election::Election(net::Loop& loop, const store::Location& location, store::Candidate candidate, Hooks hooks)
    : loop_(loop),
      location_(location.file(), location.url()),
      candidate_(std::move(candidate)),
      hooks_(std::move(hooks)) {
  loop.post([this] { run(); });
}

Election::~Election() = default;

void Election::run() {
  using proof::world;
  publish(take_round(std::exchange(wishes_, std::nullopt).value_or(Wishes{})));
  world().at(world().now() + proof::kElectionRound, world().running, [this] { run(); });
}

}  // namespace sluice::controller
