#include "net/program_runner.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/folder.h"
#include "base/text.h"
#include "base/time.h"
#include "wire/codec.h"
#include "wire/programs.h"
#include "wire/socket.h"

namespace sluice::net {
namespace {

constexpr Milliseconds kIdleMs = 60'000;
constexpr Milliseconds kReapMs = 1000;
constexpr Milliseconds kSettleMs = 50;
// A keeper writes its file as soon as it sees its daemon go.
constexpr Milliseconds kHandOverPatienceMs = 2000;

}  // namespace

void ProgramRunner::run(std::string name, SiteProgram program, OnEnd on_end) {
  if (!earlier_files_) {
    earlier_files_ = list_folder(folder_);
    first_sought_ = now_ms();
    read_earlier_keepers();
  }
  const bool may_have_begun = !name.empty() && (!earlier_files_->empty() || inherited_.contains(name));
  if (name.empty()) name = format("#{}", ++unnamed_);
  const auto [entry, is_new] = runs_.try_emplace(name);
  entry->second.on_end = std::move(on_end);
  if (!is_new) return;
  if (!may_have_begun) return start(name, std::move(program));
  entry->second.unstarted = std::move(program);
  settle_timer_ = loop_.after(0, [this] { settle_inherited(); });
}

void ProgramRunner::start(const std::string& name, SiteProgram program) {
  idle_timer_.reset();
  if (const auto started = start_keeper(); !started) {
    const ProgramResult result{.failure = format("no program can be run: {}", describe(started.error()))};
    return loop_.post([this, name, result] { end(name, result); });
  }
  keeper_->send(wire::encode(wire::RunProgram{name, std::move(program)}));
}

Result<> ProgramRunner::start_keeper() {
  if (keeper_) return {};
  SLUICE_TRY(make_folders(folder_, 0700));
  keeper_file_ = format("{}/{}-{}", folder_, wall_clock(), ::getpid());
  const UniqueFd file(::open(keeper_file_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600));
  if (!file || ::flock(file.get(), LOCK_EX | LOCK_NB) != 0) return fail_errno(keeper_file_);
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("socketpair");
  UniqueFd ours(ends[0]);
  const UniqueFd theirs(ends[1]);

  std::string verb(wire::kKeepPrograms);
  const std::array<char*, 3> arguments{keeper_program_.data(), verb.data(), nullptr};
  const std::array<char*, 1> variables{};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, file.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const int error =
      ::posix_spawn(&keeper_pid_, keeper_program_.c_str(), &actions, nullptr, arguments.data(), variables.data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    ::unlink(keeper_file_.c_str());
    errno = error;
    return fail_errno(keeper_program_);
  }
  keeper_ = adopt_socket(loop_, std::move(ours));
  keeper_->receive(
      [this](std::string_view frame) {
        if (const auto news = wire::decode<wire::ProgramNews>(frame); news && news->result)
          end(news->name, *news->result);
      },
      [this](CloseCause) {
        dismiss_keeper();
        std::vector<std::string> lost;
        for (const auto& [name, run] : runs_) {
          if (!run.unstarted) lost.push_back(name);
        }
        for (const auto& name : lost) end(name, {.failure = "the process that ran it has died"});
      });
  return {};
}

void ProgramRunner::end(const std::string& name, const ProgramResult& result) {
  const auto run = runs_.extract(name);
  if (runs_.empty() && keeper_) idle_timer_ = loop_.after(kIdleMs, [this] { dismiss_keeper(); });
  if (!run.empty()) run.mapped().on_end(result);
}

void ProgramRunner::dismiss_keeper() {
  idle_timer_.reset();
  keeper_.reset();
  ::unlink(keeper_file_.c_str());
  dismissed_.push_back(keeper_pid_);
  reap_keepers();
}

void ProgramRunner::reap_keepers() {
  std::erase_if(dismissed_, [](pid_t pid) { return ::waitpid(pid, nullptr, WNOHANG) != 0; });
  if (!dismissed_.empty()) reap_timer_ = loop_.after(kReapMs, [this] { reap_keepers(); });
}

bool ProgramRunner::read_earlier_keepers() {
  bool is_incomplete = false;
  std::erase_if(inherited_, [](const auto& entry) { return !entry.second; });
  if (!earlier_files_) return false;
  std::erase_if(*earlier_files_, [&](const std::string& name) {
    const std::string path = resolve_path(folder_, name);
    const UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const bool lives = file && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0;
    wire::FrameBuffer frames;
    frames.append(read_all(file.get()).value_or(""));
    bool has_handed_over = false;
    for (auto frame = frames.next(); frame && *frame; frame = frames.next()) {
      auto news = wire::decode<wire::ProgramNews>(**frame).value_or(wire::ProgramNews{});
      has_handed_over |= news.name.empty();
      if (news.result || (lives && !inherited_.contains(news.name))) inherited_[news.name] = std::move(news.result);
    }
    is_incomplete |= lives && !has_handed_over;
    if (!lives) ::unlink(path.c_str());
    return !lives;
  });
  return is_incomplete && now_ms() < first_sought_ + kHandOverPatienceMs;
}

void ProgramRunner::settle_inherited() {
  const bool is_unsure = read_earlier_keepers();
  std::vector<std::pair<std::string, ProgramResult>> ended;
  bool waits = false;
  for (auto& [name, run] : runs_) {
    if (!run.unstarted) continue;
    const auto found = inherited_.find(name);
    if (found != inherited_.end() && found->second) {
      ended.emplace_back(name, std::move(*found->second));
      inherited_.erase(found);
    } else if (found != inherited_.end() || is_unsure) {
      waits = true;
    } else {
      start(name, std::move(*run.unstarted));
      run.unstarted.reset();
    }
  }
  if (waits) settle_timer_ = loop_.after(kSettleMs, [this] { settle_inherited(); });
  for (const auto& [name, result] : ended) end(name, result);
}

}  // namespace sluice::net
