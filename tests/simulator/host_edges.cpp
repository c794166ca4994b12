// The product's loop, threads, clocks, chance, users, log and hardware, in the simulated world.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <unordered_map>

#include "api/rest.h"
#include "base/footprint.h"
#include "base/process.h"
#include "cluster.h"
#include "controller/worker.h"
#include "log/log.h"
#include "net/user_directory.h"
#include "node/hardware.h"
#include "node/spool.h"

namespace sluice {

using proof::kMicrosecond;
using proof::kMillisecond;
using proof::Nanos;
using proof::running_process;
using proof::world;

namespace {

constexpr std::int64_t kLongestWaitMs = 1'000'000'000;

// While a worker runs: how long its result takes to reach the loop.
Nanos post_lag = 0;
std::unordered_map<const controller::Worker*, net::Handle> next_turns;

proof::Machine& machine() { return world().running->machine; }

Nanos disk_time() {
  const bool is_slow = machine().disk_slow_until > world().now() && world().one_in(2);
  return world().between(20 * kMicrosecond, is_slow ? 3 * proof::kSecond : 3 * kMillisecond);
}

}  // namespace

struct net::Loop::Context {
  proof::Process& process = *world().running;
  bool stopped = false;
};

net::Loop::Loop() : context_(std::make_unique<Context>()) {}
net::Loop::~Loop() = default;

void net::Loop::run() {
  while (!context_->stopped && context_->process.alive) world().block();
}

void net::Loop::stop() {
  if (!std::exchange(context_->stopped, true)) world().wake(context_->process);
}

void net::Loop::post(Callback callback) {
  world().at(world().now() + post_lag, &context_->process, std::move(callback));
}

net::Handle net::Loop::after(std::int64_t milliseconds, Callback callback) {
  return world().timer(std::clamp<std::int64_t>(milliseconds, 0, kLongestWaitMs) * kMillisecond, std::move(callback));
}

// NOLINTBEGIN(performance-unnecessary-value-param): the product's signatures.
net::Handle net::Loop::on_signal(int /*signal*/, Callback /*callback*/) { return nullptr; }
net::Handle net::Loop::when_readable(int /*fd*/, Callback /*callback*/) { std::abort(); }

Result<std::unique_ptr<api::Rest>> api::Rest::listen(net::Loop& /*loop*/, std::shared_ptr<Server> /*server*/,
                                                     const RestSettings& /*settings*/, const Places& /*places*/) {
  return nullptr;
}
// NOLINTEND(performance-unnecessary-value-param)

controller::Worker::Worker() = default;
controller::Worker::~Worker() { next_turns.erase(this); }

void controller::Worker::add(std::function<void()> task) {
  tasks_.push_back(std::move(task));
  if (auto& turn = next_turns[this]; !turn) turn = world().timer(disk_time(), [this] { run(); });
}

// One task.
void controller::Worker::run() {
  if (tasks_.empty()) return next_turns[this].reset();
  const auto task = std::move(tasks_.front());
  tasks_.pop_front();
  post_lag = disk_time();
  task();
  next_turns[this] = world().timer(std::exchange(post_lag, 0), [this] { run(); });
}

Result<controller::Site> controller::read_site_to_serve(const Options& /*options*/) { return proof::cluster().site; }

net::UserDirectory::UserDirectory(Loop& /*loop*/) {}
net::UserDirectory::~UserDirectory() = default;
void net::UserDirectory::forget_all() {}

void net::UserDirectory::look_up(UserId uid, GroupId gid, OnUser on_user) {
  const auto user = std::make_shared<const UserInfo>(
      UserInfo{.uid = uid, .gid = gid, .known = true, .user = format("u{}", uid), .group = "g", .groups = {gid}});
  const Nanos delay = proof::cluster().look_up_time;
  if (delay == 0) return on_user(user);
  world().at(world().now() + delay, world().running, [user, on_user = std::move(on_user)] { on_user(user); });
}

// The same with and without a trace, since the controller commits before it logs.
bool log::enabled(Level level) { return level <= Level::Info; }
void log::set_level(Level /*level*/) {}
void log::set_syslog_level(std::string_view /*level*/) {}
void log::write(Level /*level*/, std::string_view line) {
  if (running_process() != nullptr) world().trace("{}", line);
}

Result<std::vector<node::Processor>> node::find_processors() {
  std::vector<Processor> cpus(proof::kCpus);
  for (std::uint32_t number = 0; number < cpus.size(); ++number) cpus[number] = {.core = number, .number = number};
  return cpus;
}

// NOLINTBEGIN(performance-unnecessary-value-param): the product's signatures.
// The search for GPUs, which finds none.
ProgramResult run_site_program(SiteProgram /*program*/) { return {}; }

Hardware node::describe_hardware(const std::vector<Processor>& /*processors*/, std::vector<FoundGpu> /*gpus*/) {
  return {.sockets = 1,
          .cores_per_socket = proof::kCpus,
          .threads_per_core = 1,
          .memory = proof::kMemory,
          .boot_time = machine().boot_time};
}
// NOLINTEND(performance-unnecessary-value-param)

NodeHealth node::measure_health() { return {}; }
std::string node::boot_id() { return format("{}-{}", machine().name, machine().boots); }
// The product's counts on from seed to seed.
std::string node::fresh_name() { return format("{:x}", world().roll(1LL << 60)); }
std::string short_host_name() { return running_process() != nullptr ? machine().name : "host"; }
void unmap_start_up_pages() {}

}  // namespace sluice

// The linker's --wrap sends the product's calls here.
extern "C" {

using namespace sluice::proof;

int __real_clock_gettime(clockid_t clock, timespec* time);
int __wrap_clock_gettime(clockid_t clock, timespec* time) {
  const Process* process = running_process();
  if (process == nullptr) return __real_clock_gettime(clock, time);
  const Nanos now = clock == CLOCK_REALTIME ? world().wall_time(process->machine) : world().now();
  *time = {now / kSecond, now % kSecond};
  return 0;
}

int __wrap_usleep(useconds_t time) {
  world().wake(*world().running, time * kMicrosecond);
  world().block();
  if (!world().running->alive) throw Killed{};
  return 0;
}

int __wrap_getentropy(char* bytes, std::size_t size) {
  std::generate_n(bytes, size, [] { return static_cast<char>(world().roll(256)); });
  return 0;
}

uid_t __wrap_geteuid() { return 0; }
int __wrap_malloc_trim(std::size_t /*pad*/) { return 0; }
void __wrap_mi_collect(bool /*force*/) {}

// Whatever comes to these needs an edge of its own.
int __wrap_pthread_create() { std::abort(); }
int __wrap_fork() { std::abort(); }
int __wrap_posix_spawn() { std::abort(); }
int __wrap_socket() { std::abort(); }
int __wrap_kill() { std::abort(); }
int __wrap_posix_spawnp() { std::abort(); }
int __wrap_dlopen() { std::abort(); }
int __wrap_mount() { std::abort(); }
int __wrap_rmdir() { std::abort(); }
}
