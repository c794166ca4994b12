#include "node/job_namespaces.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <set>

#include "base/byte_lock.h"
#include "base/folder.h"
#include "base/process.h"
#include "base/text.h"
#include "confine/cgroup.h"
#include "confine/namespaces.h"
#include "log/log.h"
#include "node/confinement.h"
#include "node/job_groups.h"
#include "node/services.h"

namespace sluice::node {
namespace {

constexpr std::int64_t kPollMs = 10;
constexpr Seconds kMargin = 30;

void replace_first(std::string& text, std::string_view pattern, std::string_view value) {
  if (const auto at = text.find(pattern); at != std::string::npos) text.replace(at, pattern.size(), value);
}

Milliseconds clearing_deadline(const NodeConfinement& rules) {
  return now_ms() + (rules.namespaces.clone_epilog_wait + confine::kRemovalTimeout + kMargin) * 1000;
}

}  // namespace

std::string JobNamespaces::folder() const { return resolve_path(services_.options.spool_folder, "namespaces"); }

std::string JobNamespaces::lock_of(const JobRecord& job) const { return resolve_path(folder(), attempt_name(job)); }

std::string JobNamespaces::request_for(const JobRecord& job) const {
  const Options& options = services_.options;
  confine::NamespaceRequest request{rules_.namespaces, attempt_name(job), job.owner.uid};
  const auto localise = [&](std::string& base) {
    replace_first(base, "%h", short_host_name());
    replace_first(base, "%n", options.name);
  };
  localise(request.settings.base_path);
  for (PrivateFolder& folder : request.settings.folders) {
    localise(folder.base_path);
    replace_first(folder.path, "%j", std::to_string(job.id));
    replace_first(folder.path, "%S", request.name);
    replace_first(folder.path, "%u", job.owner.user);
  }
  request.variables = {
      "PATH=/usr/sbin:/usr/bin:/sbin:/bin",       "SLURM_CONF=" + services_.config_path,
      "SLURMD_NODENAME=" + options.name,          format("SLURM_JOB_ID={}", job.id),
      format("SLURM_JOB_UID={}", job.owner.uid),  format("SLURM_JOB_GID={}", job.owner.gid),
      "SLURM_JOB_USER=" + job.owner.user,         "SLURM_JOB_NAME=" + job.spec->name,
      "SLURM_JOB_WORK_DIR=" + job.spec->work_dir, "SLURM_JOB_MOUNTPOINT_SRC=" + confine::job_folder(request, {})};
  request.visible_folders = {options.spool_folder, std::string(folder_of(options.socket_path)),
                             std::string(folder_of(options.supervisor_path)),
                             std::string(folder_of(services_.config_path))};
  return wire::encode(request);
}

void JobNamespaces::make(const JobRecord& job, Done done) {
  const std::string lock = lock_of(job);
  if (byte_owner(lock, confine::kReadyByte) != 0) return done({});
  clear_by(lock, clearing_deadline(rules_),
           [this, lock, request = request_for(job), done = std::move(done)](Result<> ready) {
             if (ready) ready = make_folders(folder(), 0700);
             if (ready) ready = replace_file(lock, request, 0600, Durability::ProcessCrash);
             if (!ready) return done(ready);
             run_tool(confine::kKeepTool, lock,
                      2 * confine::kSetUpScriptTimeout + rules_.namespaces.clone_script_wait + kMargin, done);
           });
}

void JobNamespaces::clear(const JobRecord& job, Done done) {
  const std::string lock = lock_of(job);
  clear_by(lock, clearing_deadline(rules_), [lock, done = std::move(done)](const Result<>& cleared) {
    const std::string path = lock + std::string(confine::kFailureSuffix);
    const auto failure = read_file(path);
    if (failure) ::unlink(path.c_str());
    done(cleared && failure ? fail(*failure) : cleared);
  });
}

// The keeper removes the file last. If it has died, or failed, a tool takes over.
void JobNamespaces::clear_by(const std::string& lock, Milliseconds deadline, Done done) {
  errands_.erase(lock);
  const pid_t keeper = byte_owner(lock, confine::kKeeperByte);
  if (!confine::exists(lock)) return done({});
  if (keeper == 0) return run_tool(confine::kClearTool, lock, confine::kRemovalTimeout + kMargin, std::move(done));
  if (now_ms() >= deadline) return done(fail(format("the keeper of the namespaces, process {}, does not end", keeper)));
  signal_byte_owner(lock, confine::kKeeperByte, SIGTERM);
  errands_[lock].timer = services_.loop.after(
      kPollMs, [this, lock, deadline, done = std::move(done)] { clear_by(std::string(lock), deadline, done); });
}

void JobNamespaces::run_tool(std::string_view tool, const std::string& lock, Seconds timeout, Done done) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return done(fail_errno("socketpair"));
  UniqueFd ours(ends[0]);
  const UniqueFd theirs(ends[1]);
  const wire::Spawn spawn{.user = {.uid = ::geteuid(), .gid = ::getegid()},
                          .command = {services_.options.supervisor_path, std::string(tool), lock}};
  if (const auto spawned = services_.spawner.spawn(spawn, theirs.get()); !spawned) return done(spawned);
  Errand& errand = errands_[lock] = {.socket = std::move(ours), .done = std::move(done)};
  errand.timer = services_.loop.after(
      timeout * 1000, [this, lock, timeout] { conclude(lock, fail(format("it took over {} s", timeout))); });
  errand.answer = services_.loop.when_readable(errand.socket.get(), [this, lock, tool, &errand] {
    std::array<char, 4096> chunk;
    const auto count = ::read(errand.socket.get(), chunk.data(), chunk.size());
    if (count > 0) errand.said.append(chunk.data(), count);
    if (count > 0 || (count < 0 && errno == EAGAIN)) return;
    const bool succeeded =
        tool == confine::kKeepTool ? byte_owner(lock, confine::kReadyByte) != 0 : !confine::exists(lock);
    conclude(lock, succeeded ? Result<>() : fail(errand.said.empty() ? "its keeper has died" : errand.said));
  });
}

void JobNamespaces::conclude(const std::string& lock, const Result<>& result) {
  const Done done = std::move(errands_.extract(lock).mapped().done);
  done(result);
}

void JobNamespaces::tidy() {
  const auto names = list_folder(folder());
  if (names.empty()) return;
  std::set<std::string> known;
  for (const NoteKey& key : services_.journal.keys(NoteKind::Job)) {
    if (const JobPtr job = noted_job(services_.journal, key.attempt)) known.insert(attempt_name(*job));
  }
  for (const std::string& name : names) {
    const std::string lock = resolve_path(folder(), name);
    if (known.contains(name.substr(0, name.find('-'))) || errands_.contains(lock)) continue;
    if (name.contains('-')) {
      ::unlink(lock.c_str());
      continue;
    }
    clear_by(lock, clearing_deadline(rules_), [lock](const Result<>& cleared) {
      if (cleared) return;
      log::error("what {} names is left behind: {}", lock, describe(cleared.error()));
      ::unlink(lock.c_str());
    });
  }
}

}  // namespace sluice::node
