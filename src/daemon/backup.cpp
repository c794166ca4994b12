// sluice backup and sluice restore
#include "store/backup.h"

#include <algorithm>

#include "base/address.h"
#include "base/time.h"
#include "daemon/running.h"
#include "daemon/verbs.h"
#include "wire/packed_job.h"

namespace sluice::daemon {
namespace {

// More than a cluster is likely to have used since the backup, in case the replaced store cannot tell.
constexpr JobId kSkippedIds = 1'000'000;
constexpr std::uint64_t kSkippedSerials = 1 << 28;

Counters counters_after(const Counters& restored, const Counters& replaced) {
  return {// Epochs rise by one with each start, so the clock is ahead of any that a node has seen.
          .epoch = std::max({restored.epoch, replaced.epoch, static_cast<std::uint64_t>(wall_clock())}),
          .next_key = std::max(restored.next_key + kSkippedSerials, replaced.next_key),
          .next_job_id = std::max(restored.next_job_id + kSkippedIds, replaced.next_job_id),
          .last_event = std::max(restored.last_event, replaced.last_event)};
}

std::vector<JobPtr> with_pending_held(const std::vector<JobHandle>& jobs) {
  std::vector<JobPtr> changed;
  for (const auto& handle : jobs) {
    const JobPtr job = wire::unpack(handle);
    if (job->state != JobState::Pending || job->hold != Hold::None) continue;
    auto held = std::make_shared<JobRecord>(*job);
    held->hold = Hold::User;
    held->priority = 0;
    changed.push_back(std::move(held));
  }
  return changed;
}

}  // namespace

Result<> back_up(const ClusterFolder& folder, const Arguments& arguments) {
  const auto setup = folder.read_setup();
  if (!setup) return fail(setup.error());
  const auto target = real_path(arguments.files.front());
  if (const auto own = real_path(setup->store_path); target == own || target.starts_with(own + "-")) {
    return fail(format("{} belongs to the store itself", target));
  }
  const auto existing = arguments.force ? store::Existing::Replace : store::Existing::Refuse;
  SLUICE_TRY(store::back_up(store_of(*setup), target, existing));
  say(arguments, format("The backup {} is written and verified.", target));
  if (!is_loopback(setup->listen_address)) {
    say(arguments, format("It has no key. Keep a copy of {}, or after its loss every host must join again.",
                          folder.authority_path()));
  }
  return {};
}

Result<> restore(const ClusterFolder& folder, const Arguments& arguments) {
  if (!folder.has_setup()) {
    return fail(format("{} holds no cluster; first run 'sluice up --no-start --conf FILE' with the site's slurm.conf",
                       folder.path()));
  }
  const auto setup = folder.read_setup();
  const auto lock = setup ? folder.lock() : fail(setup.error());
  if (!lock) return fail(lock.error());
  if (!running(folder, {the_controller()}).empty()) return fail("the controller runs; 'sluice down' stops it");
  SLUICE_TRY(make_folders(std::string(folder_of(setup->store_path)), 0700));
  Batch batch;
  const auto kept = store::restore(real_path(arguments.files.front()), store_of(*setup),
                                   [&](const StoredState& state, const Counters& replaced) {
                                     batch.counters = counters_after(state.counters, replaced);
                                     if (!arguments.run_pending) batch.jobs = with_pending_held(state.jobs);
                                     batch.nodes = state.nodes;
                                     for (auto& node : batch.nodes) node.from_backup = true;
                                     return batch;
                                   });
  if (!kept) return fail(kept.error());
  say(arguments, format("The backup is restored. Job ids go on from {}.", batch.counters->next_job_id));
  if (!kept->empty()) say(arguments, format("The store that it replaces is kept as {}.", *kept));
  if (!batch.jobs.empty()) {
    say(arguments, format("Its pending jobs ({}) may have run since, so they are held until 'scontrol release'.",
                          batch.jobs.size()));
  }
  if (kept->empty() && !is_loopback(setup->listen_address)) {
    say(arguments, format("On a new host, put the old controller's key in the place of {}. Other hosts trust no other.",
                          folder.authority_path()));
  }
  say(arguments, "'sluice up' starts the cluster.");
  return {};
}

}  // namespace sluice::daemon
