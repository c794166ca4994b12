#include "lua/server.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <mutex>
#include <thread>
#include <tuple>

#include "base/overloaded.h"
#include "base/text.h"
#include "lua/burst_buffer.h"
#include "lua/job_submit.h"
#include "model/limits.h"
#include "wire/codec.h"

namespace sluice::lua {
namespace {

constexpr std::size_t kMaxLinesOfCall = 1000;

// Answers go out together at the end of a batch. A second thread sends them sooner if a call takes long.
class Line {
 public:
  explicit Line(UniqueFd socket) : socket_(std::move(socket)) {
    std::thread([this] { serve_yields(); }).detach();
  }

  std::optional<wire::ScriptBatch> receive() {
    const auto frame = wire::receive_frame(socket_.get(), buffer_);
    auto batch = frame ? wire::decode<wire::ScriptBatch>(*frame) : fail(frame.error());
    if (!batch) return std::nullopt;
    const std::lock_guard lock(mutex_);
    waiting_.assign(std::move_iterator(batch->calls.begin()), std::move_iterator(batch->calls.end()));
    return std::move(*batch);
  }

  std::optional<std::string> next_call() {
    const std::lock_guard lock(mutex_);
    in_call_ = !waiting_.empty();
    if (!in_call_) {
      flush();
      return std::nullopt;
    }
    auto call = std::move(waiting_.front());
    waiting_.pop_front();
    return call;
  }

  void tell(const wire::FromScript& news) {
    const auto frame = wire::encode(news);
    const std::lock_guard lock(mutex_);
    if (std::holds_alternative<wire::ScriptAnswer>(news)) in_call_ = false;
    wire::append_frame(unsent_, frame);
  }

 private:
  void flush() { std::ignore = write_all(socket_.get(), std::exchange(unsent_, {})); }

  void serve_yields() {
    for (char request = 0; ::read(wire::kYieldDescriptor, &request, 1) == 1;) {
      const std::lock_guard lock(mutex_);
      const wire::CallsReturned returned{static_cast<std::uint32_t>(std::exchange(waiting_, {}).size())};
      if (returned.count != 0) wire::append_frame(unsent_, wire::encode(wire::FromScript(returned)));
      flush();
    }
    // What a finished call has left running goes on: it may be a copy that a later call asks about.
    const std::lock_guard lock(mutex_);
    if (in_call_) ::kill(0, SIGKILL);
  }

  UniqueFd socket_;
  wire::FrameBuffer buffer_;
  std::mutex mutex_;
  std::deque<std::string> waiting_;
  std::string unsent_;
  bool in_call_ = false;
};

bool become(UserId uid) {
  const passwd* user = ::geteuid() == 0 && uid != 0 ? ::getpwuid(uid) : nullptr;
  if (user == nullptr) return ::geteuid() != 0 || uid == 0;
  return ::initgroups(user->pw_name, user->pw_gid) == 0 && ::setgid(user->pw_gid) == 0 && ::setuid(uid) == 0 &&
         ::prctl(PR_SET_DUMPABLE, 1) == 0;
}

class Server {
 public:
  Server(UniqueFd socket, wire::Client& controller) : line_(std::move(socket)), controller_(controller) {
    host_.log = [this](Level level, std::string line) { log(level, std::move(line)); };
    host_.extend = [this](Interpreter& lua) {
      define_cluster(lua, controller_, calls_);
      define_buffer_members(lua);
    };
  }

  int run() {
    while (auto batch = line_.receive()) {
      debug_ = batch->debug;
      if (batch->setup && !set_up(std::move(*batch->setup))) return 1;
      for (bool first = true; const auto call = line_.next_call(); first = false) {
        ++calls_;
        lines_ = 0;
        answer_ = {};
        if (const auto made = make_call(*call, first); !made) give_up(made.error());
        line_.tell(std::move(answer_));
      }
    }
    return 0;
  }

 private:
  bool set_up(wire::ScriptSetup setup) {
    script_ = std::move(setup.script);
    host_.name = file_name_of(script_.path);
    host_.cluster_name = std::move(setup.cluster_name);
    host_.functions = std::move(setup.functions);
    auto reply = wire::decode<wire::Reply>(setup.partitions);
    if (auto* page = reply ? std::get_if<wire::NodePage>(&*reply) : nullptr)
      lists_.partitions = std::move(page->partitions);
    lists_.forget(lua_.get());
    return become(setup.user.value_or(0));
  }

  void log(Level level, std::string line) {
    if ((level > Level::Info && !debug_) || ++lines_ > kMaxLinesOfCall) return;
    line.resize(std::min(line.size(), kMaxTextBytes));
    if (level == Level::User) return answer_.messages.push_back(std::move(line));
    using enum wire::ScriptLevel;
    line_.tell(wire::ScriptLog{level == Level::Error ? Error : level == Level::Info ? Info : Debug, std::move(line)});
  }

  Result<> load(std::string_view text) {
    auto loaded = load_script(host_, text);
    SLUICE_TRY(loaded);
    lists_.forget(nullptr);
    lua_ = std::move(*loaded);
    return {};
  }

  // A file that has changed takes the place of the script, unless it is broken.
  Result<> refresh() {
    struct stat now{};
    ::stat(script_.path.c_str(), &now);
    const Stamp stamp{now.st_ino, now.st_size, now.st_ctim.tv_sec, now.st_ctim.tv_nsec};
    if (std::exchange(stamp_, stamp) == stamp && lua_) return {};
    const auto text = read_file(script_.path);
    auto loaded = text ? load(*text) : fail(text.error());
    if (loaded && *text != script_.text) line_.tell(wire::ScriptLoaded{script_.text = *text});
    if (loaded || (!lua_ && ((text && *text == script_.text) || !load(script_.text)))) return loaded;
    log(Level::Error, format("the last version that worked stays in use: {}", describe(loaded.error())));
    return {};
  }

  Result<> make_call(std::string_view bytes, bool first_of_batch) {
    if (first_of_batch || !lua_) SLUICE_TRY(refresh());
    auto call = wire::decode<wire::ScriptCall>(bytes);
    SLUICE_TRY(call);
    return std::visit(Overloaded{[&](wire::SubmitCall& submit) {
                                   const auto partitions = lists_.for_applicant(*lua_, submit.applicant);
                                   return call_submit(*lua_, partitions, std::move(submit), {answer_, host_});
                                 },
                                 [&](wire::ModifyCall& modify) {
                                   const auto partitions = lists_.for_applicant(*lua_, modify.applicant);
                                   return call_modify(*lua_, partitions, std::move(modify), {answer_, host_});
                                 },
                                 [&](wire::BufferCall& buffer) { return call_buffer(*lua_, buffer, answer_); }},
                      *call);
  }

  void give_up(const Error& error) {
    // Its globals may hold the memory.
    if (error.code == ErrorCode::TooLarge) lua_.reset();
    const auto cause = (error.detail.empty() ? describe(error) : error.detail).substr(0, kMaxTextBytes);
    lines_ = 0;
    log(Level::Error, cause);
    answer_.refusal = Error{ErrorCode::Unspecified, format("{} failed: {}", host_.name, cause)};
  }

  using Stamp = std::tuple<ino_t, off_t, time_t, long>;

  Line line_;
  wire::Client& controller_;
  ScriptHost host_;
  SiteFile script_;
  Stamp stamp_;
  PartitionLists lists_;
  std::unique_ptr<Interpreter> lua_;
  std::uint64_t calls_ = 0;
  std::size_t lines_ = 0;
  bool debug_ = false;
  wire::ScriptAnswer answer_;
};

}  // namespace

int serve_calls(wire::Client& controller) {
  // Neither descriptor is for the script, or for what it starts.
  ::closefrom(wire::kYieldDescriptor + 1);
  UniqueFd socket(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, wire::kYieldDescriptor + 1));
  ::fcntl(wire::kYieldDescriptor, F_SETFD, FD_CLOEXEC);
  ::dup2(UniqueFd(::open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO);
  Server server(std::move(socket), controller);
  // The second thread still uses the server.
  ::_exit(server.run());
}

}  // namespace sluice::lua
