#include "mpi/pmix_host.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/text.h"
#include "mpi/pmix_process.h"
#include "wire/descriptor_passing.h"

namespace sluice::mpi {
namespace {

// Too short, and a busy node's server is killed before it has removed its files; too long, and a stuck one delays the
// step's end.
constexpr int kExitWaitMs = 3000;

std::string_view find_variable(const std::vector<std::string>& environment, std::string_view name) {
  for (const auto& entry : environment) {
    if (const auto [key, value] = split_once(entry, '='); key == name) return value.value_or("");
  }
  return {};
}

// Where tasks keep their session files. The name cannot be guessed, since the parent may be open to everyone.
Result<std::string> choose_folder(const NodeOptions& options) {
  std::string_view parent = "/tmp";
  for (const auto* name : {"TMPDIR", "SLURM_PMIX_TMPDIR"}) {
    if (const auto value = find_variable(options.environment, name); value.starts_with('/')) parent = value;
  }
  std::uint64_t secret = 0;
  if (::getrandom(&secret, sizeof secret, 0) != sizeof secret) return fail_errno("getrandom");
  return format("{}/{}.{:x}", parent, world_name(options.layout), secret);
}

// Open MPI 4 names its shared-memory files by the machine's name and a task's place on its node, so nodes that share a
// machine would share the files. System V segments have no names.
bool needs_unnamed_segments(const NodeOptions& options, std::string_view node_name) {
  const auto users_choice = [](const std::string& entry) { return entry.starts_with("OMPI_MCA_shmem"); };
  if (options.layout.node_names.size() == 1 || std::ranges::any_of(options.environment, users_choice)) return false;
  utsname machine{};
  return ::uname(&machine) == 0 && split_once(machine.nodename, '.').before != split_once(node_name, '.').before;
}

// Waits for the process that holds the other end of `socket` to exit, and kills it if it takes too long.
void await_exit(pid_t process, int socket) {
  ::shutdown(socket, SHUT_WR);
  pollfd hang_up{.fd = socket, .events = POLLRDHUP};
  TEMP_FAILURE_RETRY(::poll(&hang_up, 1, kExitWaitMs));
  if (::waitpid(process, nullptr, WNOHANG) != 0) return;
  // Also if it only closed the socket. It is still our child, so its id cannot have passed to another process.
  ::kill(process, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(process, nullptr, 0));
}

}  // namespace

PmixHost::PmixHost(Poller& poller, const NodeOptions& options, std::function<void(const Message&)> send_to_hub)
    : poller_(poller),
      options_(options),
      send_to_hub_(std::move(send_to_hub)),
      control_(poller, 2 * kMaxExchangeBytes) {}

PmixHost::~PmixHost() {
  if (process_ != 0) stop_server();
}

Result<> PmixHost::listen() {
  auto listener = listen_on_loopback();
  if (!listener) return fail(listener.error());
  listener_ = std::move(*listener);

  // What PMIx_server_setup_fork would say, if the server were running. Each generation of client has its own address.
  const auto& layout = options_.layout;
  const auto& name = layout.node_names[options_.node];
  const bool repeated = std::find(layout.node_names.data(), &name, name) != &name;
  const auto host = repeated ? distinct_host_names(layout)[options_.node] : name;
  common_variables_ = {
      "PMIX_NAMESPACE=" + world_name(layout),
      "PMIX_HOSTNAME=" + host,
      format("PMIX_VERSION={}", SLUICE_PMIX_VERSION),
      "PMIX_SECURITY_MODE=native",
      "PMIX_GDS_MODULE=hash",
      "PMIX_BFROP_BUFFER_TYPE=PMIX_BFROP_BUFFER_NON_DESC",
  };
  const auto address = format("{}.{};tcp4://127.0.0.1:{}", kPmixServerName, options_.node, listener_.port);
  for (const int generation : {2, 21, 3, 4, 41}) {
    common_variables_.push_back(format("PMIX_SERVER_URI{}={}", generation, address));
  }
  if (needs_unnamed_segments(options_, host)) common_variables_.emplace_back("OMPI_MCA_shmem_sysv_priority=60");
  return poller_.watch(listener_.socket.get(), [this] { accept_connection(); });
}

void PmixHost::add_variables(Rank rank, std::vector<std::string>& environment) const {
  if (common_variables_.empty()) return;
  environment.insert(environment.end(), common_variables_.begin(), common_variables_.end());
  environment.push_back(format("PMIX_RANK={}", rank));
}

void PmixHost::accept_connection() {
  UniqueFd connection(::accept4(listener_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!connection) {
    if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) give_up(std::strerror(errno));
    return;
  }
  const auto user = peer_user(connection.get());
  if (!user && user.error().code != ErrorCode::Unreachable) return give_up(describe(user.error()));
  if (user != options_.user) return;

  const int yes = 1;
  ::setsockopt(connection.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  at_door_.push_back(std::move(connection));
  if (state_ == State::Ready) hand_over_connections();
  if (state_ != State::Unused) return;
  if (const auto started = start_server(); !started) give_up(describe(started.error()));
}

Result<> PmixHost::start_server() {
  auto folder = choose_folder(options_);
  if (!folder) return fail(folder.error());
  const auto control = control_.open([this](std::string_view bytes) { on_server_input(bytes); });
  if (!control) return fail(control.error());
  auto door = make_socket_pair(SOCK_SEQPACKET);
  if (!door) return fail(door.error());

  PmixCommand command{.descriptors = {control->get(), door->theirs.get()}};
  for (const auto& entry : options_.environment) {
    if (entry.starts_with("PMIX_MCA_")) command.environment.push_back(entry);
  }
  const auto process = start_pmix_program(std::move(command), options_.become_user);
  if (!process) return fail(process.error());
  process_ = *process;
  folder_ = std::move(*folder);
  door_ = std::move(door->ours);
  state_ = State::Starting;
  send_to_server(PmixSetup{options_.layout, options_.node, folder_});
  return {};
}

void PmixHost::hand_over_connections() {
  poller_.forget(door_.get());
  while (!at_door_.empty() && wire::send_parcel(door_.get(), "task", at_door_.front().get(), MSG_DONTWAIT)) {
    at_door_.pop_front();
  }
  if (at_door_.empty()) return;
  if (errno != EAGAIN) return give_up(std::strerror(errno));
  const auto watched = poller_.watch(door_.get(), [this] { hand_over_connections(); });
  if (!watched) return give_up(describe(watched.error()));
  poller_.wake_for_output(door_.get(), true);
}

void PmixHost::send_to_server(const Message& message) {
  send_in_pieces(message, [&](const std::string& piece) {
    std::string frame;
    wire::append_frame(frame, piece);
    if (!control_.send(frame)) give_up("it does not read its messages");
  });
}

void PmixHost::on_server_input(std::string_view bytes) {
  if (bytes.empty()) return give_up(state_ == State::Starting ? "it could not be started" : "it has died");
  if (state_ == State::Failed) return;
  frames_.append(bytes);
  while (true) {
    const auto frame = frames_.next();
    if (!frame) return give_up(describe(frame.error()));
    if (!*frame) return;
    const auto message = assembler_.add(**frame);
    if (!message) return give_up(describe(message.error()));
    if (*message) on_server_message(**message);
  }
}

void PmixHost::on_server_message(const Message& message) {
  if (const auto* change = std::get_if<ClientChanged>(&message)) {
    if (change->rank >= options_.layout.node_of_rank.size()) return give_up("it names a task that does not exist");
    connected_[change->rank] = change->connected;
    return check_desertion();
  }
  send_to_hub_(message);
  if (std::holds_alternative<PmixReady>(message) && state_ == State::Starting) {
    state_ = State::Ready;
    hand_over_connections();
  }
}

void PmixHost::task_ended(Rank rank) {
  control_.drain();
  const auto client = connected_.find(rank);
  if (client == connected_.end()) {
    never_came_ = rank;
    check_desertion();
  } else if (std::exchange(client->second, false)) {
    send_to_hub_(Abort{.reason = format("task {} ended without finalizing MPI", rank), .deserter = rank});
  }
}

// libpmix does not tell of a fence until all the node's tasks have entered, so we cannot wait to see one.
void PmixHost::check_desertion() {
  if (!never_came_ || std::ranges::none_of(connected_, [](const auto& client) { return client.second; })) return;
  const Rank rank = *std::exchange(never_came_, std::nullopt);
  send_to_hub_(Abort{.reason = format("task {} ended without joining the MPI program of the other tasks", rank)});
}

void PmixHost::give_up(std::string_view why) {
  if (std::exchange(state_, State::Failed) == State::Failed) return;
  poller_.forget(listener_.socket.get());
  poller_.forget(door_.get());
  listener_.socket.reset();
  at_door_.clear();
  send_to_hub_(abort_for_pmix_failure(options_.layout.node_names[options_.node], why));
}

void PmixHost::stop_server() {
  if (control_.descriptor() >= 0) await_exit(process_, control_.descriptor());
  if (::access(folder_.c_str(), F_OK) != 0 && errno == ENOENT) return;
  // The server was killed. The folder is the user's, so only a process of theirs may walk it.
  auto ends = make_socket_pair();
  if (!ends) return;
  const auto remover = start_pmix_program({.arguments = {"--remove", folder_}, .descriptors = {ends->theirs.get()}},
                                          options_.become_user);
  ends->theirs.reset();
  if (remover) await_exit(*remover, ends->ours.get());
}

}  // namespace sluice::mpi
