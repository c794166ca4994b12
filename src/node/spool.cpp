#include "node/spool.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "base/folder.h"
#include "log/log.h"
#include "node/hardware.h"

namespace sluice::node {
namespace {

// A daemon that has just been killed may not have let go yet.
constexpr int kLockTries = 200;
constexpr useconds_t kLockPauseUs = 10'000;

Result<UniqueFd> lock_folder(const std::string& folder) {
  const std::string path = resolve_path(folder, "lock");
  UniqueFd lock(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock) return fail_errno(path);
  for (int tries = 0; tries < kLockTries; ++tries, ::usleep(kLockPauseUs)) {
    if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
  }
  return fail(format("another node daemon is using {}", folder));
}

Result<> make_own_folder(const std::string& path, mode_t mode) {
  SLUICE_TRY(make_folders(path, mode));
  if (::chmod(path.c_str(), mode) != 0) return fail_errno(path);
  return {};
}

// The last daemon may have reported them as ended, and been unable to note that.
void fail_waiting_scripts(Journal& journal) {
  for (const NoteKey& key : journal.keys(NoteKind::Script)) {
    journal.erase(key);
    if (!journal.bytes({key.attempt, NoteKind::End}).empty()) continue;
    const AttemptEnded report{
        .attempt = key.attempt, .exit = {.code = 1}, .failure = "the node's spool could not be written"};
    journal.put({key.attempt, NoteKind::End}, EndNote{{EndCause::Finished, SIGKILL}, report});
  }
}

}  // namespace

Result<OpenSpool> open_spool(const std::string& folder, Journal& journal) {
  SLUICE_TRY(make_folders(folder, 0755));
  auto lock = lock_folder(folder);
  if (!lock) return fail(lock.error());
  SLUICE_TRY(make_own_folder(resolve_path(folder, kScriptFolder), 0711));
  SLUICE_TRY(make_own_folder(resolve_path(folder, wire::kSupervisorFolder), 0700));

  if (const auto loaded = journal.load(); !loaded) {
    if (loaded.error().code != ErrorCode::Malformed) return fail(loaded.error());
    log::warning("{} is damaged, so this node forgets its jobs", loaded.error().detail);
  }
  SpoolNote note = journal.get<SpoolNote>({}).value_or(SpoolNote{.id = fresh_name()});
  if (note.version > kSpoolVersion) return fail(format("{} was written by a newer release", folder));
  if (const std::string boot = boot_id(); std::exchange(note.boot_id, boot) != boot) {
    for (const NoteKey& key : journal.keys(NoteKind::Job)) journal.erase_attempt(key.attempt);
  }
  if (!journal.is_current()) fail_waiting_scripts(journal);
  note.version = kSpoolVersion;
  return OpenSpool{std::move(*lock), std::move(note)};
}

std::string fresh_name() {
  static const auto start = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  static std::uint64_t count = 0;
  return format("{:x}-{}", start, ++count);
}

void remove_files_except(const std::string& folder, const std::set<std::string>& wanted) {
  for (const std::string& name : list_folder(folder)) {
    if (!wanted.contains(name.substr(0, name.find('.')))) ::unlink(resolve_path(folder, name).c_str());
  }
}

}  // namespace sluice::node
