#include "controller/submit_filters.h"

#include <algorithm>

#include "controller/buffer_desk.h"
#include "core/job_account.h"
#include "core/partitions.h"
#include "core/submit.h"
#include "log/log.h"
#include "model/limits.h"
#include "wire/client.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

constexpr std::size_t kJobsAtOnce = 256;
constexpr std::size_t kMaxMessages = 100;

wire::Applicant applicant_of(const core::State& state, const core::Actor& caller, const core::Actor& user) {
  auto [account, qos] = core::default_account_and_qos(state, user.identity.user);
  wire::Applicant applicant{user.identity, caller.identity.uid, std::move(account), std::move(qos)};
  for (const auto& partition : state.config->partitions) {
    if (!core::is_open_to(partition, user)) applicant.barred_partitions.push_back(partition.name);
  }
  return applicant;
}

std::string open_partitions(const core::State& state, const core::Actor& user) {
  std::vector<std::string> names;
  for (const auto& partition : state.config->partitions) {
    const bool takes_jobs = partition.state == PartitionState::Up || partition.state == PartitionState::Down;
    if (takes_jobs && core::is_open_to(partition, user)) names.push_back(partition.name);
  }
  return join(names);
}

Result<> apply_built_in(const core::State& state, SubmitFilter filter, const core::Actor& user, JobSpec& spec) {
  if (filter == SubmitFilter::AllPartitions && spec.partitions.empty()) spec.partitions = open_partitions(state, user);
  if (filter == SubmitFilter::RequireTimeLimit && spec.time_limit == 0) return fail(ErrorCode::MissingTimeLimit);
  if (filter == SubmitFilter::RequireTimeLimit && spec.time_limit >= kForever) return fail(ErrorCode::InvalidTimeLimit);
  if (filter == SubmitFilter::Logging) {
    log::info("job submit request: uid={} name={} account={} partition={} qos={} time_limit={}", user.identity.uid,
              spec.name, spec.account, spec.partitions, spec.qos, spec.time_limit);
  }
  return {};
}

Result<> check_built_in(SubmitFilter filter, UserId caller, const std::string& job,
                        const std::vector<Setting>& changes) {
  for (const auto& [key, value] : changes) {
    if (filter == SubmitFilter::Logging) log::info("job modify request: uid={} job={} {}={}", caller, job, key, value);
    if (filter != SubmitFilter::RequireTimeLimit || key != "TimeLimit") continue;
    if (const auto limit = parse_number<Seconds>(value); limit == 0 || limit >= kForever)
      return fail(ErrorCode::InvalidTimeLimit);
  }
  return {};
}

template <class T>
Result<> decode_into(T& target, std::string_view bytes) {
  auto decoded = wire::decode<T>(bytes);
  SLUICE_TRY(decoded);
  target = std::move(*decoded);
  return {};
}

Result<> take_answer(Screened& job, wire::ScriptAnswer answer) {
  wire::move_to_end(job.messages, answer.messages);
  if (answer.refusal) return fail(std::move(*answer.refusal));
  auto& request = job.request;
  for (std::size_t at = 0; at < std::min(answer.specs.size(), request.components.size()); ++at) {
    SLUICE_TRY(decode_into(request.components[at], answer.specs[at]));
  }
  if (answer.script) request.script = std::move(*answer.script);
  if (answer.environment) SLUICE_TRY(decode_into(request.environment, *answer.environment));
  job.site_factors = std::move(answer.site_factors);
  return {};
}

}  // namespace

struct SubmitFilters::Submission {
  std::shared_ptr<const PluginSettings> settings;
  core::Actor user;
  wire::Applicant applicant;
  std::shared_ptr<Screened> job;
  OnSubmission then;
};

struct SubmitFilters::Change {
  core::Actor caller;
  std::vector<Setting> changes;
  OnChange then;
  std::vector<JobKey> jobs;  // That are yet to be judged.
  std::size_t unanswered = 0;
  std::shared_ptr<ScreenedChange> result = std::make_shared<ScreenedChange>();
};

SubmitFilters& submit_filters(Service& service) {
  if (!service.filters) service.filters = std::make_shared<SubmitFilters>(service);
  return *service.filters;
}

Error with_messages(Error error, std::vector<std::string> messages) {
  if (messages.empty() || error.code == ErrorCode::Other) return error;
  if (!error.detail.empty()) messages.push_back(std::move(error.detail));
  return {error.code, join(messages, "\n")};
}

// A reconfigure that removes the filters leaves the last ones to the requests that are under way.
const PluginSettings& SubmitFilters::settings() {
  const auto& present = service_.engine.state().config->plugins;
  if (present && std::exchange(settings_, present) != present && script_) script_->restart(present->job_submit);
  return *settings_;
}

ScriptPool& SubmitFilters::script() {
  if (!script_) {
    script_ =
        std::make_unique<ScriptPool>(service_.host, service_.engine, ScriptPool::Kind::Quick, settings_->job_submit,
                                     std::vector<std::string>{"slurm_job_submit", "slurm_job_modify"});
  }
  if (const auto& config = service_.engine.state().config; partitions_of_.lock() != config) {
    partitions_of_ = config;
    wire::NodePage page{config->partitions};
    for (auto& partition : page.partitions) partition.nodes.clear();
    script_->set_partitions(wire::encode(wire::Reply{std::move(page)}));
  }
  return *script_;
}

void SubmitFilters::screen(const core::Actor& caller, const core::Actor& user, std::shared_ptr<Screened> job,
                           OnSubmission then) {
  if (job->request.components.size() > kMaxComponents) return then({});
  for (const auto& spec : job->request.components) {
    if (const auto allowed = core::check_privileges(spec, user, caller.is_superuser()); !allowed) return then(allowed);
  }
  job->vetted = true;
  settings();
  auto applicant = applicant_of(service_.engine.state(), caller, user);
  pass(std::make_shared<Submission>(settings_, user, std::move(applicant), std::move(job), std::move(then)), 0);
}

void SubmitFilters::pass(const std::shared_ptr<Submission>& job, std::size_t first_filter) {
  const auto& filters = job->settings->submit_filters;
  for (std::size_t at = first_filter; at < filters.size(); ++at) {
    if (filters[at] == SubmitFilter::Lua) return ask_script(job, at + 1);
    for (auto& spec : job->job->request.components) {
      if (const auto passed = apply_built_in(service_.engine.state(), filters[at], job->user, spec); !passed) {
        return job->then(passed);
      }
    }
  }
  if (!job->settings->buffers) return job->then({});
  buffer_desk(service_).screen(job->user, {job->job, &job->job->request}, job->then);
}

void SubmitFilters::ask_script(const std::shared_ptr<Submission>& job, std::size_t next_filter) {
  const Submit& request = job->job->request;
  const UserId user = job->applicant.caller;
  wire::SubmitCall call{
      std::move(job->applicant), {}, request.script, wire::encode(request.environment), request.immediate};
  call.specs.reserve(request.components.size());
  for (const auto& spec : request.components) call.specs.push_back(wire::encode(spec));
  script().add(std::move(call), user, job->settings->hosts.lua_timeout, [=, this](wire::ScriptAnswer answer) {
    const auto taken = take_answer(*job->job, std::move(answer));
    taken ? pass(job, next_filter) : job->then(taken);
  });
}

// No job starts during a sweep, so one only finds the jobs, and the script is asked after it.
void SubmitFilters::screen(const core::Actor& caller, const JobFilter& jobs, std::vector<Setting> changes,
                           OnChange then) {
  settings();
  const auto change = std::make_shared<Change>(caller, std::move(changes), std::move(then));
  const auto note = [change](core::State&, const core::Sweep::Target& target) -> Result<> {
    const auto& job = *target.job;
    if (change->caller.may_change(job) && core::is_changeable(job)) change->jobs.push_back(job.key);
    return {};
  };
  gather(change, std::make_shared<core::Sweep>(service_.engine.state(), caller, jobs, note));
}

void SubmitFilters::gather(const std::shared_ptr<Change>& change, const std::shared_ptr<core::Sweep>& sweep) {
  if (!sweep->advance(service_.engine.state())) return service_.engine.soon([=, this] { gather(change, sweep); });
  std::ranges::reverse(change->jobs);
  judge_some(change);
}

void SubmitFilters::judge_some(const std::shared_ptr<Change>& change) {
  if (change->jobs.empty()) return change->then(change->result);
  for (std::size_t count = 0; count < kJobsAtOnce && !change->jobs.empty(); ++count) {
    const core::Job* job = service_.engine.state().jobs.find(change->jobs.back());
    change->jobs.pop_back();
    if (job != nullptr) judge(change, **job);
  }
  if (change->unanswered == 0) service_.engine.soon([=, this] { judge_some(change); });
}

void SubmitFilters::judge(const std::shared_ptr<Change>& change, const JobRecord& job) {
  const auto& filters = settings_->submit_filters;
  const auto lua = std::ranges::find(filters, SubmitFilter::Lua);
  const auto check = [caller = change->caller.identity.uid, name = display_id(job)](
                         std::span<const SubmitFilter> some, std::vector<Setting> changes) -> core::Verdicts::One {
    for (const auto filter : some) SLUICE_TRY(check_built_in(filter, caller, name, changes));
    return changes;
  };
  const auto keys = core::Verdicts::keys_of(job);
  auto early = check({filters.begin(), lua}, change->changes);
  if (!early || lua == filters.end()) return change->result->verdicts.add(keys, std::move(early));
  core::Actor owner = change->caller;
  owner.identity = job.owner;
  wire::ModifyCall call{applicant_of(service_.engine.state(), change->caller, owner), wire::encode(job),
                        change->changes};
  ++change->unanswered;
  script().add(std::move(call), change->caller.identity.uid, settings_->hosts.lua_timeout,
               [=, this, later = std::vector(lua, filters.end())](wire::ScriptAnswer answer) {
                 auto& [verdicts, messages] = *change->result;
                 if (answer.refusal) {
                   verdicts.add(keys, fail(with_messages(*answer.refusal, std::exchange(answer.messages, {}))));
                 } else {
                   verdicts.add(keys, check(later, std::move(answer.changes)));
                 }
                 for (auto& line : answer.messages) {
                   if (messages.size() < kMaxMessages && std::ranges::count(messages, line) == 0)
                     messages.push_back(std::move(line));
                 }
                 if (--change->unanswered == 0) judge_some(change);
               });
}

}  // namespace sluice::controller
