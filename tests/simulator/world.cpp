#include "world.h"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <utility>

namespace sluice::proof {
namespace {

constexpr Nanos kFirstWallTime = 1'800'000'000 * kSecond;
// A sound run has a few thousand.
constexpr std::uint64_t kMostEvents = 2'000'000;

using Stack = std::array<char, 1 << 20>;

World* the_world = nullptr;
ucontext_t scheduler_context;
std::vector<std::unique_ptr<Stack>> spare_stacks;

std::unique_ptr<Stack> take_stack() {
  if (spare_stacks.empty()) return std::make_unique_for_overwrite<Stack>();
  auto stack = std::move(spare_stacks.back());
  spare_stacks.pop_back();
  return stack;
}

}  // namespace

struct Fiber {
  net::Callback body;
  std::unique_ptr<Stack> stack;  // From its start.
  bool has_returned = false;
  ucontext_t context{};

  static void enter() {
    Fiber& fiber = *world().running->fiber;
    try {
      fiber.body();
    } catch (const Killed&) {
      world().trace("is killed while it waits");
    }
    fiber.has_returned = true;
  }
};

World& world() { return *the_world; }
Process* running_process() { return the_world != nullptr ? the_world->running : nullptr; }

World::World(std::uint64_t seed, bool traces, Tally& tally) : dice_(seed), traces_(traces), tally_(tally) {
  the_world = this;
}

World::~World() { the_world = nullptr; }

void World::end() {
  traces_ = false;
  for (Process& process : processes) {
    process.alive = false;
    process.on_death = nullptr;
  }
  for (Process& process : processes) bury(process);
  for (Machine& machine : machines) machine.files.clear();
  // What they hold may make more as it goes.
  while (!events_.empty()) std::exchange(events_, {});
}

Nanos World::wall_time(const Machine& machine) const { return kFirstWallTime + now_ + machine.clock_offset; }

void World::at(Nanos time, Process* owner, net::Callback callback) {
  events_.push_back({std::max(time, now_), ++events_made_, owner, std::move(callback)});
  std::push_heap(events_.begin(), events_.end());
}

net::Handle World::timer(Nanos delay, net::Callback callback) {
  auto handle = std::make_shared<net::Callback>(std::move(callback));
  at(now_ + delay, running, [weak = std::weak_ptr(handle)] {
    if (const auto wanted = weak.lock()) std::exchange(*wanted, nullptr)();
  });
  return handle;
}

void World::run_until(Nanos time) {
  while (!failure && !events_.empty() && events_.front().time <= time) {
    std::pop_heap(events_.begin(), events_.end());
    Event event = std::move(events_.back());
    events_.pop_back();
    now_ = event.time;
    running = event.owner;
    if (running != nullptr && running->alive && running->paused_until > now_) {
      at(running->paused_until, running, std::move(event.callback));
    } else if (running == nullptr || running->alive) {
      event.callback();
    }
    if (events_made_ > kMostEvents) fail("ends", "a process is spinning");
  }
  running = nullptr;
  if (!failure) now_ = time;
}

Machine* World::find_machine(std::string_view name) {
  const auto found = std::ranges::find(machines, name, &Machine::name);
  return found == machines.end() ? nullptr : &*found;
}

Process& World::add_process(std::string name, Machine& machine) {
  return processes.emplace_back(Process{.name = std::move(name), .machine = machine});
}

Process& World::start(std::string name, Machine& machine, net::Callback body) {
  Process& process = add_process(std::move(name), machine);
  process.fiber = std::make_shared<Fiber>(std::move(body));
  wake(process);
  return process;
}

void World::wake(Process& process, Nanos delay) {
  at(now_ + delay, &process, [this, &process] { resume(process); });
}

void World::block() {
  if (running->alive) ::swapcontext(&running->fiber->context, &scheduler_context);
}

void World::resume(Process& process) {
  Fiber& fiber = *process.fiber;
  if (!fiber.stack) {
    fiber.stack = take_stack();
    ::getcontext(&fiber.context);
    fiber.context.uc_stack = {.ss_sp = fiber.stack->data(), .ss_size = fiber.stack->size()};
    fiber.context.uc_link = &scheduler_context;
    ::makecontext(&fiber.context, Fiber::enter, 0);
  }
  ::swapcontext(&scheduler_context, &fiber.context);
  if (!fiber.has_returned) return;
  spare_stacks.push_back(std::move(fiber.stack));
  process.fiber.reset();
  kill(process);
}

void World::kill(Process& process) {
  if (std::exchange(process.alive, false)) at(now_, nullptr, [this, &process] { bury(process); });
}

void World::bury(Process& process) {
  running = &process;
  for (const auto& weak : std::exchange(process.connections, {})) {
    if (const auto connection = weak.lock()) connection->close(net::CloseCause::Lost);
  }
  if (process.fiber && process.fiber->stack) resume(process);
  process.fiber.reset();
  process.memory.reset();
  running = nullptr;
  if (process.on_death) std::exchange(process.on_death, nullptr)();
}

bool World::has_effect() {
  if (!running->alive) return false;
  const bool blows = running->fuse == 1;
  if (running->fuse != 0) --running->fuse;
  if (blows) std::exchange(running->on_fuse, nullptr)();
  fingerprint = fingerprint * 1'000'003 + now_;
  return running->alive;
}

void World::fail(std::string checker, std::string what) {
  if (failure) return;
  trace("FAILS {}: {}", checker, what);
  failure = {std::move(checker), std::move(what)};
}

void World::print(std::string_view line) const {
  if (running != nullptr && !running->alive) return;
  const auto who = running != nullptr ? format("{} {}", running->machine.name, running->name) : "";
  fmt::print("{:10.6f} {:16} {}\n", static_cast<double>(now_) / kSecond, who, line);
}

}  // namespace sluice::proof
