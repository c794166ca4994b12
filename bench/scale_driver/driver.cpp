#include "driver.h"

#include <algorithm>
#include <stdexcept>

#include "core/advance.h"
#include "core/attempts.h"
#include "core/configure.h"
#include "core/listing.h"
#include "core/nodes.h"
#include "core/submit.h"
#include "core/usage.h"

namespace sluice::bench {
namespace {

// About what arrives during one commit of a busy controller.
constexpr std::size_t kEventsPerCommit = 256;

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(describe(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

Blob blob_of(std::string bytes) {
  auto digest = store::digest_of(bytes);
  return {std::move(digest), std::make_shared<const std::string>(std::move(bytes))};
}

}  // namespace

Driver::Driver(ClusterConfig config, std::string store_path, Workload& workload)
    : config_(std::move(config)), store_path_(std::move(store_path)), workload_(workload) {}

template <class Call>
auto Driver::timed(Call call) {
  const Stopwatch watch;
  auto result = call();
  tally.longest_stall_ms = std::max(tally.longest_stall_ms, watch.ms());
  return result;
}

void Driver::start() {
  store_ = must(store::open_store(store::Location(store_path_)));
  state_ = std::make_unique<core::State>();
  state_->now = now_;
  must(core::restore(state(), config_, "", must(store_->load())));
  must(store_->commit(core::take_batch(state())));
  if (state_->jobs.all().empty()) return;
  const JobId id = state_->jobs.at(state_->jobs.all().rbegin()->first)->id;
  std::vector<JobView> jobs;
  std::vector<StepRecord> steps;
  core::Listing(state(), {.admin = true}, {.jobs = {{id}}}, true, false).next_page(state(), jobs, steps);
  if (jobs.size() != 1) throw std::runtime_error("the last job is missing after the restart");
}

void Driver::register_nodes() {
  for (auto& node : state_->nodes) {
    core::register_node(state(), node, {.incarnation = "1"});
    if (++uncommitted_ >= kEventsPerCommit) commit();
  }
  settle();
}

void Driver::add_accounts(const AccountRecords& records) {
  commit();
  state_->directory.put_all(state_->batch.accounts = records);
  core::follow_directory(state(), records);
  settle();
  commit();
}

void Driver::reconfigure() {
  must(timed([&] { return core::reconfigure(state(), config_, ""); }));
  while (!state_->to_review.empty()) {
    core::advance(state());
    state_->jobs.pack_idle();
  }
}

void Driver::stop() {
  commit();
  state_.reset();
  store_.reset();
}

void Driver::submit(const JobSpec& spec) {
  const auto user = workload_.next_user();
  core::Submission submission{{spec},
                              blob_of(format("#!/bin/sh\nsrun ./model {}\n", user.identity.user)),
                              blob_of(user.identity.user + std::string(3000, 'e'))};
  // Each user has one account, the default.
  if (config_.accounting.enforce_limits) submission.components.front().account.clear();
  must(timed([&] { return core::submit(state(), user, false, submission, {}); }));
  ++pending_;
  settle();
}

void Driver::end_next_job() {
  if (ends_.empty()) throw std::runtime_error("no job runs");
  const auto [time, attempt] = ends_.top();
  ends_.pop();
  state_->now = now_ = std::max(now_, time);
  const core::Job* job = state_->jobs.find(attempt);
  if (job == nullptr || !is_active((*job)->state)) return;
  Stopwatch since_room;
  core::Node& node = *state_->find_node(core::batch_node(**job));
  timed([&] {
    core::node_reports(state(), node, AttemptEnded{.attempt = attempt, .end_time = now_});
    return true;
  });
  ++tally.ends;
  --running_;
  // A job of several nodes frees its room with the last one's report.
  if (!(*job)->completing.empty()) {
    obey_orders();
    since_room = last_report_;
  }
  settle(&since_room);
}

void Driver::settle(const Stopwatch* since_room) {
  for (bool more = true; more;) {
    obey_orders();
    const auto starts_before = tally.starts;
    more = timed([&] { return core::advance(state()); });
    const double elapsed_ms = since_room != nullptr ? since_room->ms() : 0;
    more = more || std::ranges::any_of(state_->effects.orders,
                                       [](const auto& order) { return std::holds_alternative<Terminate>(order.what); });
    obey_orders();
    if (since_room != nullptr && tally.starts > starts_before) {
      tally.decision_ms.push_back(elapsed_ms);
      since_room = nullptr;
    }
  }
  if (++uncommitted_ >= kEventsPerCommit) commit();
}

// The simulated nodes answer at once.
void Driver::obey_orders() {
  while (!state_->effects.orders.empty()) {
    for (const auto& order : std::exchange(state_->effects, {}).orders) {
      if (const auto* launch = std::get_if<core::LaunchOrder>(&order.what)) {
        if (launch->share != launch->job->allocation.batch_share) continue;
        ends_.emplace(now_ + workload_.run_time(launch->job->time_limit - 1), attempt_of(*launch->job));
        ++tally.starts;
        ++running_;
        --pending_;
      } else if (const auto* terminate = std::get_if<Terminate>(&order.what)) {
        if (terminate->cause != EndCause::Finished &&
            core::batch_node(*state_->jobs.at(terminate->attempt.job)) == order.node) {
          ++tally.preemptions;
          --running_;
          ++pending_;
        }
        last_report_ = {};
        timed([&] {
          core::node_reports(state(), *state_->find_node(order.node), AttemptEnded{terminate->attempt});
          return true;
        });
      }
    }
  }
  state_->effects = {};
}

void Driver::commit() {
  uncommitted_ = 0;
  const auto batch = timed([&] { return core::take_batch(state()); });
  timed([&] {
    state_->jobs.pack_idle();
    return true;
  });
  const Stopwatch watch;
  must(store_->commit(batch));
  tally.store_ms += watch.ms();
}

}  // namespace sluice::bench
