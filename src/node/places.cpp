#include "node/places.h"

#include <unistd.h>

#include <csignal>

#include "base/text.h"
#include "base/time.h"
#include "log/log.h"
#include "node/spool.h"

namespace sluice::node {
namespace {

// A supervisor that takes longer to answer counts as running.
constexpr std::int64_t kRecoveryMs = 3000;
// The query of measure(). A step's batch node numbers its own from 1.
constexpr std::uint64_t kLocalQuery = 0;

NoteKey note_key(const wire::PlaceKey& key) { return {key.attempt, NoteKind::Place, key.run, key.place}; }

wire::PlaceOutcome failed_to_start(std::string why) { return {.exit = {.code = 1}, .failure = std::move(why)}; }

}  // namespace

wire::Identity identity_of(const net::UserInfo& user) {
  return {user.uid, user.gid, user.groups, user.user, user.home, user.shell};
}

Places::Places(net::Loop& loop, const Options& options, Journal& journal, Spawner& spawner, net::UserDirectory& users)
    : loop_(loop),
      journal_(journal),
      users_(users),
      scripts_(resolve_path(options.spool_folder, kScriptFolder)),
      supervisors_(loop, options, journal, spawner,
                   {.on_news = std::bind_front(&Places::take_news, this),
                    .on_unstarted = std::bind_front(&Places::drop_unstarted, this)}) {}

void Places::recover(OnFinished on_finished, net::Callback on_recovered) {
  for (const NoteKey& noted : journal_.keys(NoteKind::Place)) {
    const wire::PlaceKey key{noted.attempt, noted.run, noted.index};
    const PlaceNote& note = places_[key].note = journal_.get<PlaceNote>(noted).value_or(
        PlaceNote{.outcome = failed_to_start("its note in the node's journal is damaged")});
    if (note.outcome) continue;
    if (!note.script_path.empty()) scripts_.hold(note.script_path);
    supervisors_.adopt(note.supervisor, key);
    sought_.insert(key);
  }
  scripts_.remove_unheld();
  on_recovered_ = [this, on_finished = std::move(on_finished), on_recovered = std::move(on_recovered)] {
    sought_.clear();
    on_finished_ = on_finished;
    on_recovered();
  };
  recovery_timer_ = loop_.after(sought_.empty() ? 0 : kRecoveryMs, on_recovered_);
}

void Places::count_as_found(const wire::PlaceKey& key) {
  if (sought_.erase(key) != 0 && sought_.empty()) recovery_timer_ = loop_.after(0, on_recovered_);
}

void Places::drop_unstarted(const wire::PlaceKey& key) {
  if (!sought_.contains(key)) return take_news(key, failed_to_start("its supervisor ended before it could start"));
  scripts_.release(places_.extract(key).mapped().note.script_path);
  journal_.erase(note_key(key));
  count_as_found(key);
}

void Places::tidy() {
  scripts_.stop_sharing();
  supervisors_.retire_idle();
  if (journal_.flush()) supervisors_.remove_stale_files();
}

void Places::start_script(const wire::PlaceKey& key, const Owner& owner, std::string script, std::string environment) {
  auto path = scripts_.provide(owner, std::move(script));
  if (!path) return refuse(key, failed_to_start(describe(path.error())));
  start({.key = key, .script_path = std::move(*path), .environment = std::move(environment)}, owner, kBatchStep);
}

void Places::start_step(const wire::PlaceKey& key, const Owner& owner, StepId step, std::string launch) {
  start({.key = key, .step = std::move(launch)}, owner, step);
}

void Places::start(wire::StartWork work, const Owner& owner, StepId step) {
  const wire::PlaceKey key = work.key;
  places_[key].note = {.step = step, .script_path = work.script_path};
  if (const UserId self = ::geteuid(); self != 0 && self != owner.uid) {
    return refuse(key, failed_to_start(format("this node's daemon runs only the jobs of user {}", self)));
  }
  if (const auto held = held_.find(key.attempt); held != held_.end()) {
    held->second.emplace_back(std::move(work), owner);
    return;
  }
  users_.look_up(owner.uid, owner.gid, [this, key, work = std::move(work)](const auto& user) mutable {
    Place* place = find_running(key);
    if (place == nullptr || place->refused) return;
    work.user = identity_of(*user);
    if (const auto given = hand_over(*place, std::move(work)); !given) {
      refuse(key, failed_to_start(describe(given.error())));
    }
  });
}

void Places::let_go(AttemptId attempt, const std::string& failure) {
  auto held = held_.extract(attempt);
  if (held.empty()) return;
  for (auto& [work, owner] : held.mapped()) {
    const Place* place = find_running(work.key);
    if (place == nullptr || place->refused) continue;
    failure.empty() ? start(std::move(work), owner, place->note.step) : refuse(work.key, failed_to_start(failure));
  }
}

Result<> Places::hand_over(Place& place, wire::StartWork work) {
  const auto supervisor = supervisors_.find_idle(work.user.uid);
  if (!supervisor) return fail(supervisor.error());
  place.note.supervisor = *supervisor;
  journal_.put(note_key(work.key), place.note);
  SLUICE_TRY(journal_.flush());
  work.job = journal_.bytes({work.key.attempt, NoteKind::Job});
  if (equip_) equip_(work);
  supervisors_.start(*supervisor, std::move(work));
  for (auto& order : std::exchange(place.early_orders, {})) supervisors_.send(*supervisor, std::move(order));
  return {};
}

void Places::refuse(const wire::PlaceKey& key, wire::PlaceOutcome outcome) {
  Place& place = places_[key];
  place.refused = true;
  place.note.supervisor.clear();
  outcome.end_time = wall_clock();
  loop_.post([this, key, outcome = std::move(outcome)] { take_news(key, outcome); });
}

void Places::listen(const wire::PlaceKey& key, const std::shared_ptr<Listener>& listener, bool resume) {
  Place& place = places_.at(key);
  place.listener = listener;
  if (!place.note.outcome && !resume) return;
  const auto news = place.note.outcome ? wire::PlaceNews(*place.note.outcome) : wire::RouteRestored{};
  loop_.post([key, weak = place.listener, news] {
    if (const auto present = weak.lock()) (*present)(key.place, news);
  });
}

Places::Place* Places::find_running(const wire::PlaceKey& key) {
  const auto found = places_.find(key);
  return found == places_.end() || found->second.note.outcome ? nullptr : &found->second;
}

void Places::order(const wire::PlaceKey& key, wire::PlaceOrder order) {
  Place* place = find_running(key);
  if (place == nullptr || place->refused) return;
  if (std::holds_alternative<wire::EndPlace>(order) && !place->deadline && patience_ != 0) {
    place->deadline = loop_.after(patience_ * 1000, [this, key, cause = std::get<wire::EndPlace>(order).cause] {
      take_news(wire::PlaceKey(key),
                wire::PlaceOutcome{
                    .exit = {.signal = SIGKILL}, .end_time = wall_clock(), .ended_by = cause, .unkillable = true});
    });
  }
  if (!place->note.supervisor.empty()) return supervisors_.send(place->note.supervisor, std::move(order));
  if (const auto* end = std::get_if<wire::EndPlace>(&order)) {
    return refuse(key, {.exit = {.signal = static_cast<std::uint32_t>(end->signal)}, .ended_by = end->cause});
  }
  place->early_orders.push_back(std::move(order));
}

void Places::order_all(AttemptId attempt, const wire::PlaceOrder& order) {
  for (const auto& key : running(attempt)) this->order(key, order);
}

void Places::measure(const wire::PlaceKey& key, OnMeasured on_measured) {
  Place* place = find_running(key);
  if (place == nullptr) return loop_.post([on_measured = std::move(on_measured)] { on_measured({}); });
  place->measurements.push_back(std::move(on_measured));
  order(key, wire::MeasurePlace{kLocalQuery});
}

void Places::take_news(const wire::PlaceKey& key, wire::PlaceNews news) {
  count_as_found(key);
  Place* place = find_running(key);
  if (place == nullptr) return;
  if (const auto* outcome = std::get_if<wire::PlaceOutcome>(&news)) return finish(key, *place, *outcome);
  if (auto* measured = std::get_if<wire::PlaceMeasured>(&news); measured != nullptr && measured->query == kLocalQuery) {
    for (const auto& on_measured : std::exchange(place->measurements, {})) on_measured(measured->tasks);
  } else if (const auto listener = place->listener.lock()) {
    (*listener)(key.place, std::move(news));
  }
}

void Places::finish(const wire::PlaceKey& key, Place& place, const wire::PlaceOutcome& outcome) {
  scripts_.release(place.note.script_path);
  place.note = {.step = place.note.step, .outcome = outcome};
  journal_.put(note_key(key), place.note);
  place.deadline.reset();
  if (outcome.unkillable) on_unkillable_(key.attempt, place.note.step);
  if (!outcome.warning.empty()) log::warning("{}", outcome.warning);
  if (on_trouble_ && !(outcome.warning.empty() && outcome.failure.empty())) on_trouble_();
  if (outcome.plugin_fault) on_plugin_fault_(outcome.failure);
  // Any of these calls may release the place.
  const auto listener = place.listener.lock();
  for (const auto& on_measured : std::exchange(place.measurements, {})) on_measured({});
  if (listener) (*listener)(key.place, outcome);
  if (on_finished_) on_finished_(key);
}

const PlaceNote* Places::find(const wire::PlaceKey& key) const {
  const auto found = places_.find(key);
  return found == places_.end() ? nullptr : &found->second.note;
}

std::vector<wire::PlaceKey> Places::running(AttemptId attempt) const {
  std::vector<wire::PlaceKey> keys;
  for (auto place = places_.lower_bound({attempt}); place != places_.end() && place->first.attempt == attempt;
       ++place) {
    if (!place->second.note.outcome) keys.push_back(place->first);
  }
  return keys;
}

void Places::release(const wire::PlaceKey& key) {
  if (find_running(key) != nullptr) return;
  places_.erase(key);
  journal_.erase(note_key(key));
}

void Places::release_all(AttemptId attempt) {
  held_.erase(attempt);
  auto place = places_.lower_bound({attempt});
  while (place != places_.end() && place->first.attempt == attempt) place = places_.erase(place);
}

}  // namespace sluice::node
