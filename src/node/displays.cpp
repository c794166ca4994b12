#include "node/displays.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <list>
#include <map>

#include "base/folder.h"
#include "base/hex.h"
#include "base/hostlist.h"
#include "base/process.h"
#include "base/random.h"
#include "base/text.h"
#include "log/log.h"
#include "model/device_settings.h"
#include "model/x11.h"
#include "net/socket.h"
#include "net/tcp.h"
#include "node/display_exchange.h"
#include "node/job.h"
#include "node/peer_messages.h"

namespace sluice::node {
namespace {

// Above those that sshd gives out first.
constexpr std::uint16_t kFirstDisplay = 100;
constexpr std::uint16_t kLastDisplay = 2100;
constexpr std::size_t kCookieBytes = 16;
constexpr std::size_t kMaxStrangers = 256;
constexpr std::int64_t kSetupMs = 10'000;
constexpr std::string_view kXauth = "/usr/bin/xauth";

struct DisplayNote {
  std::uint16_t number = 0;
  std::string cookie;
  std::string authority_path;
};

NoteKey key_of(const Job& job) { return {job.attempt(), NoteKind::Display}; }

std::optional<DisplayNote> noted_display(const Services& services, const Job& job) {
  const auto [number, rest] = split_once(services.journal.bytes(key_of(job)), ' ');
  if (!rest) return std::nullopt;
  const auto [cookie, path] = split_once(*rest, ' ');
  return DisplayNote{parse_number<std::uint16_t>(number).value_or(0), from_hex(cookie).value_or(""),
                     std::string(path.value_or(""))};
}

// In a time that does not tell how much of a guess was right.
bool is_same_secret(std::string_view a, std::string_view b) {
  unsigned differences = a.size() == b.size() ? 0 : 1;
  for (std::size_t at = 0; at < std::min(a.size(), b.size()); ++at)
    differences |= static_cast<unsigned char>(a[at] ^ b[at]);
  return differences == 0;
}

// Listens for one job's X clients. Any user of the host can connect, so only those that know the cookie are put
// through.
class Display {
 public:
  Display(Services& services, const Job& job, std::string cookie)
      : services_(services), job_(job), cookie_(std::move(cookie)) {}
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display() {
    for (const auto& stranger : strangers_) stranger.client->close();
  }

  // On both loopback addresses, or else another user could listen on the one that a client tries first.
  bool listen(std::uint16_t number) {
    static const bool has_ipv6 = net::listen_tcp("::1", 0).has_value();
    listeners_.clear();
    for (const std::string address : {"127.0.0.1", "::1"}) {
      if (address == "::1" && !has_ipv6) continue;
      auto socket = net::listen_tcp(address, x11::kFirstPort + number);
      if (!socket) return listeners_.clear(), false;
      listeners_.push_back(
          net::accept_connections(services_.loop, std::move(*socket), std::bind_front(&Display::greet, this)));
    }
    return true;
  }

 private:
  struct Stranger {
    net::ConnectionPtr client;
    std::string bytes;
    net::Handle timeout;
    net::ConnectionPtr channel;  // To the batch node, until that has answered.
  };
  using StrangerAt = std::list<Stranger>::iterator;

  void greet(UniqueFd socket) {
    if (strangers_.size() >= kMaxStrangers) dismiss(strangers_.begin());
    const int on = 1;
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const auto one = strangers_.insert(strangers_.end(), {adopt_stream(services_.loop, std::move(socket))});
    one->timeout = services_.loop.after(kSetupMs, [this, one] { dismiss(one); });
    one->client->receive([this, one](std::string_view bytes) { read_setup(one, bytes); },
                         [this, one](net::CloseCause) { dismiss(one); });
  }

  void dismiss(StrangerAt one) {
    one->client->close();
    strangers_.erase(one);
  }

  void read_setup(StrangerAt one, std::string_view bytes) {
    one->bytes += bytes;
    const wire::UseDisplay call{wire::UseDisplay::Role::Call, one->bytes.substr(0, x11::kPrefaceBytes)};
    const auto expected = x11::setup_request(call.setup, cookie_);
    if (one->bytes.size() < std::max(expected.size(), x11::kPrefaceBytes)) {
      // One that offers no cookie would wait for an answer.
      if (one->bytes.size() >= 8 && one->bytes.substr(6, 2) != expected.substr(6, 2)) dismiss(one);
      return;
    }
    if (one->bytes.size() > expected.size() ||
        !is_same_secret(std::string_view(one->bytes).substr(expected.size() - kCookieBytes), cookie_)) {
      return dismiss(one);
    }
    one->client->pause(true);
    if (!job_.manages_steps()) return call_batch_node(one, call);
    services_.displays->take(job_.attempt(), one->client, call);
    strangers_.erase(one);
  }

  void call_batch_node(StrangerAt one, const wire::UseDisplay& call) {
    const wire::NodeContact* manager = job_.manager_contact();
    if (manager == nullptr) return dismiss(one);
    const JobPtr leader = job_.components().front();
    one->channel = services_.peers.open_channel(*manager, {leader->owner.uid, leader->owner.gid});
    one->channel->send(
        wire::encode(PeerRequest(wire::OpenJob{.job = {.id = leader->id}, .attempt = attempt_of(*leader)})));
    one->channel->send(wire::encode(wire::ToJob(call)));
    one->channel->receive(
        [this, one](std::string_view frame) {
          const auto reply = wire::decode<wire::Reply>(frame);
          if (!reply || !std::holds_alternative<wire::Done>(*reply)) return dismiss(one);
          const Stranger known = std::move(*one);
          strangers_.erase(one);
          net::splice(known.client, known.channel);
        },
        [this, one](net::CloseCause) { dismiss(one); });
  }

  Services& services_;
  const Job& job_;
  std::string cookie_;
  std::vector<net::Handle> listeners_;
  std::list<Stranger> strangers_;
};

class DisplayStage final : public Stage {
 public:
  explicit DisplayStage(Services& services) : services_(services), exchange_(services.loop) {
    services.displays = &exchange_;
  }

  std::string_view name() const override { return "x11"; }
  void configure(const wire::Welcome& welcome) override {
    in_home_ = welcome.devices && (*welcome.devices)->home_xauthority;
  }
  bool applies_to(const Job& job) const override { return !job.record().spec->x11.empty(); }

  void prepare(const Job& job, const Done& done) override {
    const auto refuse = [done](const std::string& why) {
      done(StageFailure{.why = "cannot set up X11 forwarding: " + why});
    };
    if (!is_chosen(job.record())) return done({});
    const auto cookie = random_bytes(kCookieBytes);
    Display& display = displays_.try_emplace(job.attempt(), services_, job, cookie).first->second;
    std::uint16_t number = kFirstDisplay;
    while (number <= kLastDisplay && !display.listen(number)) ++number;
    if (number > kLastDisplay) return refuse("no display number is free");
    const auto entry = x11::to_bytes(
        {x11::Family::Local, full_host_name(), std::to_string(number), std::string(x11::kCookieName), cookie});
    const auto note = [this, key = key_of(job), number, cookie](const std::string& path) {
      services_.journal.put_bytes(key, format("{} {} {}", number, to_hex(cookie), path));
    };
    if (!in_home_) {
      const auto path = write_authority(job, entry);
      if (path) note(*path);
      return path ? done({}) : refuse(describe(path.error()));
    }
    const Owner& owner = job.record().owner;
    services_.users.look_up(owner.uid, owner.gid, [=, this](const auto& user) {
      const auto path = resolve_path(user->home, ".Xauthority");
      note(path);
      run_xauth(user->uid, path, {"merge", "-"}, entry,
                [=](const ProgramResult& result) { result.succeeded() ? done({}) : refuse(result.explanation()); });
    });
  }

  void recover(const Job& job) override {
    const auto note = noted_display(services_, job);
    if (note &&
        !displays_.try_emplace(job.attempt(), services_, job, note->cookie).first->second.listen(note->number)) {
      log::error("job {} has lost its X11 display, whose port is now another's", job.record().id);
    }
  }

  void equip(const Job& job, wire::StartWork& work) override {
    for (auto& variable : display_variables(services_, job)) work.variables.push_back(std::move(variable));
  }

  void clean_up(const Job& job, const Done& done) override {
    displays_.erase(job.attempt());
    exchange_.forget(job.attempt());
    remove_folder(job);
    const auto note = noted_display(services_, job);
    if (!note || folder_of(note->authority_path) == folder_for(job)) return done({});
    run_xauth(job.record().owner.uid, note->authority_path,
              {"remove", format("{}/unix:{}", full_host_name(), note->number)}, "",
              [done](const ProgramResult& /*result*/) { done({}); });
  }

 private:
  bool is_chosen(const JobRecord& job) const {
    if (job.spec->x11 == "all") return true;
    const auto nodes = expand_hostlist(job.allocation.node_list).value_or(std::vector<std::string>());
    return !nodes.empty() && (job.spec->x11 == "last" ? nodes.back() : nodes.front()) == services_.options.name;
  }

  std::string folder_for(const Job& job) const {
    return format("{}/displays/{}.{}", services_.options.spool_folder, static_cast<std::uint64_t>(job.record().key),
                  job.record().attempt);
  }

  // The folder becomes the user's, for xauth's locks, only once root has finished with it.
  Result<std::string> write_authority(const Job& job, std::string_view entry) const {
    const auto folder = folder_for(job);
    auto path = folder + "/Xauthority";
    const Owner& owner = job.record().owner;
    SLUICE_TRY(make_folders(std::string(folder_of(folder)), 0711));
    remove_folder(job);
    if (::mkdir(folder.c_str(), 0700) != 0) return fail_errno(folder);
    const UniqueFd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file || ::fchown(file.get(), owner.uid, -1) != 0) return fail_errno(path);
    SLUICE_TRY(write_all(file.get(), entry));
    if (::lchown(folder.c_str(), owner.uid, -1) != 0) return fail_errno(folder);
    return path;
  }

  // Never a folder within it, whose name the user could have made a link.
  void remove_folder(const Job& job) const {
    const auto folder = folder_for(job);
    for (const auto& name : list_folder(folder)) ::unlink(resolve_path(folder, name).c_str());
    ::rmdir(folder.c_str());
  }

  void run_xauth(UserId user, const std::string& path, std::vector<std::string> words, std::string input,
                 net::ProgramRunner::OnEnd on_end) {
    words.insert(words.begin(), {std::string(kXauth), "-q", "-f", path});
    services_.programs.run("", {.command = std::move(words), .user = user, .input = std::move(input)},
                           std::move(on_end));
  }

  Services& services_;
  DisplayExchange exchange_;
  std::map<AttemptId, Display> displays_;
  bool in_home_ = false;
};

}  // namespace

std::unique_ptr<Stage> display_stage(Services& services) { return std::make_unique<DisplayStage>(services); }

std::vector<std::string> display_variables(const Services& services, const Job& job) {
  const auto note = noted_display(services, job);
  if (!note) return {};
  return {format("DISPLAY=localhost:{}.0", note->number), "XAUTHORITY=" + note->authority_path};
}

}  // namespace sluice::node
