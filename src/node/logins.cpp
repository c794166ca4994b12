#include "node/logins.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "base/folder.h"
#include "base/text.h"
#include "log/log.h"
#include "node/confinement.h"
#include "node/displays.h"
#include "node/gather.h"

namespace sluice::node {
namespace {

constexpr std::int64_t kSearchMs = 2000;

// As the links of /proc/PID/fd spell them.
std::set<std::string, std::less<>> sockets_between(std::uint16_t port, std::uint16_t remote_port) {
  enum Column : std::uint8_t { Local = 1, Remote = 2, Inode = 9 };
  const auto own_end = format(":{:04X}", port);
  const auto far_end = format(":{:04X}", remote_port);
  std::set<std::string, std::less<>> sockets;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const auto text = read_file(table).value_or("");
    for (const auto line : split(text, "\n")) {
      const auto words = line.contains(own_end) ? split(line, " ") : std::vector<std::string_view>();
      if (words.size() > Inode && words[Local].ends_with(own_end) && words[Remote].ends_with(far_end)) {
        sockets.insert(format("socket:[{}]", words[Inode]));
      }
    }
  }
  return sockets;
}

bool holds_any(std::uint32_t pid, const std::set<std::string, std::less<>>& sockets) {
  const auto folder = format("/proc/{}/fd", pid);
  return std::ranges::any_of(list_folder(folder), [&](const std::string& name) {
    std::array<char, 64> target{};
    return ::readlink(resolve_path(folder, name).c_str(), target.data(), target.size() - 1) > 0 &&
           sockets.contains(target.data());
  });
}

// Calls `on_found` if the job's processes here have it, and in any case drops it in the end.
void search_here(Services& services, const FindConnection& question, const net::Callback& on_found) {
  const auto sockets = sockets_between(question.port, question.remote_port);
  if (sockets.empty()) return;
  for (const auto& key : services.places.running(question.attempt)) {
    services.places.measure(key, [sockets, on_found](const std::vector<wire::TaskUsage>& tasks) {
      for (const auto& task : tasks) {
        if (std::ranges::any_of(task.pids, [&](std::uint32_t pid) { return holds_any(pid, sockets); }))
          return on_found();
      }
    });
  }
}

// One login. It answers once: when a job is found, when all have said no, or when time is up.
class Search : public std::enable_shared_from_this<Search> {
 public:
  Search(Services& services, Jobs& jobs, net::ConnectionPtr command, wire::Login login)
      : services_(services), jobs_(jobs), command_(std::move(command)), login_(std::move(login)) {}

  void start() {
    const auto own = candidates();
    if (own.size() < 2 || login_.origin.address.empty()) return conclude(std::nullopt);
    const auto self = shared_from_this();
    timeout_ = services_.loop.after(kSearchMs, [self] { self->conclude(std::nullopt); });
    // From the loop, since the last slot may be dropped anywhere.
    const Gather<int> all(
        [self](const auto& /*answers*/) { self->services_.loop.post([self] { self->conclude(std::nullopt); }); });
    for (const Job* job : own) {
      const FindConnection question{job->attempt(), login_.origin.port, login_.origin.remote_port};
      const net::Callback on_found = [self, attempt = job->attempt(), slot = all.expect()] { self->conclude(attempt); };
      search_here(services_, question, on_found);
      // The batch node starts most connections, and perhaps from another of its addresses.
      for (const auto& contact : job->launch().contacts) {
        const bool may_have_it = &contact == job->manager_contact() || contact.address == login_.origin.address;
        if (may_have_it && contact.name != services_.options.name && channels_.size() < kMaxAsked)
          ask(contact, question, on_found);
      }
    }
  }

 private:
  static constexpr std::size_t kMaxAsked = 256;

  // A job that is not yet prepared has no cgroup and no namespaces to put a login in.
  std::vector<const Job*> candidates() const {
    std::vector<const Job*> own;
    for (const auto& [attempt, job] : jobs_.all()) {
      if (job->record().owner.uid == login_.user && !job->is_over() && !job->is_suspended() && job->is_prepared())
        own.push_back(job.get());
    }
    return own;
  }

  void ask(const wire::NodeContact& contact, const FindConnection& question, const net::Callback& on_found) {
    const auto& channel = channels_.emplace_back(services_.peers.open_channel(contact, {}));
    channel->send(wire::encode(PeerRequest(question)));
    channel->receive([on_found](std::string_view /*yes*/) { on_found(); }, [](net::CloseCause) {});
  }

  void conclude(std::optional<AttemptId> source) {
    const auto self = shared_from_this();
    const auto command = std::exchange(command_, nullptr);
    if (!command) return;
    timeout_.reset();
    for (const auto& channel : std::exchange(channels_, {})) channel->close();
    command->send(wire::encode(wire::Reply(wire::LoginAdopted{std::make_shared<wire::Adoption>(adopt(source))})));
  }

  wire::Adoption adopt(std::optional<AttemptId> source) {
    using enum wire::LoginVerdict;
    const auto own = candidates();
    if (own.empty()) return {NoJob};
    auto chosen = std::ranges::find_if(own, [&](const Job* job) { return job->attempt() == source; });
    if (chosen == own.end() && own.size() > 1 && !login_.guess) return {SeveralJobs};
    if (chosen == own.end()) {
      chosen = std::ranges::max_element(
          own, {}, [](const Job* job) { return std::tuple(job->record().start_time, job->record().id); });
    }
    const Job& job = **chosen;
    auto namespaces = services_.confinement->adopt(job, static_cast<pid_t>(login_.pid));
    if (!namespaces) return {NotAdopted, job.record().id, describe(namespaces.error())};
    log::info("job {} has adopted the login of process {}", job.record().id, login_.pid);
    return {Adopted, job.record().id, "", display_variables(services_, job), std::move(*namespaces)};
  }

  Services& services_;
  Jobs& jobs_;
  net::ConnectionPtr command_;
  const wire::Login login_;
  std::vector<net::ConnectionPtr> channels_;
  net::Handle timeout_;
};

}  // namespace

void adopt_login(Services& services, Jobs& jobs, const net::ConnectionPtr& command, const wire::Login& login) {
  if (command->caller().uid != 0) return command->send(wire::encode(wire::Reply(Error{ErrorCode::AccessDenied})));
  std::make_shared<Search>(services, jobs, command, login)->start();
}

void find_connection(Services& services, const Jobs& jobs, const net::ConnectionPtr& channel, const std::string& peer,
                     const FindConnection& question) {
  const Job* job = jobs.find(question.attempt);
  if (job != nullptr && job->has_node(peer)) search_here(services, question, [channel] { channel->send("yes"); });
}

}  // namespace sluice::node
