#include "controller/script_pool.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "base/own_program.h"
#include "log/log.h"
#include "model/job_environment.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

// Longer delays the calls behind a slow one; shorter starts processes, each with its own globals, on a busy host.
constexpr Milliseconds kPatienceMs = 200;
constexpr Milliseconds kQuickTickMs = 100;
constexpr Milliseconds kLongTickMs = 500;
constexpr std::size_t kMaxQuickProcesses = 8;
constexpr std::size_t kMaxLongProcesses = 128;
constexpr std::ptrdiff_t kMaxSlowOfUser = 4;
constexpr std::size_t kMaxBatchCalls = 256;
constexpr std::size_t kMaxBatchBytes = 1 << 20;
constexpr std::size_t kMaxWaitingBytes = 256 << 20;
constexpr Milliseconds kMaxWaitMs = 60'000;

// The commands that a script runs reach this controller.
Result<pid_t> spawn(const Options& options, int socket, int yield) {
  Variables variables;
  for (char** each = environ; *each != nullptr; ++each) variables.emplace_back(*each);
  set_variables(variables, {"SLUICE_SOCKET=" + options.socket_path, "SLURM_CONF=" + options.config_path});
  static_assert(wire::kYieldDescriptor == 3);
  return start_helper({sibling_program("sluice"), "serve-lua"}, std::move(variables),
                      std::array{socket, -1, -1, yield});
}

}  // namespace

ScriptPool::ScriptPool(Host& host, Engine& engine, Kind kind, const SiteFile& script,
                       std::vector<std::string> functions)
    : host_(host), engine_(engine), kind_(kind), setup_{script, std::move(functions)} {}

ScriptPool::~ScriptPool() {
  waiting_.clear();
  while (!processes_.empty()) stop(processes_.begin());
}

void ScriptPool::set_partitions(std::string partitions) {
  setup_.partitions = std::move(partitions);
  ++setups_;
}

void ScriptPool::restart(const SiteFile& script) {
  setup_.script = script;
  for (auto process = processes_.begin(); process != processes_.end();) {
    const auto present = process++;
    present->outdated = true;
    if (present->calls.empty()) stop(present);
  }
}

ScriptPool::Ticket ScriptPool::add(const wire::ScriptCall& call, UserId user, Seconds timeout, OnAnswer then) {
  Call added{++tickets_, wire::encode(call), user, timeout, now_ms(), std::move(then)};
  if (kind_ == Kind::Quick && waiting_bytes_ > kMaxWaitingBytes) {
    engine_.soon([this, added = std::move(added)] { refuse(added, "has too many requests waiting"); });
    return tickets_;
  }
  waiting_bytes_ += added.bytes.size();
  waiting_.push_back(std::move(added));
  dispatch_soon();
  return tickets_;
}

void ScriptPool::cancel(Ticket ticket) {
  const auto runs_it = [&](const Process& process) {
    return !process.calls.empty() && process.calls[0].ticket == ticket;
  };
  if (const auto process = std::ranges::find_if(processes_, runs_it); process != processes_.end()) return stop(process);
  const auto call = std::ranges::find(waiting_, ticket, &Call::ticket);
  if (call == waiting_.end()) return;
  waiting_bytes_ -= call->bytes.size();
  waiting_.erase(call);
}

// After the requests that are ready now, so that they share a batch.
void ScriptPool::dispatch_soon() {
  if (!std::exchange(dispatching_, true)) engine_.soon([this] { dispatch(); });
}

bool ScriptPool::is_slow(const Process& process) const {
  return !process.calls.empty() && (kind_ == Kind::Long || now_ms() - process.busy_since >= kPatienceMs);
}

void ScriptPool::dispatch() {
  dispatching_ = false;
  while (!waiting_.empty()) {
    const auto idle = std::ranges::find_if(processes_, [](const Process& process) { return process.calls.empty(); });
    const bool may_start = processes_.size() < (kind_ == Kind::Quick ? kMaxQuickProcesses : kMaxLongProcesses) &&
                           std::ranges::all_of(processes_, [this](const Process& process) { return is_slow(process); });
    auto calls = idle != processes_.end() || may_start ? take_batch() : std::deque<Call>();
    if (calls.empty()) break;
    const auto process = idle != processes_.end() ? idle : start();
    if (process) {
      send(**process, std::move(calls));
      continue;
    }
    for (const auto& call : calls) refuse(call, format("cannot be run: {}", describe(process.error())));
  }
  const bool busy = std::ranges::any_of(processes_, [](const Process& process) { return !process.calls.empty(); });
  if (busy && !tick_)
    tick_ = host_.loop.after(kind_ == Kind::Quick ? kQuickTickMs : kLongTickMs, [this] { on_tick(); });
}

// No user's calls may tie up every process.
std::deque<ScriptPool::Call> ScriptPool::take_batch() {
  std::vector<UserId> slow;
  for (const auto& process : processes_) {
    if (kind_ == Kind::Quick && is_slow(process)) slow.push_back(process.calls.front().user);
  }
  std::deque<Call> calls;
  std::size_t bytes = 0;
  for (auto call = waiting_.begin(); call != waiting_.end() && calls.size() < kMaxBatchCalls;) {
    if (std::ranges::count(slow, call->user) >= kMaxSlowOfUser) {
      ++call;
      continue;
    }
    if (!calls.empty() &&
        (kind_ == Kind::Long || calls[0].alone || call->alone || bytes + call->bytes.size() > kMaxBatchBytes))
      break;
    bytes += call->bytes.size();
    calls.push_back(std::move(*call));
    call = waiting_.erase(call);
  }
  waiting_bytes_ -= bytes;
  return calls;
}

Result<ScriptPool::Place> ScriptPool::start() {
  auto sockets = open_socket_pair();
  auto yields = sockets ? open_socket_pair() : fail(sockets.error());
  const auto pid = yields ? spawn(host_.options, (*sockets)[1].get(), (*yields)[1].get()) : fail(yields.error());
  if (!pid) return fail(pid.error());
  const auto process = processes_.insert(
      processes_.end(), {*pid, net::adopt_socket(host_.loop, std::move((*sockets)[0])), std::move((*yields)[0])});
  process->connection->receive([this, process](std::string_view frame) { on_frame(process, frame); },
                               [this, process](net::CloseCause) { on_crash(process); });
  return process;
}

void ScriptPool::send(Process& process, std::deque<Call> calls) {
  wire::ScriptBatch batch{.debug = log::enabled(log::Level::Debug)};
  if (std::exchange(process.setup, setups_) != setups_) {
    setup_.cluster_name = host_.site.config.node.cluster_name;
    setup_.user = host_.site.admin;
    batch.setup = setup_;
  }
  batch.calls.reserve(calls.size());
  for (auto& call : calls) batch.calls.push_back(std::move(call.bytes));
  process.connection->send(wire::encode(batch));
  // They may have to be sent again.
  for (std::size_t at = 0; at < calls.size(); ++at) calls[at].bytes = std::move(batch.calls[at]);
  process.calls = std::move(calls);
  process.busy_since = now_ms();
}

void ScriptPool::on_frame(Place process, std::string_view frame) {
  auto news = wire::decode<wire::FromScript>(frame);
  if (!news) return on_crash(process);
  if (const auto* line = std::get_if<wire::ScriptLog>(&*news)) {
    using enum log::Level;
    const auto level = line->level == wire::ScriptLevel::Error  ? Error
                       : line->level == wire::ScriptLevel::Info ? Info
                                                                : Debug;
    return log::at(level, "{}: {}", file_name_of(setup_.script.path), line->line);
  }
  if (auto* loaded = std::get_if<wire::ScriptLoaded>(&*news)) return void(setup_.script.text = std::move(loaded->text));
  std::optional<Call> answered;
  if (const auto* returned = std::get_if<wire::CallsReturned>(&*news)) {
    take_back(*process, returned->count);
  } else if (!process->calls.empty()) {
    answered = std::move(process->calls.front());
    process->calls.pop_front();
    process->busy_since = now_ms();
  }
  if (process->calls.empty()) {
    const bool spare = process != processes_.begin() && waiting_.empty() && !is_slow(processes_.front());
    if (kind_ == Kind::Long || process->outdated || spare) stop(process);
    if (!waiting_.empty()) dispatch_soon();
  }
  if (answered) answered->then(std::get<wire::ScriptAnswer>(std::move(*news)));
}

void ScriptPool::take_back(Process& process, std::size_t count) {
  for (; count > 0 && !process.calls.empty(); --count) {
    waiting_bytes_ += process.calls.back().bytes.size();
    waiting_.push_front(std::move(process.calls.back()));
    process.calls.pop_back();
  }
  dispatch_soon();
}

// Answers come in batches, so which call it was is known only if there was one.
void ScriptPool::on_crash(Place process) {
  ::kill(-process->pid, SIGKILL);
  for (auto& call : process->calls) call.alone = true;
  if (process->calls.size() > 1) take_back(*process, process->calls.size());
  const auto lost = std::exchange(process->calls, {});
  stop(process);
  for (const auto& call : lost) refuse(call, "crashed or exited");
}

void ScriptPool::on_tick() {
  tick_.reset();
  const auto now = now_ms();
  std::vector<Call> late;
  for (auto next = processes_.begin(); next != processes_.end();) {
    const auto process = next++;
    if (!is_slow(*process)) continue;
    if (now - process->busy_since < process->calls.front().timeout * 1000) {
      ::send(process->yield.get(), "y", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
      continue;
    }
    take_back(*process, process->calls.size() - 1);
    late.push_back(std::move(process->calls.front()));
    stop(process);
  }
  for (const auto& call : late) refuse(call, format("took more than {} s", call.timeout));
  while (kind_ == Kind::Quick && !waiting_.empty() && now - waiting_.front().asked > kMaxWaitMs) {
    const auto call = std::move(waiting_.front());
    waiting_.pop_front();
    waiting_bytes_ -= call.bytes.size();
    refuse(call, "is busy with other requests");
  }
  dispatch();
}

// An idle process ends by itself once its socket has closed, and what it has left running goes on.
void ScriptPool::stop(Place process) {
  if (!process->calls.empty()) ::kill(-process->pid, SIGKILL);
  process->connection->close();
  std::thread([pid = process->pid] { ::waitpid(pid, nullptr, 0); }).detach();
  processes_.erase(process);
  if (!waiting_.empty()) dispatch_soon();
}

void ScriptPool::refuse(const Call& call, std::string_view why) {
  auto message = format("{} {}", file_name_of(setup_.script.path), why);
  log::error("{}, for user {}", message, call.user);
  call.then({.refusal = Error{ErrorCode::Unspecified, std::move(message)}});
}

}  // namespace sluice::controller
