#include "node/step_manager.h"

#include <algorithm>
#include <tuple>

#include "base/overloaded.h"
#include "base/time.h"
#include "log/log.h"
#include "node/display_exchange.h"
#include "node/gather.h"
#include "node/job.h"

namespace sluice::node {
namespace {

// Well within a frame, since a note that the journal cannot read back would cost the node all its jobs.
constexpr std::size_t kMaxStepBytes = 16 << 20;

std::vector<steps::NodeFacts> facts_of(const std::vector<wire::NodeContact>& contacts) {
  std::vector<steps::NodeFacts> facts;
  facts.reserve(contacts.size());
  for (const auto& contact : contacts) facts.push_back({contact.name, contact.threads_per_core, contact.features});
  return facts;
}

bool need_the_same(const wire::StepSpec& a, const wire::StepSpec& b) {
  const auto needs = [](const wire::PartSpec& part) {
    return std::tie(part.het_offset, part.resources, part.exact, part.whole, part.sharing, part.relative, part.hint,
                    part.tasks_inherited, part.nodes_inherited);
  };
  return a.kind == b.kind && std::ranges::equal(a.parts, b.parts, {}, needs, needs);
}

}  // namespace

StepManager::StepManager(Services& services, Job& job)
    : services_(services),
      job_(job),
      counters_(services.journal.get<CountersNote>({job.attempt(), NoteKind::Counters}).value_or(CountersNote{})),
      allocator_(job.components(), facts_of(job.launch().contacts), services.settings, counters_.next_ids) {
  for (const NoteKey& key : services.journal.keys(NoteKind::Step, job.attempt())) {
    auto note = services.journal.get<StepNote>(key);
    const auto launch = services.journal.get<wire::StepLaunch>({key.attempt, NoteKind::Launch, key.run});
    if (!note || !launch) continue;
    Step& step = add(key.run, *launch, std::move(*note));
    if (step.is_running()) allocator_.restore(step.layout());
    step.resume();
  }
}

Step& StepManager::add(wire::RunNumber run, const wire::StepLaunch& launch, StepNote note) {
  Step::Handlers handlers{.on_ended =
                              [this](const Step& step) {
                                --running_;
                                allocator_.release(step.layout());
                                job_.step_ended(step);
                                retry_waiting();
                              },
                          .on_unwanted =
                              [this](wire::RunNumber unwanted) {
                                erase_notes(unwanted);
                                steps_.erase(unwanted);
                              }};
  if (!note.ended) ++running_;
  return *(steps_[run] = std::make_unique<Step>(services_, job_, run, launch, std::move(note), std::move(handlers)));
}

void StepManager::erase_notes(wire::RunNumber run) {
  services_.journal.erase({job_.attempt(), NoteKind::Step, run});
  services_.journal.erase({job_.attempt(), NoteKind::Launch, run});
}

void StepManager::serve(net::ConnectionPtr connection, std::uint32_t component) {
  const auto command = commands_.insert(commands_.end(), {std::move(connection), component});
  command->connection->receive([this, command](std::string_view frame) { take(command, frame); },
                               [this, command](net::CloseCause) { commands_.erase(command); });
}

void StepManager::take(CommandAt command, std::string_view frame) {
  auto message = wire::decode<wire::ToJob>(frame);
  if (!message) return turn_away(command, message.error());
  if (command->waiting) {
    const auto* signal = std::get_if<wire::SignalStep>(&*message);
    if (signal != nullptr && signal->end)
      turn_away(command, {ErrorCode::Other, "the step was cancelled while it waited"});
    return;
  }
  std::visit(
      Overloaded{[&](wire::CreateStep& request) { create(command, std::move(request)); },
                 [&](const wire::AttachStep& request) { attach(command, request.step); },
                 [&](wire::UseDisplay& request) {
                   if (!job_.is_over() && !job_.record().spec->x11.empty()) {
                     services_.displays->take(job_.attempt(), command->connection, std::move(request));
                   }
                   commands_.erase(command);
                 },
                 [&](const wire::ListUsage& request) {
                   list_usage(*command, request.step);
                   commands_.erase(command);
                 },
                 [&](const auto&) { turn_away(command, {ErrorCode::Malformed, "this connection has no step"}); }},
      *message);
}

void StepManager::turn_away(CommandAt command, Error error) {
  command->connection->send(wire::encode(wire::FromJob(std::move(error))));
  commands_.erase(command);
}

void StepManager::create(CommandAt command, wire::CreateStep request) {
  if (request.token.empty()) return turn_away(command, {ErrorCode::Malformed, "a step needs a token"});
  for (const auto& [run, step] : steps_) {
    if (step->note().token != request.token || step->note().owner_gone) continue;
    step->follow(std::move(command->connection), true);
    commands_.erase(command);
    return job_.report_if_clear();
  }
  if (request.resume) return turn_away(command, {ErrorCode::AlreadyDone});
  if (const NodeSettings& settings = services_.settings; request.takes_site_prolog && !settings.srun_prolog.empty()) {
    const wire::StepWaiting detour{.site_prolog = settings.srun_prolog, .hook_timeout = settings.task_hook_timeout};
    return command->connection->send(wire::encode(wire::FromJob(detour)));
  }
  commands_.remove_if([&](const Command& other) { return other.waiting && other.waiting->token == request.token; });
  command->waiting = std::move(request);
  try_to_start(command);
}

bool StepManager::try_to_start(CommandAt command) {
  steps::Decision decision = Error{ErrorCode::AlreadyDone};
  if (!job_.is_over()) {
    decision = job_.is_suspended() || job_.lacks_contacts()
                   ? wire::StepWaiting{}
                   : allocator_.allocate(command->waiting->spec, command->component);
  }
  if (auto* granted = std::get_if<steps::Granted>(&decision)) {
    const auto started = start(*command, std::move(*granted));
    if (started) {
      commands_.erase(command);
      return false;
    }
    decision = started.error();
  }
  const auto* waiting = std::get_if<wire::StepWaiting>(&decision);
  if (waiting == nullptr || command->waiting->immediate) {
    turn_away(command, waiting != nullptr ? Error{ErrorCode::NodesBusy} : std::get<Error>(std::move(decision)));
    return false;
  }
  if (!std::exchange(command->told_to_wait, true)) command->connection->send(wire::encode(wire::FromJob(*waiting)));
  return true;
}

Result<> StepManager::start(const Command& command, steps::Granted granted) {
  const wire::StepLaunch& launch = granted.launch;
  const wire::RunNumber run = ++counters_.last_run;
  const Instant now = wall_clock();
  const Seconds limit = launch.spec.time_limit;
  StepNote note{command.waiting->token, steps::records_of(launch, now),
                limit > 0 && limit < kForever ? now + limit : 0};
  counters_.next_ids = allocator_.next_ids();
  Journal& journal = services_.journal;
  std::string launch_bytes = wire::encode(launch);
  std::string note_bytes = wire::encode(note);
  if (launch_bytes.size() + note_bytes.size() > kMaxStepBytes) {
    allocator_.release(launch.layout);
    return fail(ErrorCode::TooLarge,
                format("a step's commands, variables and layout may have {} bytes", kMaxStepBytes));
  }
  journal.put({job_.attempt(), NoteKind::Counters}, counters_);
  journal.put_bytes({job_.attempt(), NoteKind::Launch, run}, std::move(launch_bytes));
  journal.put_bytes({job_.attempt(), NoteKind::Step, run}, std::move(note_bytes));
  if (const auto noted = journal.flush(); !noted) {
    erase_notes(run);
    allocator_.release(launch.layout);
    return noted;
  }
  const auto& part = launch.layout.parts.front();
  log::debug("step {}.{} starts on {}", part.job, step_name(launch.layout.id), part.node_list);
  add(run, launch, std::move(note)).launch(command.connection, std::move(granted.warnings));
  return {};
}

void StepManager::retry_waiting() {
  // A task farm has thousands of like requests waiting, and room for one.
  const Command* blocked = nullptr;
  for (auto next = commands_.begin(); next != commands_.end();) {
    const auto command = next++;
    if (!command->waiting) continue;
    if (blocked != nullptr && blocked->component == command->component &&
        need_the_same(blocked->waiting->spec, command->waiting->spec)) {
      continue;
    }
    if (try_to_start(command)) blocked = &*command;
  }
}

void StepManager::attach(CommandAt command, StepId id) {
  const AttemptId attempt = attempt_of(*job_.components()[command->component]);
  for (const auto& [run, step] : steps_) {
    if (!step->is_running() || step->kind() != wire::StepKind::Tasks || !step->is_of(attempt, id)) continue;
    step->follow(std::move(command->connection), false);
    commands_.erase(command);
    return;
  }
  turn_away(command, {ErrorCode::InvalidJobId});
}

void StepManager::list_usage(const Command& command, std::optional<StepId> id) {
  // A connection gets one answer, so a command that never reads cannot pile them up.
  command.connection->receive([](std::string_view /*frame*/) {}, [](net::CloseCause) {});
  const Gather<wire::StepUsage> gather([connection = command.connection](std::vector<wire::StepUsage> steps) {
    std::erase_if(steps, [](const wire::StepUsage& step) { return step.tasks.empty(); });
    connection->send(wire::encode(wire::FromJob(wire::StepUsages{std::move(steps)})));
  });
  const auto collector = [&](StepId step, const std::string& nodes, const std::string& frequency = "") {
    return [slot = gather.expect(), step, nodes, frequency](std::vector<wire::TaskUsage> tasks) {
      slot({step, nodes, std::move(tasks), frequency});
    };
  };
  if (command.component == 0 && id.value_or(kBatchStep) == kBatchStep) {
    services_.places.measure({job_.attempt()}, collector(kBatchStep, services_.options.name));
  }
  const AttemptId attempt = attempt_of(*job_.components()[command.component]);
  for_running([&](Step& step) {
    if (step.kind() == wire::StepKind::Helper || !step.is_of(attempt, id)) return;
    step.measure(
        collector(step.layout().id, step.layout().parts.front().node_list, step.note().records.front().cpu_frequency));
  });
}

void StepManager::for_all(const std::function<void(Step&)>& act) {
  for (const auto& [run, step] : steps_) act(*step);
}

void StepManager::for_running(const std::function<void(Step&)>& act) {
  for_all([&](Step& step) {
    if (step.is_running()) act(step);
  });
}

bool StepManager::any_awaits_owner() const {
  return std::ranges::any_of(steps_, [](const auto& step) { return step.second->awaits_owner(); });
}

void StepManager::end_all(const wire::EndPlace& order) {
  for_running([&](Step& step) { step.end({order, EndedBy::Job}); });
  retry_waiting();
}

void StepManager::set_suspended(bool suspended) {
  for_running([&](Step& step) { step.set_suspended(suspended); });
  retry_waiting();
}

void StepManager::revise(const JobPtr& component) {
  allocator_.revise(component);
  for_running([&](Step& step) { step.revise(*component); });
  retry_waiting();
}

}  // namespace sluice::node
