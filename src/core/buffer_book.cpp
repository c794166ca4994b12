#include "core/buffer_book.h"

#include <algorithm>

#include "core/buffers.h"
#include "core/review.h"
#include "model/buffer_request.h"
#include "model/plugin_settings.h"

namespace sluice::core {
namespace {

constexpr std::size_t kMaxShown = 10'000;

void wake(State& state, JobKey key) {
  if (Job* job = state.jobs.find(key)) request_review(state, *job);
}

void count(BufferBook& book, const BufferBook::Holding& holding, int sign) {
  book.used[holding.pool] += holding.size * sign;
  if (holding.staging) book.staging += sign;
  if (holding.array != 0 && (book.staged_tasks[holding.array] += sign) == 0) book.staged_tasks.erase(holding.array);
}

bool names_user(const std::vector<std::string>& users, const Owner& owner) {
  return std::ranges::count(users, owner.user) + std::ranges::count(users, std::to_string(owner.uid)) != 0;
}

std::vector<std::string> setting_lines(const BufferSettings& settings) {
  std::vector<std::string> lines{
      format("Flags=DisablePersistent{}{}", settings.is_private ? ",PrivateData" : "",
             settings.teardown_on_failure ? ",TeardownFailure" : ""),
      format("PollInterval={} StageInTimeout={} StageOutTimeout={} ValidateTimeout={} OtherTimeout={}",
             settings.poll_interval, settings.stage_in_timeout, settings.stage_out_timeout, settings.validate_timeout,
             settings.other_timeout)};
  if (!settings.allowed_users.empty()) lines.push_back("AllowUsers=" + join(settings.allowed_users));
  if (!settings.denied_users.empty()) lines.push_back("DenyUsers=" + join(settings.denied_users));
  lines.insert(lines.end(), {"GetSysState=(null)", "GetSysStatus=(null)"});
  return lines;
}

}  // namespace

const BufferPool* BufferBook::find_pool(std::string_view name) const {
  if (!pools) return nullptr;
  const auto found = std::ranges::find(*pools, name, &BufferPool::name);
  return found == pools->end() ? nullptr : &*found;
}

BufferBook& buffer_book(State& state) {
  if (!state.buffers) state.buffers = std::make_shared<BufferBook>();
  return *state.buffers;
}

void count_buffer(State& state, const JobRecord& job) {
  auto& book = buffer_book(state);
  if (!holds_buffer(job) && !book.held.contains(job.key)) return;
  auto& holding = book.held[job.key];
  const auto before = holding;
  const JobBuffer buffer = holds_buffer(job) ? **job.buffer : JobBuffer{};
  const bool ahead = job.array && (buffer.state == BufferState::StagingIn || buffer.state == BufferState::StagedIn);
  holding.pool = buffer.pool;
  holding.size = buffer.size;
  holding.staging = buffer.state == BufferState::StagingIn && buffer.failure.empty();
  holding.array = ahead ? job.array->id : 0;
  count(book, before, -1);
  count(book, holding, 1);
  if (holding.size < before.size || (before.staging && !holding.staging)) wake_lines(state);
  if (const Array* array = before.array != holding.array ? state.jobs.find_array(before.array) : nullptr) {
    for (const auto group : array->groups) wake(state, group);
  }
  const bool after_run = buffer.state == BufferState::Running || buffer.state == BufferState::PostRun;
  if (holding.keeps_nodes && (!after_run || buffer.attempt != job.attempt)) {
    holding.keeps_nodes = false;
    state.scheduler->release(job.key);
  }
  if (!holds_buffer(job)) book.held.erase(job.key);
}

bool join_line(State& state, const JobRecord& job, const std::string& pool) {
  auto& book = buffer_book(state);
  const BufferBook::Turn turn{-std::int64_t{job.priority}, job.key};
  if (book.in_line.try_emplace(job.key, pool, turn).second) book.lines[pool].insert(turn);
  return book.lines[pool].begin()->second == job.key;
}

void leave_line(State& state, JobKey job) {
  auto& book = buffer_book(state);
  const auto place = book.in_line.extract(job);
  if (!place) return;
  const auto& [pool, turn] = place.mapped();
  auto& line = book.lines[pool];
  const bool was_first = *line.begin() == turn;
  line.erase(turn);
  if (line.empty()) return void(book.lines.erase(pool));
  if (was_first) wake(state, line.begin()->second);
}

void wake_lines(State& state) {
  for (const auto& [pool, line] : buffer_book(state).lines) wake(state, line.begin()->second);
}

Result<> check_buffer(const State& state, const Owner& owner, const JobSpec& spec) {
  const auto* settings = buffer_settings(*state.config);
  if (settings == nullptr) return fail(ErrorCode::InvalidBurstBuffer, "this cluster has no BurstBufferType");
  if (names_user(settings->denied_users, owner) ||
      !(settings->allowed_users.empty() || names_user(settings->allowed_users, owner))) {
    return fail(ErrorCode::BurstBufferPermission);
  }
  const auto request = parse_buffer_request(spec, settings->directive);
  SLUICE_TRY(request);
  if (request->pool.empty() || !state.buffers || !state.buffers->pools) return {};
  const auto* pool = state.buffers->find_pool(request->pool);
  if (pool == nullptr)
    return fail(ErrorCode::InvalidBurstBuffer, format("no pool is called {}", printable(request->pool)));
  if (request->size <= pool->size) return {};
  return fail(ErrorCode::BurstBufferLimit, format("pool {} has {} in all", pool->name, format_buffer_size(pool->size)));
}

bool set_pools(State& state, std::vector<BufferPool> pools) {
  auto& book = buffer_book(state);
  if (!book.pools && !state.to_review.empty()) return false;
  book.pools = std::move(pools);
  wake_lines(state);
  return true;
}

wire::Buffers show_buffers(State& state, const Actor& actor) {
  const auto* settings = buffer_settings(*state.config);
  if (settings == nullptr) return {};
  auto& book = buffer_book(state);
  wire::Buffers shown{.configured = true,
                      .pools = book.pools.value_or(std::vector<BufferPool>()),
                      .settings = setting_lines(*settings)};
  for (auto& pool : shown.pools) pool.used = book.used[pool.name];
  const bool is_private = settings->is_private || state.config->private_data.jobs;
  std::size_t seen = 0;
  for (auto entry = book.held.rbegin(); entry != book.held.rend() && ++seen <= kMaxShown; ++entry) {
    const Job* job = state.jobs.find(entry->first);
    if (job == nullptr || !holds_buffer(**job) || (is_private && !actor.may_change(**job))) continue;
    shown.held.push_back({display_id(**job), (*job)->owner, **(*job)->buffer});
    shown.held.back().buffer.variables.clear();
  }
  return shown;
}

}  // namespace sluice::core
