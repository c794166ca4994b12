#include "node/step.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <unordered_map>
#include <unordered_set>

#include "base/overloaded.h"
#include "base/time.h"
#include "log/log.h"
#include "model/confinement.h"
#include "node/job.h"

namespace sluice::node {
namespace {

constexpr std::int64_t kMeasureMs = 5000;

// For a follower or a query. Supervisors may still know those of an earlier daemon.
std::uint64_t fresh_number() {
  static std::uint64_t last = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  return ++last;
}

void keep_worse(ExitStatus& worst, ExitStatus exit) {
  if (worst != kOutOfMemoryExit && (exit == kOutOfMemoryExit || shell_status(exit) > shell_status(worst))) worst = exit;
}

void tell(net::Connection& connection, const wire::FromJob& message) { connection.send(wire::encode(message)); }

std::optional<wire::StepEnding> announcement(const std::optional<StepEnd>& end) {
  if (!end || (end->by != EndedBy::Job && end->by != EndedBy::Request)) return std::nullopt;
  return wire::StepEnding{end->order.cause, end->by == EndedBy::Job};
}

}  // namespace

Step::Step(Services& services, Job& job, wire::RunNumber run, const wire::StepLaunch& launch, StepNote note,
           Handlers handlers)
    : services_(services),
      job_(job),
      run_(run),
      layout_(launch.layout),
      kind_(launch.spec.kind),
      no_kill_(launch.spec.no_kill),
      note_(std::move(note)),
      handlers_(std::move(handlers)) {}

void Step::launch(net::ConnectionPtr owner, std::vector<std::string> warnings) {
  open_routes(false);
  follow(std::move(owner), true, std::move(warnings));
  services_.reports.add(job_.attempt(), run_, note_.records);
  watch_deadline();
}

void Step::resume() {
  if (!note_.owner_gone || note_.ended) wait_for_owner();
  if (note_.ended) return;
  open_routes(true);
  services_.reports.add(job_.attempt(), run_, note_.records);
  watch_deadline();
}

void Step::save() { services_.journal.put({job_.attempt(), NoteKind::Step, run_}, note_); }

void Step::open_routes(bool resume) {
  std::unordered_map<std::string_view, const wire::NodeContact*> contacts;
  for (const auto& contact : job_.launch().contacts) contacts[contact.name] = &contact;
  std::vector<std::vector<Target>> targets(layout_.parts.size());
  for (std::uint32_t index = 0; index < layout_.places.size(); ++index) {
    const wire::StepPlace& place = layout_.places[index];
    if (outcomes_.contains(index)) continue;
    Target& target = targets[place.part].emplace_back(Target{index, {place.node}});
    if (const auto* contact = contacts[place.node]) target.contact = {place.node, contact->address, contact->port};
  }
  routes_ = std::make_unique<Fanout>(services_, std::bind_front(&Step::take_news, this));
  if (job_.is_over()) routes_->stop_retrying();
  const std::string& launch = services_.journal.bytes({job_.attempt(), NoteKind::Launch, run_});
  for (std::size_t part = 0; part < targets.size(); ++part) {
    routes_->open(job_, {layout_.parts[part].attempt, run_, layout_.id, std::move(targets[part]), launch, resume});
  }
}

bool Step::is_of(AttemptId attempt, std::optional<StepId> id) const {
  return std::ranges::count(layout_.parts, attempt, &wire::PartLayout::attempt) != 0 &&
         (!id || (kind_ != wire::StepKind::Helper && layout_.id == *id));
}

void Step::follow(net::ConnectionPtr connection, bool as_owner, std::vector<std::string> warnings) {
  const steps::Follower follower = as_owner ? steps::kOwner : fresh_number();
  if (as_owner) owner_timer_.reset();
  connection->receive([this, follower](std::string_view frame) { take_command(follower, frame); },
                      [this, follower](net::CloseCause cause) { lose_follower(follower, cause); });
  const NodeSettings& settings = services_.settings;
  tell(*connection, wire::StepStarted{layout_, std::move(warnings), settings.kill_on_bad_exit, settings.wait_time,
                                      settings.srun_epilog, settings.task_hook_timeout});
  for (const auto& [place, outcome] : outcomes_) {
    if (!outcome.failure.empty()) tell(*connection, wire::PlaceFailed{place, outcome.failure});
  }
  if (const auto ending = announcement(note_.ending)) tell(*connection, *ending);
  if (note_.ended) tell(*connection, *note_.ended);
  followers_[follower] = std::move(connection);
}

void Step::tell_followers(const wire::FromJob& message) const {
  for (const auto& [follower, connection] : followers_) tell(*connection, message);
}

void Step::take_command(steps::Follower follower, std::string_view frame) {
  auto message = wire::decode<wire::ToJob>(frame);
  if (!message && followers_.at(follower)->backlog() == 0) tell(*followers_.at(follower), message.error());
  if (!message || !routes_) return;
  if (auto* stream = std::get_if<wire::ToPlaces>(&*message); stream != nullptr && !stream->places.empty()) {
    routes_->send({std::move(stream->places), wire::StreamOrder{follower, std::move(stream->order)}});
  } else if (const auto* signal = std::get_if<wire::SignalStep>(&*message); signal != nullptr && signal->end) {
    end({{EndCause::Cancelled, signal->signal}, signal->failed ? EndedBy::Failure : EndedBy::Owner});
  } else if (signal != nullptr) {
    routes_->send({{}, wire::SignalPlace{signal->signal}});
  }
}

void Step::lose_follower(steps::Follower follower, net::CloseCause cause) {
  followers_.erase(follower);
  if (follower != steps::kOwner) {
    if (routes_) routes_->send({{}, wire::FollowerLeft{follower}});
  } else if (cause == net::CloseCause::Lost) {
    wait_for_owner();
  } else {
    lose_owner();
  }
}

void Step::wait_for_owner() {
  owner_timer_ = services_.loop.after(note_.owner_gone ? 0 : wire::kOwnerGraceSeconds * 1000, [this] { lose_owner(); });
}

void Step::lose_owner() {
  if (note_.ended) return Handlers(handlers_).on_unwanted(run_);
  note_.owner_gone = true;
  save();
  routes_->send({{}, wire::FollowerLeft{steps::kOwner}});
  if (!note_.ending) end({{EndCause::Cancelled, SIGKILL}, EndedBy::Owner});
}

void Step::signal(AttemptId component, int number) {
  OrderForPlaces order{.order = wire::SignalPlace{number}};
  for (std::uint32_t place = 0; place < layout_.places.size(); ++place) {
    if (layout_.parts[layout_.places[place].part].attempt == component) order.places.push_back(place);
  }
  if (routes_ && !order.places.empty()) routes_->send(order);
}

void Step::end(StepEnd how) {
  if (!routes_) return;
  if (how.by == EndedBy::Job) routes_->stop_retrying();
  if (!note_.ending) {
    note_.ending = how;
    if (const auto ending = announcement(how)) tell_followers(*ending);
  } else if (how.order.signal == SIGKILL) {
    note_.ending->order.signal = SIGKILL;
  } else {
    return;
  }
  save();
  routes_->send({{}, note_.ending->order});
}

void Step::set_time_limit(Seconds limit) {
  if (note_.ended || note_.records.empty()) return;
  const StepRecord& first = note_.records.front();
  // A deadline also holds the time that was spent suspended.
  const Instant start = note_.deadline != 0 ? note_.deadline - first.time_limit : first.start_time;
  note_.deadline = limit > 0 && limit < kForever ? start + limit : 0;
  for (StepRecord& record : note_.records) record.time_limit = limit;
  save();
  services_.reports.add(job_.attempt(), run_, note_.records);
  watch_deadline();
}

void Step::set_suspended(bool suspended) {
  const Instant now = wall_clock();
  const Instant since = std::exchange(suspend_time_, suspended ? now : 0);
  if (since != 0 && note_.deadline != 0) {
    note_.deadline += now - since;
    save();
  }
  watch_deadline();
}

void Step::watch_deadline() {
  deadline_timer_.reset();
  if (note_.deadline == 0 || note_.ended || suspend_time_ != 0) return;
  deadline_timer_ = services_.loop.after((note_.deadline - wall_clock()) * 1000,
                                         [this] { end({{EndCause::TimeLimit, SIGTERM}, EndedBy::Request}); });
}

void Step::revise(const JobRecord& component) {
  std::unordered_set<std::string_view> kept;
  for (const NodeShare& share : component.allocation.shares) kept.insert(share.node);
  bool changed = false;
  for (std::uint32_t index = 0; routes_ && index < layout_.places.size(); ++index) {
    const wire::StepPlace& place = layout_.places[index];
    if (layout_.parts[place.part].attempt != attempt_of(component) || kept.contains(place.node) ||
        outcomes_.contains(index)) {
      continue;
    }
    changed = lost_node_ = true;
    finish_place(index, {.exit = {.signal = SIGKILL}, .failure = format("node {} has left the job", place.node)});
  }
  // Other places may have been reached through those nodes.
  if (changed && routes_) open_routes(true);
}

void Step::take_news(std::uint32_t place, wire::PlaceNews news) {
  std::visit(Overloaded{[&](wire::StreamReport& report) {
                          if (const auto found = followers_.find(report.follower); found != followers_.end()) {
                            tell(*found->second, wire::FromPlace{place, std::move(report.report)});
                            if (found->second->backlog() <= kMaxBacklogBytes) return;
                            found->second->close(net::CloseCause::Lost);
                            lose_follower(report.follower, net::CloseCause::Lost);
                          } else if (report.follower != steps::kOwner) {
                            routes_->send({IndexSet::of(place), wire::FollowerLeft{report.follower}});
                          }
                        },
                        [&](wire::PlaceMeasured& measured) {
                          add_measurement(measured.query, place, std::move(measured.tasks));
                        },
                        [&](wire::PlaceOutcome& outcome) { finish_place(place, std::move(outcome)); },
                        [&](wire::RouteRestored) { restore_place(place); }},
             news);
}

void Step::restore_place(std::uint32_t place) {
  if (note_.owner_gone) routes_->send({IndexSet::of(place), wire::FollowerLeft{steps::kOwner}});
  if (note_.ending) routes_->send({IndexSet::of(place), note_.ending->order});
  tell_followers(wire::PlaceRestored{place});
}

void Step::finish_place(std::uint32_t place, wire::PlaceOutcome outcome) {
  const auto [entry, is_new] = outcomes_.emplace(place, std::move(outcome));
  if (!is_new) return;
  std::vector<std::uint64_t> queries;
  queries.reserve(measurements_.size());
  for (const auto& [query, measurement] : measurements_) queries.push_back(query);
  for (const auto query : queries) add_measurement(query, place, {});
  if (const std::string& why = entry->second.failure; !why.empty()) {
    log::warning("step {}.{} failed on {}: {}", layout_.parts.front().job, step_name(layout_.id),
                 layout_.places[place].node, why);
    tell_followers(wire::PlaceFailed{place, why});
    if (!no_kill_ && !note_.ending) end({{EndCause::Cancelled, SIGKILL}, EndedBy::Failure});
  }
  if (!entry->second.out_of_memory.empty()) note_.out_of_memory = entry->second.out_of_memory;
  if (entry->second.ends_step && !note_.ending) end({{EndCause::Cancelled, SIGKILL}, EndedBy::Failure});
  if (outcomes_.size() == layout_.places.size()) finish();
}

void Step::measure(Places::OnMeasured on_measured) {
  const std::uint64_t query = fresh_number();
  Measurement& measurement = measurements_[query];
  measurement.on_measured = std::move(on_measured);
  measurement.timeout = services_.loop.after(kMeasureMs, [this, query] { finish_measurement(query); });
  for (std::uint32_t place = 0; place < layout_.places.size(); ++place) {
    if (!outcomes_.contains(place)) measurement.awaited.insert(place);
  }
  routes_->send({{}, wire::MeasurePlace{query}});
}

void Step::add_measurement(std::uint64_t query, std::uint32_t place, std::vector<wire::TaskUsage> tasks) {
  const auto found = measurements_.find(query);
  if (found == measurements_.end() || found->second.awaited.erase(place) == 0) return;
  std::ranges::move(tasks, std::back_inserter(found->second.tasks));
  if (found->second.awaited.empty()) finish_measurement(query);
}

void Step::finish_measurement(std::uint64_t query) {
  Measurement measurement = std::move(measurements_.extract(query).mapped());
  std::ranges::sort(measurement.tasks, {}, &wire::TaskUsage::rank);
  measurement.on_measured(std::move(measurement.tasks));
}

void Step::abandon() {
  for (std::uint32_t place = 0; routes_ && place < layout_.places.size(); ++place) {
    finish_place(place, {.exit = {.signal = SIGKILL}, .ended_by = EndCause::Cancelled});
  }
}

JobState Step::final_state(ExitStatus exit) const {
  const auto any = [&](auto has) {
    return std::ranges::any_of(outcomes_, [&](const auto& place) { return has(place.second); });
  };
  const auto ended_by = note_.ending ? std::optional(note_.ending->by) : std::nullopt;
  if (lost_node_) return JobState::NodeFail;
  if (exit == kOutOfMemoryExit) return JobState::OutOfMemory;
  if (ended_by != EndedBy::Job && any([](const auto& outcome) { return !outcome.failure.empty(); }))
    return JobState::Failed;
  // As in Slurm, a step that a signal ended counts as cancelled, whoever sent it.
  if (ended_by == EndedBy::Failure) return exit.signal != 0 ? JobState::Cancelled : JobState::Failed;
  if (any([](const auto& outcome) { return outcome.ended_by.has_value(); })) {
    const bool timed_out = ended_by == EndedBy::Request && note_.ending->order.cause == EndCause::TimeLimit;
    return timed_out ? JobState::Timeout : JobState::Cancelled;
  }
  if (exit.signal != 0) return JobState::Cancelled;
  return exit.code != 0 ? JobState::Failed : JobState::Completed;
}

void Step::finish() {
  ExitStatus exit;
  Instant end_time = 0;
  for (const auto& [place, outcome] : outcomes_) {
    keep_worse(exit, outcome.exit);
    end_time = std::max(end_time, outcome.end_time);
    if (note_.records.empty()) continue;
    // Parts in the same job share a record.
    const AttemptId attempt = layout_.parts[layout_.places[place].part].attempt;
    StepRecord& record = *std::ranges::find(note_.records, attempt, &StepRecord::attempt);
    keep_worse(record.exit, outcome.exit);
    add_usage(record.usage, outcome.usage);
    if (record.tasks > 1) add_spreads(record.spreads, outcome.spreads);
  }
  note_.ended = {final_state(exit), exit};
  for (StepRecord& record : note_.records) {
    record.state = note_.ended->state;
    record.end_time = std::max(end_time != 0 ? end_time : wall_clock(), record.start_time);
  }
  services_.reports.add(job_.attempt(), run_, note_.records);
  save();
  // Places forget that they ran only once no daemon can launch them again.
  if (services_.journal.flush()) routes_->release();
  routes_.reset();
  deadline_timer_.reset();
  tell_followers(*note_.ended);
  if (note_.owner_gone) wait_for_owner();
  handlers_.on_ended(*this);
}

}  // namespace sluice::node
