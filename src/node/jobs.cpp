#include "node/jobs.h"

#include <algorithm>

#include "base/overloaded.h"
#include "log/log.h"

namespace sluice::node {
namespace {

// The controller sends a job's Launch to all its nodes at once, but some links are slower.
constexpr std::int64_t kLaunchWaitMs = 30'000;

}  // namespace

void Jobs::recover(net::Callback on_recovered) {
  services_.places.set_equipper([this](wire::StartWork& work) {
    if (const Job* job = find(work.key.attempt)) job->equip(work);
  });
  const auto on_finished = [this](const wire::PlaceKey& key) {
    if (Job* job = find(key.attempt)) job->place_finished(key);
  };
  services_.places.recover(on_finished, [this, on_recovered = std::move(on_recovered)] {
    services_.reports.recover();
    for (const NoteKey& key : services_.journal.keys(NoteKind::Job)) {
      auto noted = services_.journal.get<wire::ToNode>(key);
      auto* launch = noted ? std::get_if<wire::Launch>(&*noted) : nullptr;
      if (launch == nullptr) {
        log::error("the journal's note of a job cannot be read");
        continue;
      }
      Job& job = *(jobs_[key.attempt] = std::make_unique<Job>(services_, std::move(*launch)));
      if (job.resume()) {
        log::info("job {} was found again", job.record().id);
      } else {
        forget(key.attempt);
      }
    }
    on_recovered();
  });
}

void Jobs::obey(wire::ToNode order) {
  const auto to_manager = [&](AttemptId component, const auto& message) {
    if (Job* job = manager_of(component)) job->obey(message);
  };
  std::visit(Overloaded{[&](wire::Launch& message) { launch(std::move(message)); },
                        [&](Terminate& message) { terminate(message); },
                        [&](SetSuspended& message) {
                          if (Job* job = find(message.attempt)) job->obey(message);
                        },
                        [&](NumberedOrder& message) {
                          if (is_new(message))
                            std::visit([&](auto& what) { to_manager(what.attempt, what); }, message.what);
                          services_.controller.send(Obeyed{message.serial});
                        },
                        [&](ReviseAttempt& message) {
                          to_manager(attempt_of(*message.job), message);
                          for (const auto& [attempt, job] : jobs_) job->learn_nodes(*message.job);
                        },
                        [&](ForgetAttempt& message) {
                          if (const Job* job = find(message.attempt); job != nullptr && job->is_clear())
                            forget(message.attempt);
                        },
                        [&](StepsCommitted& message) { services_.reports.committed(message.serial); }, [](auto&) {}},
             order);
}

bool Jobs::is_new(const NumberedOrder& order) {
  constexpr NoteKey kKey{.kind = NoteKind::Obeyed};
  if (order.serial <= parse_number<std::uint64_t>(services_.journal.bytes(kKey)).value_or(0)) return false;
  services_.journal.put_bytes(kKey, std::to_string(order.serial));
  return true;
}

void Jobs::launch(wire::Launch launch) {
  const AttemptId attempt = attempt_of(*launch.job);
  if (Job* known = find(attempt)) return known->learn_contacts(std::move(launch.contacts));
  Job& job = *(jobs_[attempt] = std::make_unique<Job>(services_, std::move(launch)));
  if (const auto begun = job.begin(); !begun) {
    log::warning("job {} failed: {}", job.record().id, describe(begun.error()));
    forget(attempt);
    return services_.controller.send(
        AttemptEnded{.attempt = attempt, .exit = {.code = 1}, .failure = describe(begun.error())});
  }
  while (auto waiter = waiters_.extract(attempt)) waiter.mapped().on_job(&job);
}

void Jobs::terminate(const Terminate& order) {
  if (Job* job = find(order.attempt)) return job->obey(order);
  services_.controller.send(AttemptEnded{.attempt = order.attempt});
}

void Jobs::forget(AttemptId attempt) {
  jobs_.erase(attempt);
  services_.reports.forget(attempt);
  services_.places.release_all(attempt);
  services_.journal.erase_attempt(attempt);
}

void Jobs::repeat_reports() const {
  services_.reports.repeat_all();
  for (const auto& [attempt, job] : jobs_) job->repeat_report();
}

Job* Jobs::find(AttemptId attempt) const {
  const auto found = jobs_.find(attempt);
  return found == jobs_.end() ? nullptr : found->second.get();
}

Job* Jobs::find(const JobRef& ref) const {
  const bool by_id_alone = ref.tasks.empty() && !ref.het_offset;
  for (const auto& [attempt, job] : jobs_) {
    const JobRecord& record = job->record();
    if (!job->is_over() && (by_id_alone ? record.id == ref.id : names(ref, record))) return job.get();
  }
  return nullptr;
}

Job* Jobs::manager_of(AttemptId component) const {
  if (Job* job = find(component); job != nullptr && job->manages_steps()) return job;
  const auto is_it = [&](const JobPtr& record) { return attempt_of(*record) == component; };
  for (const auto& [attempt, job] : jobs_) {
    if (job->manages_steps() && std::ranges::any_of(job->launch().components, is_it)) return job.get();
  }
  return nullptr;
}

void Jobs::await(AttemptId attempt, OnJob on_job) {
  if (Job* job = find(attempt)) return on_job(job);
  const auto waiter = waiters_.emplace(attempt, Waiter{std::move(on_job)});
  waiter->second.timeout =
      services_.loop.after(kLaunchWaitMs, [this, waiter] { waiters_.extract(waiter).mapped().on_job(nullptr); });
}

}  // namespace sluice::node
