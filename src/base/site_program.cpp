#include "base/site_program.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <tuple>
#include <utility>

#include "base/folder.h"
#include "base/text.h"

namespace sluice {
namespace {

// A process that outlasts SIGKILL for so long is stuck in the kernel, and is left behind.
constexpr Milliseconds kKillPatienceMs = 5000;
constexpr Milliseconds kPollWithoutPidfdMs = 10;
constexpr int kInputFile = 3;
constexpr int kSetupErrors = 4;

// A child lists a pattern's matches, since a folder on a dead file server must not stop whoever keeps the time-outs.
// Meanwhile the program has no command.
bool is_listing(const SiteProgram& program) { return program.command.empty(); }

// In the child.
Result<> list_matches(const std::string& pattern, int output) {
  ::dup2(output, STDOUT_FILENO);
  ::closefrom(STDERR_FILENO + 1);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::string list;
  for (const std::string& path : matching_paths("", pattern)) {
    if (struct stat file{}; ::stat(path.c_str(), &file) != 0 || !S_ISDIR(file.st_mode))
      list.append(path).push_back('\0');
  }
  return write_all(STDOUT_FILENO, list);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

Result<> become(UserId user) {
  if (user == ::geteuid()) return {};
  const passwd* entry = ::getpwuid(user);
  if (entry == nullptr) return fail(format("this host does not know user {}", user));
  const gid_t group = entry->pw_gid;
  if (::initgroups(entry->pw_name, group) != 0 || ::setgid(group) != 0 || ::setuid(user) != 0) {
    return fail_errno(format("cannot become user {}", user));
  }
  return {};
}

Result<> append_input(const SiteProgram& program) {
  const UniqueFd file(::open(program.command.front().c_str(), O_WRONLY | O_CREAT | O_APPEND, 0644));
  if (!file) return fail(std::strerror(errno));
  SLUICE_TRY(write_all(file.get(), program.input));
  ::fdatasync(file.get());
  return {};
}

// Leaves open only the three streams, any input file, and `errors`, which closes at exec.
Result<> arrange_descriptors(SiteProgram& program, int output, int& errors) {
  errors = ::fcntl(errors, F_DUPFD, kSetupErrors + 1);
  ::dup2(output, STDOUT_FILENO);
  if (!program.shares_context) ::dup2(output, STDERR_FILENO);
  ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
  errors = ::dup3(errors, kSetupErrors, O_CLOEXEC);
  ::close(kInputFile);
  ::closefrom(kSetupErrors + 1);
  if (program.only_appends || (program.input.empty() && program.input_variable.empty())) return {};
  UniqueFd file(::memfd_create("input", 0));
  if (!file) return fail_errno("memfd_create");
  SLUICE_TRY(write_all(file.get(), program.input));
  ::lseek(file.get(), 0, SEEK_SET);
  if (program.input_variable.empty()) {
    ::dup2(file.get(), STDIN_FILENO);
  } else {
    program.variables.push_back(format("{}=/proc/{}/fd/{}", program.input_variable, ::getpid(), file.release()));
  }
  return {};
}

// In the child.
Result<> execute(SiteProgram& program, int output, int& errors) {
  ::setsid();
  for (int number = 1; number < NSIG; ++number) ::signal(number, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  SLUICE_TRY(arrange_descriptors(program, output, errors));
  for (const auto& path : program.cgroups) {
    const UniqueFd members(::open(path.c_str(), O_WRONLY));
    if (!members || !write_all(members.get(), std::to_string(::getpid()))) return fail_errno(path);
  }
  if (program.user) SLUICE_TRY(become(*program.user));
  // Without its parent, nobody would keep its time-out.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (!program.shares_context) ::umask(022);
  if (program.only_appends) return append_input(program);
  if (!program.shares_context && ::chdir("/") != 0) return fail_errno("/");
  auto arguments = pointers_to(program.command);
  auto variables = pointers_to(program.variables);
  environ = variables.data();
  ::execvp(arguments.front(), arguments.data());
  return fail(std::strerror(errno));
}

struct Pipe {
  UniqueFd from;
  UniqueFd into;
};

std::optional<Pipe> open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return Pipe{UniqueFd(ends[0]), UniqueFd(ends[1])};
}

}  // namespace

std::string ProgramResult::explanation() const {
  constexpr std::size_t kLongestLine = 200;
  const auto lines = split(trim(output), "\n");
  return lines.empty() ? failure : format("{}: {}", failure, printable(lines.back().substr(0, kLongestLine)));
}

SiteProcess::SiteProcess(SiteProgram program) : program_(std::move(program)) {
  if (!program_.command.empty()) paths_ = {program_.command.front()};
  std::ranges::reverse(program_.patterns);
}

SiteProcess::~SiteProcess() {
  if (pid_ != 0) kill_for("was abandoned");
}

void SiteProcess::start_next() {
  const bool is_of_patterns = paths_.empty();
  auto& queue = is_of_patterns ? program_.patterns : paths_;
  path_ = std::move(queue.back());
  queue.pop_back();
  if (is_of_patterns && path_.find_first_of("*?[") != std::string::npos) {
    program_.command.clear();
  } else {
    program_.command.resize(std::max<std::size_t>(program_.command.size(), 1));
    program_.command.front() = path_;
  }
  result_.output.clear();
  output_bytes_ = 0;
  auto output = open_pipe();
  auto errors = open_pipe();
  const pid_t pid = output && errors ? ::fork() : -1;
  if (pid < 0 || !output || !errors) {
    result_.failure = format("{} cannot be started: {}", path_, std::strerror(errno));
    return;
  }
  if (pid == 0 && is_listing(program_)) ::_exit(list_matches(path_, output->into.get()) ? 0 : 1);
  if (pid == 0) {
    int report = errors->into.get();
    const auto done = execute(program_, output->into.get(), report);
    if (!done) std::ignore = write_all(report, describe(done.error()));
    ::_exit(done ? 0 : 1);
  }
  pid_ = pid;
  handle_.reset(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  output_ = std::move(output->from);
  setup_errors_ = std::move(errors->from);
  deadline_ = now_ms() + program_.timeout * 1000;
}

std::optional<ProgramResult> SiteProcess::tend(Poller& poller) {
  if (pid_ == 0 && result_.succeeded() && !(paths_.empty() && program_.patterns.empty())) start_next();
  if (pid_ == 0) return std::move(result_);
  if (output_) poller.watch(output_.get(), POLLIN, [this] { read_output(); });
  if (handle_) poller.watch(handle_.get(), POLLIN, [this] { check(); });
  poller.call_at(handle_ ? deadline_ : now_ms() + kPollWithoutPidfdMs, [this] { check(); });
  return std::nullopt;
}

void SiteProcess::read_output() {
  std::array<char, 65536> chunk;
  const auto count = output_ ? ::read(output_.get(), chunk.data(), chunk.size()) : -1;
  if (count == 0) output_.reset();
  if (count <= 0) return;
  const auto size = static_cast<std::size_t>(count);
  result_.output.append(chunk.data(),
                        is_listing(program_) ? size : std::min(size, program_.kept_bytes - result_.output.size()));
  output_bytes_ += size;
  if (output_bytes_ <= kProgramFloodBytes) return;
  output_.reset();
  kill_for(format("wrote more than {} MiB", kProgramFloodBytes >> 20));
}

void SiteProcess::check() {
  if (pid_ == 0) return;
  if (int status = 0; ::waitpid(pid_, &status, WNOHANG) != 0) {
    pid_ = 0;
    read_output();
    conclude(status);
    if (is_listing(program_)) paths_ = split_copy(std::exchange(result_.output, {}), std::string_view("\0", 1));
    return;
  }
  if (now_ms() < deadline_) return;
  if (!result_.succeeded()) {
    pid_ = 0;
    return;
  }
  result_.timed_out = true;
  kill_for(format("timed out after {} s", program_.timeout));
}

void SiteProcess::conclude(int status) {
  if (!result_.succeeded() || status == 0) return;
  std::array<char, 1024> cause;
  if (const auto size = ::read(setup_errors_.get(), cause.data(), cause.size()); size > 0) {
    result_.failure = format("{} cannot be {}: {}", path_, program_.only_appends ? "written" : "run",
                             std::string_view(cause.data(), size));
  } else if (WIFSIGNALED(status)) {
    result_.failure = format("{} was killed by signal {}", path_, WTERMSIG(status));
  } else {
    result_.code = WEXITSTATUS(status);
    result_.failure = format("{} exited with status {}", path_, result_.code);
  }
}

void SiteProcess::kill_for(std::string_view cause) {
  if (result_.succeeded()) result_.failure = format("{} {}", path_, cause);
  if (pid_ == 0) return;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  deadline_ = now_ms() + kKillPatienceMs;
}

ProgramResult run_site_program(SiteProgram program) {
  SiteProcess process(std::move(program));
  for (Poller poller;; poller.wait()) {
    if (auto result = process.tend(poller)) return std::move(*result);
  }
}

}  // namespace sluice
