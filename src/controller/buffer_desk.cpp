#include "controller/buffer_desk.h"

#include <algorithm>

#include "controller/requests.h"
#include "log/log.h"
#include "model/buffer_request.h"
#include "model/limits.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

using core::BufferStep;
using enum wire::BufferFunction;

constexpr Milliseconds kPoolsFreshMs = 30'000;
constexpr Milliseconds kOfferAgainMs = 50;
constexpr Milliseconds kTeardownRetryMs = 1000;
constexpr std::string_view kPlugin = "burst_buffer/lua";
constexpr std::string_view kNoBuffers = "this cluster has no BurstBufferType";

std::vector<wire::BufferFunction> functions_of(BufferStep step) {
  switch (step) {
    case BufferStep::StageIn: return {Setup, DataIn, TestDataIn, RealSize};
    case BufferStep::PreRun: return {Paths, PreRun};
    case BufferStep::PostRun: return {PostRun};
    case BufferStep::StageOut: return {DataOut, TestDataOut};
    default: return {JobTeardown};
  }
}

std::vector<std::string> required_functions() {
  std::vector<std::string> names;
  for (const auto function :
       {JobProcess, Pools, Setup, DataIn, RealSize, Paths, PreRun, PostRun, DataOut, JobTeardown, GetStatus}) {
    names.emplace_back(wire::function_name(function));
  }
  return names;
}

bool is_test(wire::BufferFunction function) { return function == TestDataIn || function == TestDataOut; }

std::unexpected<Error> refusal(const Error& error) {
  return fail(ErrorCode::InvalidBurstBuffer, error.detail.empty() ? "" : format("{}: {}", kPlugin, error.detail));
}

}  // namespace

BufferDesk& buffer_desk(Service& service) {
  if (!service.buffers) service.buffers = std::make_shared<BufferDesk>(service);
  return *service.buffers;
}

const BufferSettings* BufferDesk::settings() {
  const auto& config = *service_.engine.state().config;
  const auto* present = buffer_settings(config);
  if (present != nullptr && std::exchange(settings_, config.plugins) != config.plugins) {
    pools_time_.reset();
    for (auto& [step, pool] : pools_) pool.restart(present->script);
  }
  return present;
}

ScriptPool& BufferDesk::pool(BufferStep step) {
  if (const auto found = pools_.find(step); found != pools_.end()) return found->second;
  const auto kind = step == BufferStep::ListPools ? ScriptPool::Kind::Quick : ScriptPool::Kind::Long;
  return pools_.try_emplace(step, service_.host, service_.engine, kind, settings()->script, required_functions())
      .first->second;
}

void BufferDesk::screen(const core::Actor& user, const std::shared_ptr<Submit>& request, const Then& then) {
  const auto* site = settings();
  if (site == nullptr) return then({});
  auto& specs = request->components;
  auto directives = buffer_directives(request->script, site->directive);
  for (std::size_t at = 0; at < std::min(directives.size(), specs.size()); ++at) {
    auto& own = specs[at].burst_buffer;
    if (!directives[at].empty()) own.append(own.empty() ? "" : "\n").append(directives[at]);
  }
  if (std::ranges::all_of(specs, [](const JobSpec& spec) { return spec.burst_buffer.empty(); })) return then({});
  learn_pools([=, this, owner = user.identity](const Result<>& learnt) {
    learnt ? process(owner, request, 0, then) : then(learnt);
  });
}

void BufferDesk::process(const Owner& owner, const std::shared_ptr<Submit>& request, std::size_t first, Then then) {
  const auto& specs = request->components;
  while (first < specs.size() && specs[first].burst_buffer.empty()) ++first;
  if (first == specs.size()) return then({});
  if (const auto sound = core::check_buffer(service_.engine.state(), owner, specs[first]); !sound) return then(sound);
  const auto* site = settings();
  const JobRecord draft{
      .spec = std::make_shared<JobSpec>(specs[first]), .owner = owner, .time_limit = specs[first].time_limit};
  const wire::BufferCall call{JobProcess, wire::encode(draft), buffer_script(draft, request->script, site->directive)};
  pool(BufferStep::ListPools)
      .add(call, owner.uid, site->validate_timeout, [=, this, then = std::move(then)](const auto& answer) {
        answer.refusal ? then(refusal(*answer.refusal)) : process(owner, request, first + 1, then);
      });
}

void BufferDesk::learn_pools(Then then) {
  const auto* site = settings();
  if (site == nullptr || (pools_time_ && now_ms() - *pools_time_ < kPoolsFreshMs)) return then({});
  awaiting_pools_.push_back(std::move(then));
  if (awaiting_pools_.size() > 1) return;
  pool(BufferStep::ListPools)
      .add(wire::BufferCall{Pools}, 0, settings_->hosts.lua_timeout, [this](wire::ScriptAnswer answer) {
        if (!answer.refusal) return offer_pools(std::move(answer.pools));
        log::error("slurm_bb_pools failed: {}", answer.refusal->detail);
        for (const auto& waiting : std::exchange(awaiting_pools_, {})) waiting(refusal(*answer.refusal));
      });
}

void BufferDesk::offer_pools(std::vector<BufferPool> pools) {
  if (!core::set_pools(service_.engine.state(), pools)) {
    offer_timer_ = service_.host.loop.after(kOfferAgainMs, [this, pools = std::move(pools)] { offer_pools(pools); });
    return;
  }
  pools_time_ = now_ms();
  for (const auto& waiting : std::exchange(awaiting_pools_, {})) waiting({});
}

void BufferDesk::insist_on_pools() {
  learn_pools([this](const Result<>& learnt) {
    if (!learnt) retry_timer_ = service_.host.loop.after(kPoolsFreshMs, [this] { insist_on_pools(); });
  });
}

void BufferDesk::ask_status(const Owner& caller, std::vector<std::string> words, ScriptPool::OnAnswer then) {
  if (settings() == nullptr) return then({.refusal = Error{ErrorCode::NotSupported, std::string(kNoBuffers)}});
  const wire::BufferCall call{.function = GetStatus, .caller = caller, .words = std::move(words)};
  pool(BufferStep::ListPools).add(call, caller.uid, settings_->hosts.lua_timeout, std::move(then));
}

void BufferDesk::take(const std::vector<std::shared_ptr<const core::BufferOrder>>& orders) {
  for (const auto& order : orders) service_.engine.fetch_blob(order->script_digest);
  service_.engine.when_durable([this, orders] {
    for (const auto& order : orders) order->job ? start(order) : insist_on_pools();
  });
}

void BufferDesk::start(const std::shared_ptr<const core::BufferOrder>& order) {
  const JobRecord& job = *order->job;
  if (const auto earlier = runs_.extract(job.key); earlier && earlier.mapped().ticket != 0) {
    pool(earlier.mapped().order->step).cancel(earlier.mapped().ticket);
  }
  Run& run = runs_[job.key] = {order};
  const auto* site = settings();
  if (site == nullptr) return finish(job.key, kNoBuffers);
  const auto* script = service_.engine.blob(order->script_digest);
  run.script = buffer_script(job, script != nullptr ? std::string_view(*script) : "", site->directive);
  run.deadline =
      now_ms() + (order->step == BufferStep::StageIn ? site->stage_in_timeout : site->stage_out_timeout) * 1000;
  if (!job.buffer || (*job.buffer)->state != BufferState::TeardownFail) return call_next(job.key);
  run.timer = service_.host.loop.after(kTeardownRetryMs, [this, key = job.key] { call_next(key); });
}

void BufferDesk::call_next(JobKey job) {
  Run& run = runs_.at(job);
  const auto* site = settings();
  const auto functions = functions_of(run.order->step);
  if (site == nullptr || run.next == functions.size()) return finish(job, site == nullptr ? kNoBuffers : "");
  const auto function = functions[run.next];
  const bool is_staging = function == DataIn || function == DataOut || is_test(function);
  const Seconds left = (run.deadline - now_ms() + 999) / 1000;
  if (is_staging && left <= 0)
    return finish(job, format("{}: staging has run out of time", wire::function_name(function)));
  const JobRecord& record = *run.order->job;
  run.ticket = pool(run.order->step)
                   .add(wire::BufferCall{function, wire::encode(record), run.script}, record.owner.uid,
                        is_staging ? left : site->other_timeout,
                        [this, job](wire::ScriptAnswer answer) { on_answer(job, std::move(answer)); });
}

void BufferDesk::on_answer(JobKey job, wire::ScriptAnswer answer) {
  Run& run = runs_.at(job);
  run.ticket = 0;
  const auto function = functions_of(run.order->step)[run.next];
  if (answer.refusal) {
    const auto why = trim(answer.refusal->detail);
    return finish(job, format("{}: {}", wire::function_name(function), why.empty() ? "it failed" : printable(why)));
  }
  if (const auto* site = settings(); site != nullptr && is_test(function) && answer.text == wire::kBufferBusy) {
    run.timer = service_.host.loop.after(site->poll_interval * 1000, [this, job] { call_next(job); });
    return;
  }
  if (function == RealSize)
    run.outcome.real_size = std::max<std::int64_t>(parse_number<std::int64_t>(trim(answer.text)).value_or(0), 0);
  if (function == Paths) run.outcome.variables = std::move(answer.variables);
  ++run.next;
  call_next(job);
}

void BufferDesk::finish(JobKey job, std::string_view failure) {
  auto run = std::move(runs_.extract(job).mapped());
  if (!failure.empty()) run.outcome.failure = format("{}: {}", kPlugin, failure).substr(0, kMaxTextBytes);
  core::finish_buffer_step(service_.engine.state(), *run.order, std::move(run.outcome));
}

void answer(const SessionPtr& session, wire::ShowBuffers request) {
  auto& desk = buffer_desk(session->service);
  const auto reply = [session](wire::Buffers buffers) {
    session->reply(wire::BufferReport{std::make_shared<const wire::Buffers>(std::move(buffers))});
  };
  if (!request.status) {
    return desk.learn_pools(
        [=](const auto&) { reply(core::show_buffers(session->service.engine.state(), session->actor())); });
  }
  desk.ask_status(session->actor().identity, std::move(request.words), [=](wire::ScriptAnswer status) {
    status.refusal ? session->reply(*status.refusal) : reply({.status = std::move(status.text)});
  });
}

}  // namespace sluice::controller
