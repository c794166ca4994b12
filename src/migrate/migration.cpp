#include "migrate/migration.h"

#include <unistd.h>

#include <algorithm>

#include "base/random.h"
#include "base/text.h"
#include "base/time.h"
#include "controller/reservation_names.h"
#include "core/reservation_edit.h"
#include "core/submit.h"
#include "migrate/records.h"
#include "migrate/reservations.h"
#include "model/limits.h"
#include "net/user_directory.h"
#include "store/past_records.h"
#include "wire/codec.h"

namespace sluice::migrate {
namespace {

constexpr std::size_t kSaltBytes = 16;
constexpr int kRecordPatience = 120;

// slurmctld hands its records to slurmdbd some seconds late.
Result<> await_records(const Slurm& slurm) {
  for (int tries = 0; slurm.has_accounting(); ++tries) {
    const auto figures = slurm.ask({"sdiag"});
    if (!figures) return fail(figures.error());
    if (!figures->contains("DBD Agent queue size:") || figures->contains("DBD Agent queue size: 0\n")) break;
    if (tries == kRecordPatience) return fail("Slurm has records that its slurmdbd has not taken yet; see sdiag");
    ::sleep(1);
  }
  return {};
}

Result<> list_left_behind(const Slurm& slurm, Survey& found) {
  auto& lines = found.left_behind;
  if (!slurm.has_accounting()) lines.emplace_back("accounts and history: Slurm runs without slurmdbd");
  const auto drains = slurm.ask({"sinfo", "-ahR", "-o", "%N: %E"});
  const auto triggers = drains ? slurm.ask({"strigger", "--get", "--noheader"}) : drains;
  if (!triggers) return fail(triggers.error());
  for (const auto line : split(*drains, "\n")) lines.push_back(format("the drain of {}", printable(line)));
  if (const auto count = split(*triggers, "\n").size(); count != 0) lines.push_back(format("triggers: {}", count));
  if (!found.queue.started.empty()) lines.emplace_back("the jobs that run; migrate again once they have ended");
  return {};
}

class Mover {
 public:
  Mover(core::State& state, store::Database& database, Outcome& outcome)
      : state_(state), database_(database), outcome_(outcome) {}

  void add_reservation(const EditReservation& typed) {
    if (state_.reservations.find(typed.name) != nullptr) return;
    const auto made = create(typed);
    if (made) ++outcome_.reservations;
    if (!made)
      outcome_.left_behind.push_back(format("reservation {}: {}", printable(typed.name), describe(made.error())));
  }

  Result<> add_jobs(const std::vector<PendingJob>& jobs) {
    std::map<const PendingJob*, std::string> waiting;
    for (const auto& job : jobs) {
      const auto standing = standing_of(job);
      if (!standing) return fail(standing.error());
      if (*standing == Standing::New && job.obstacle.empty()) waiting[&job];
      if (*standing == Standing::New && !job.obstacle.empty()) leave(job, job.obstacle);
      if (*standing == Standing::Taken) leave(job, "a job that was submitted here has its id");
      if (*standing == Standing::Here || *standing == Standing::Ended) ++outcome_.here_already;
      if (*standing == Standing::Here && drop_departed_tasks(job)) offer(job);
    }
    // A job may have been made to depend on a later one.
    for (std::size_t before = 0; before != waiting.size();) {
      before = waiting.size();
      for (auto next = waiting.begin(); next != waiting.end();) {
        const auto added = add(*next->first);
        if (!added) next->second = describe(added.error());
        next = added ? waiting.erase(next) : std::next(next);
      }
    }
    for (const auto& [job, cause] : waiting) leave(*job, cause);
    std::ranges::sort(outcome_.to_release);
    return {};
  }

 private:
  enum class Standing : std::uint8_t { New, Here, Ended, Taken };

  Result<> create(EditReservation edit) {
    for (auto& change : edit.changes) {
      auto setting = read_reservation_setting(change, edit.asked_at);
      if (!setting) return fail(setting.error());
      change = std::move(*setting);
    }
    const auto checked = controller::check_names(std::move(edit));
    if (!checked) return fail(checked.error());
    SLUICE_TRY(
        core::edit_reservation(state_, {.identity = {.user = "root"}, .admin = true}, checked->edit, checked->members));
    return {};
  }

  Result<Standing> standing_of(const PendingJob& job) {
    const auto is_it = [&](UserId uid, Instant submit_time) {
      return uid == job.owner.uid && submit_time == job.submit_time;
    };
    if (const auto* live = state_.jobs.find(job.id)) {
      if (!is_it((*live)->owner.uid, (*live)->submit_time)) return Standing::Taken;
      return (*live)->state == JobState::Pending ? Standing::Here : Standing::Ended;
    }
    const auto past = store::attempts_with_id(database_, job.id);
    if (!past) return fail(past.error());
    if (std::ranges::any_of(*past, [&](const auto& one) { return is_it(one.uid, one.submit_time); }))
      return Standing::Ended;
    if (state_.jobs.id_in_use(job.id)) return Standing::Ended;
    const bool is_taken =
        std::ranges::any_of(*past, [&](const auto& one) { return one.submit_time > job.submit_time; });
    return is_taken ? Standing::Taken : Standing::New;
  }

  // Tasks that Slurm has started or cancelled since the array came must not run here. False if some are left.
  bool drop_departed_tasks(const PendingJob& job) {
    if (state_.jobs.find_array(job.id) == nullptr) return true;
    const auto listed = job.components.empty() ? "" : job.components.front().array;
    const auto pending = IndexSet::parse(split_once(listed, '%').before, kMaxArrayIndex).value_or(IndexSet{});
    std::vector<std::string> left;
    for (const auto key : state_.jobs.resolve({.id = job.id})) {
      auto& part = state_.jobs.at(key);
      if (!part->array || part->state != JobState::Pending) continue;
      const auto kept = part->array->tasks.intersection(pending);
      if (kept.empty()) {
        left.push_back(part->array->tasks.to_string());
      } else if (kept.size() != part->array->tasks.size()) {
        state_.jobs.change(part, [&](JobRecord& record) { record.array->tasks = kept; });
      }
    }
    if (!left.empty()) {
      outcome_.doubts.push_back(
          format("job {}: Slurm may have run its tasks {}, so it is not in the list to release", job.id, join(left)));
    }
    return left.empty();
  }

  Blob blob_of(UserId owner, std::string bytes) const {
    auto digest = store::digest_of(format("{}{}:{}", salt_, owner, store::digest_of(bytes)));
    return {std::move(digest), std::make_shared<const std::string>(std::move(bytes))};
  }

  Result<> add(const PendingJob& job) {
    const auto user = net::describe_user(job.owner.uid, job.owner.gid);
    if (!user.known) return fail(format("this host does not know its owner, uid {}", user.uid));
    if (job.id < state_.config->first_job_id || job.id > state_.config->max_job_id)
      return fail("its id is not between FirstJobId and MaxJobId");
    for (JobId id = job.id; id < job.id + job.components.size(); ++id) {
      if (state_.jobs.id_in_use(id)) return fail("a job that was submitted here has its id");
    }
    // Slurm has judged its privileges, and the site's filters have seen it.
    core::Submission submission{.components = job.components,
                                .script = blob_of(user.uid, job.script),
                                .environment = blob_of(user.uid, wire::encode(job.environment)),
                                .vetted = true};
    const core::Actor owner{
        .identity = {user.uid, user.gid, user.user, user.group}, .groups = user.group_names, .admin = user.uid == 0};
    const auto next = std::exchange(state_.counters.next_job_id, job.id);
    const auto accepted = core::submit(state_, owner, false, std::move(submission), {});
    state_.counters.next_job_id = next;
    if (!accepted) return fail(accepted.error());
    for (auto* part : state_.jobs.components(*state_.jobs.find(accepted->id))) {
      state_.jobs.change(*part, [&](JobRecord& record) {
        record.submit_time = job.submit_time;
        record.hold = std::max(job.hold, Hold::User);
      });
    }
    ++outcome_.jobs;
    offer(job);
    for (const auto& doubt : job.doubts) outcome_.doubts.push_back(format("job {}: {}", job.id, doubt));
    return {};
  }

  void offer(const PendingJob& job) {
    if (job.hold == Hold::None) outcome_.to_release.push_back(job.id);
  }
  void leave(const PendingJob& job, std::string_view cause) {
    outcome_.left_behind.push_back(format("job {}: {}", job.id, printable(cause)));
  }

  core::State& state_;
  store::Database& database_;
  Outcome& outcome_;
  std::string salt_ = random_bytes(kSaltBytes);
};

}  // namespace

// The queue is read before the history, so that a job that ends meanwhile is in at least one.
Result<Survey> survey(const Slurm& slurm, Instant since) {
  SLUICE_TRY(await_records(slurm));
  const auto now = wall_clock();
  auto queue = read_queue(slurm, now);
  if (!queue) return fail(queue.error());
  auto reservations = read_reservations(slurm, wall_clock());
  if (!reservations) return fail(reservations.error());
  auto files = slurm.has_accounting() ? export_records(slurm, since, now) : std::vector<std::string>();
  if (!files) return fail(files.error());
  Survey found{std::move(*files), slurm.delimiter(), std::move(*reservations), std::move(*queue),
               parse_number<JobId>(slurm.setting("NEXT_JOB_ID")).value_or(0)};
  for (const auto& job : found.queue.pending)
    found.next_job_id = std::max<JobId>(found.next_job_id, job.id + std::max<std::size_t>(job.components.size(), 1));
  SLUICE_TRY(list_left_behind(slurm, found));
  return found;
}

Result<Outcome> bring(const Survey& found, importer::Import task) {
  Outcome outcome;
  task.files = found.record_files;
  task.delimiter = found.delimiter;
  task.then = [&](core::State& state, store::Database& database) -> Result<> {
    Mover mover(state, database, outcome);
    state.counters.next_job_id = std::max(state.counters.next_job_id, found.next_job_id);
    for (const auto& reservation : found.reservations) mover.add_reservation(reservation);
    SLUICE_TRY(mover.add_jobs(found.queue.pending));
    state.batch.counters = state.counters;
    return {};
  };
  const auto records = importer::import_files(task);
  if (!records) return fail(records.error());
  outcome.records = *records;
  outcome.left_behind.insert(outcome.left_behind.end(), found.left_behind.begin(), found.left_behind.end());
  return outcome;
}

}  // namespace sluice::migrate
