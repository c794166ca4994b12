#include "node/job.h"

#include <algorithm>
#include <csignal>

#include "base/hostlist.h"
#include "base/time.h"
#include "log/log.h"
#include "node/energy.h"

namespace sluice::node {
namespace {

// Beyond KillWait for a step's processes, and KillWait again for its output.
constexpr Seconds kStepsGraceSeconds = 15;
constexpr std::int64_t kSrunReturnMs = 3000;
// A clean-up that takes less needs no report, and no commit, of its own.
constexpr std::int64_t kQuickCleanUpMs = 50;

}  // namespace

Result<> Job::begin() {
  ScriptNote script{std::exchange(launch_.script, {}), std::exchange(launch_.environment, {})};
  save_launch();
  // The next daemon would be sent an attempt that has no note again, though its Prolog and Epilog had run.
  if (runs_script()) SLUICE_TRY(services_.journal.flush());
  log::info("job {} starts, as user {}", record().id, record().owner.uid);
  if (runs_script()) script_ = std::move(script);
  const bool is_wanted_at_once = script_ || record().spec->kind == JobKind::Srun || !record().preparing.empty();
  if (is_wanted_at_once || services_.hooks->at_allocation) staging_.prepare();
  proceed();
  if (script_) services_.journal.put({attempt(), NoteKind::Script}, *script_);
  return {};
}

void Job::proceed() {
  if (const auto& failure = staging_.unprepared(); failure && !end_) return fail_unprepared(*failure);
  if (end_) return report_if_clear();
  if (!staging_.is_prepared()) return;
  repeat_report();
  services_.places.let_go(attempt());
  start_script();
}

void Job::start_script() {
  const auto is_prepared = [](const JobPtr& component) { return component->preparing.empty(); };
  if (!script_ || end_ || !staging_.is_prepared()) return;
  if (!is_prepared(launch_.job) || !std::ranges::all_of(launch_.components, is_prepared)) return;
  auto [script, environment] = std::move(*script_);
  script_.reset();
  if (const NoteKey key{attempt(), NoteKind::Script}; !services_.journal.bytes(key).empty())
    services_.journal.erase(key);
  services_.places.start_script(script_key(), record().owner, std::move(script), std::move(environment));
  if (suspended_) services_.places.order(script_key(), wire::SuspendPlace{true});
}

void Job::fail_unprepared(const StageFailure& failure) {
  end_ = {.order = {EndCause::Cancelled, SIGKILL},
          .report = {.attempt = attempt(), .exit = {.code = 1}, .failure = failure.why, .unprepared = failure}};
  // Before any step fails of it, and takes the script with it.
  report_cleaning();
  services_.places.let_go(attempt(), failure.why);
  // After those steps have been told why.
  cleaning_notice_ = services_.loop.after(0, [this] { stop_everything(); });
}

void Job::report_cleaning() {
  if (!end_ || is_clear()) return;
  end_->report.cleaning = true;
  services_.journal.put({attempt(), NoteKind::End}, *end_);
  repeat_report();
}

const NodeShare* Job::own_share() const {
  const auto& shares = record().allocation.shares;
  const auto share = std::ranges::find(shares, services_.options.name, &NodeShare::node);
  return share == shares.end() ? nullptr : &*share;
}

ExitStatus Job::exit() const {
  if (!end_) return {};
  return end_->report.exit != ExitStatus{} ? end_->report.exit : end_->told_exit;
}

ExitStatus Job::derived_exit() const {
  return end_ ? std::ranges::max(worst_step_, end_->told_derived_exit, {}, shell_status) : worst_step_;
}

void Job::save_launch() const { services_.journal.put({attempt(), NoteKind::Job}, wire::ToNode(launch_)); }

bool Job::resume() {
  end_ = services_.journal.get<EndNote>({attempt(), NoteKind::End});
  const bool has_steps = !services_.journal.keys(NoteKind::Counters, attempt()).empty();
  const PlaceNote* script = services_.places.find(script_key());
  if (script == nullptr) script_ = services_.journal.get<ScriptNote>({attempt(), NoteKind::Script});
  staging_.recover();
  if (runs_script() && script == nullptr && !script_ && !end_) {
    if (!has_steps) return false;
    services_.places.refuse(script_key(),
                            {.exit = {.code = 1}, .failure = "the node's daemon died before the script started"});
  }
  if (has_steps) {
    steps().for_all([this](const Step& step) {
      if (!step.is_running()) step_ended(step);
    });
  }
  if (end_) {
    stop_everything();
  } else if (script != nullptr && script->outcome) {
    place_finished(script_key());
  } else {
    if (script_ || staging_.has_begun() || !record().preparing.empty()) staging_.prepare();
    proceed();
  }
  return true;
}

std::vector<JobPtr> Job::components() const {
  return launch_.components.empty() ? std::vector{launch_.job} : launch_.components;
}

bool Job::has_node(const std::string& name) const {
  return std::ranges::any_of(components(), [&](const JobPtr& component) {
    const auto nodes = expand_hostlist(component->allocation.node_list);
    return nodes && std::ranges::count(*nodes, name) != 0;
  });
}

void Job::learn_nodes(const JobRecord& revised) {
  bool is_news = false;
  const auto learn = [&](JobPtr& known) {
    if (attempt_of(*known) != attempt_of(revised) || known->allocation.node_list == revised.allocation.node_list)
      return;
    auto smaller = std::make_shared<JobRecord>(*known);
    smaller->allocation.node_list = revised.allocation.node_list;
    known = std::move(smaller);
    is_news = true;
  };
  learn(launch_.job);
  std::ranges::for_each(launch_.components, learn);
  if (is_news) save_launch();
}

bool Job::lacks_contacts() const {
  return std::ranges::any_of(launch_.contacts, [&](const wire::NodeContact& contact) {
    return contact.port == 0 && contact.name != services_.options.name;
  });
}

void Job::learn_contacts(std::vector<wire::NodeContact> contacts) {
  if (!lacks_contacts()) return;
  launch_.contacts = std::move(contacts);
  save_launch();
  if (steps_) steps_->revise(launch_.job);
}

bool Job::manages_steps() const { return launch_.is_batch_node && (!record().het || record().het->offset == 0); }

const wire::NodeContact* Job::manager_contact() const {
  if (launch_.components.empty()) return record().het || launch_.contacts.empty() ? nullptr : &launch_.contacts.front();
  const Allocation& leader = launch_.components.front()->allocation;
  if (leader.batch_share >= leader.shares.size()) return nullptr;
  const auto contact =
      std::ranges::find(launch_.contacts, leader.shares[leader.batch_share].node, &wire::NodeContact::name);
  return contact == launch_.contacts.end() ? nullptr : &*contact;
}

StepManager& Job::steps() {
  if (!steps_) steps_ = std::make_unique<StepManager>(services_, *this);
  return *steps_;
}

void Job::start_place(const wire::PlaceKey& key, StepId step, const std::string& launch) {
  Places& places = services_.places;
  if (places.find(key) != nullptr) return;
  if (end_) return places.refuse(key, {.exit = {.signal = SIGKILL}, .ended_by = end_->order.cause});
  if (!staging_.prepare()) places.hold(attempt());
  places.start_step(key, record().owner, step, launch);
  if (suspended_) places.order(key, wire::SuspendPlace{true});
}

void Job::place_finished(const wire::PlaceKey& key) {
  if (key == script_key() && !end_) return end({EndCause::Finished, SIGKILL});
  report_if_clear();
}

void Job::step_ended(const Step& step) {
  if (const auto& ended = step.note().ended; ended && step.kind() == wire::StepKind::Tasks) {
    worst_step_ = std::ranges::max(worst_step_, ended->exit, {}, shell_status);
  }
  if (const std::string& starved = step.note().out_of_memory; !starved.empty())
    services_.journal.put_bytes({attempt(), NoteKind::Starved}, starved);
  const bool is_own_step =
      record().spec->kind == JobKind::Srun && step.kind() == wire::StepKind::Tasks && step.is_of(attempt(), 0);
  if (!is_own_step || is_clear()) return report_if_clear();
  const StepNote& note = step.note();
  if (end_) {
    end_->report.exit = note.ended->exit;
    return report_if_clear();
  }
  const bool interrupted = note.ending && note.ending->by == EndedBy::Owner && note.ended->state == JobState::Cancelled;
  end({EndCause::Finished, SIGKILL}, note.ended->exit, interrupted);
}

void Job::obey(const Terminate& order) {
  if (is_clear()) return repeat_report();
  if (end_ && !order.kill_at_once) return;
  log::info("job {} is being ended", record().id);
  if (!end_) end_ = {{order.cause}, {.attempt = attempt()}, false, order.exit, order.derived_exit};
  end({end_->order.cause, order.kill_at_once ? SIGKILL : SIGTERM});
}

void Job::end(wire::EndPlace order, ExitStatus exit, bool cancelled) {
  if (!end_) end_ = {.report = {.attempt = attempt(), .exit = exit, .cancelled = cancelled}};
  end_->order = order;
  stop_everything();
  if (!is_clear()) services_.journal.put({attempt(), NoteKind::End}, *end_);
}

void Job::stop_everything() {
  if (steps_) steps_->end_all(end_->order);
  services_.places.order_all(attempt(), end_->order);
  report_if_clear();
  if (is_clear() || !steps_) return;
  // A node that has gone silent must not keep this one from new work.
  const Seconds patience = 2 * services_.settings.kill_wait + kStepsGraceSeconds;
  steps_deadline_ =
      services_.loop.after(patience * 1000, [this] { steps_->for_running([](Step& step) { step.abandon(); }); });
}

// Once the job is forgotten here, an srun that was cut off cannot learn how its step ended. A script's have died with
// it.
bool Job::waits_for_an_srun() {
  if (runs_script() || sruns_missed_ || !steps_ || !steps_->any_awaits_owner()) return false;
  if (sruns_deadline_) return true;
  sruns_deadline_ = services_.loop.after(kSrunReturnMs, [this] {
    sruns_missed_ = true;
    report_if_clear();
  });
  return true;
}

// A script that fails after one of its steps has run out of memory has failed of that.
void Job::explain_by_memory(AttemptEnded& report) const {
  if (!report.failure.empty() || report.exit == ExitStatus{} || end_->order.cause != EndCause::Finished) return;
  const PlaceNote* script = services_.places.find(script_key());
  if (script != nullptr) report.failure = script->outcome->out_of_memory;
  if (report.failure.empty()) report.failure = services_.journal.bytes({attempt(), NoteKind::Starved});
  report.out_of_memory = !report.failure.empty();
}

void Job::report_if_clear() {
  if (!end_ || is_clear() || (steps_ && steps_->any_running()) || !services_.places.running(attempt()).empty()) return;
  if (waits_for_an_srun()) return;
  AttemptEnded& report = end_->report;
  if (report.end_time == 0) report.end_time = wall_clock();
  const PlaceNote* script = services_.places.find(script_key());
  if (script != nullptr) {
    report.exit = script->outcome->exit;
    report.usage = script->outcome->usage;
    report.failure = script->outcome->failure;
    if (script->outcome->end_time != 0) report.end_time = script->outcome->end_time;
  }
  // A time within the limit would tell the controller that the job was not cut off, and this clock may be behind.
  if (end_->order.cause == EndCause::TimeLimit && (script == nullptr || script->outcome->ended_by)) report.end_time = 0;
  explain_by_memory(report);
  if (!staging_.clean_up()) {
    if (report.cleaning || cleaning_notice_) return;
    // The job's other nodes stop their work, and begin their own clean-up, only once the controller knows.
    const bool has_others = launch_.is_batch_node && (record().het || record().allocation.shares.size() > 1);
    // srun is about to give up the job, and knows only its exit code.
    const bool is_urgent = has_others || !report.failure.empty();
    cleaning_notice_ = services_.loop.after(is_urgent ? 0 : kQuickCleanUpMs, [this] { report_cleaning(); });
    return;
  }
  cleaning_notice_.reset();
  report.cleaning = false;
  report.unclean = staging_.unclean();
  report.joules = joules_of(services_.journal, attempt());
  report.steps = services_.reports.take(attempt());
  end_->complete = true;
  steps_deadline_.reset();
  services_.journal.put({attempt(), NoteKind::End}, *end_);
  if (report.failure.empty()) {
    log::info("job {} has ended here, with status {}:{}", record().id, report.exit.code, report.exit.signal);
  } else {
    log::warning("job {} failed: {}", record().id, report.failure);
  }
  repeat_report();
}

void Job::repeat_report() const {
  if (end_ && (end_->complete || end_->report.cleaning)) services_.controller.send(end_->report);
  if (!end_ && staging_.is_prepared() && !record().preparing.empty())
    services_.controller.send(AttemptPrepared{attempt()});
}

void Job::obey(const SetSuspended& order) {
  suspended_ = order.suspended;
  services_.places.order_all(attempt(), wire::SuspendPlace{suspended_});
  if (steps_) steps_->set_suspended(suspended_);
}

void Job::for_steps(AttemptId component, std::optional<StepId> id, const std::function<void(Step&)>& act) {
  if (!steps_) return;
  steps_->for_running([&](Step& step) {
    if (step.kind() != wire::StepKind::Helper && step.is_of(component, id)) act(step);
  });
}

void Job::obey(const SignalAttempt& order) {
  const wire::EndPlace end{EndCause::Cancelled, order.signal.value_or(SIGTERM)};
  const bool ends = !order.signal || *order.signal == SIGKILL;
  if (order.attempt == attempt() && (order.step ? *order.step == kBatchStep : order.scope != SignalScope::Steps)) {
    const bool script_only = !order.step && order.scope == SignalScope::Batch;
    services_.places.order(script_key(),
                           order.signal ? wire::PlaceOrder(wire::SignalPlace{*order.signal, script_only}) : end);
  }
  if (!order.step && order.scope == SignalScope::Batch) return;
  for_steps(order.attempt, order.step, [&](Step& step) {
    if (ends) return step.end({end, EndedBy::Request});
    step.signal(order.attempt, *order.signal);
  });
}

void Job::obey(const ReviseAttempt& order) {
  const AttemptId revised = attempt_of(*order.job);
  if (revised == attempt()) launch_.job = order.job;
  for (JobPtr& component : launch_.components) {
    if (attempt_of(*component) == revised) component = order.job;
  }
  save_launch();
  if (steps_) steps_->revise(order.job);
  start_script();
}

void Job::obey(const LimitStep& order) {
  for_steps(order.attempt, order.step, [&](Step& step) { step.set_time_limit(order.time_limit); });
}

void Job::obey(const NotifyAttempt& order) {
  if (runs_script()) return services_.places.order(script_key(), wire::NoticeForPlace{order.message});
  for_steps(order.attempt, std::nullopt, [&](Step& step) { step.tell_followers(wire::StepNotice{order.message}); });
}

}  // namespace sluice::node
