#include "daemon/cluster_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <tuple>

#include "base/process.h"
#include "base/text.h"
#include "wire/socket_places.h"

namespace sluice::daemon {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSystemFolder = "/var/lib/sluice";
constexpr std::string_view kSetupFile = "run/setup";
constexpr std::string_view kLastStoreFile = "run/last-store";
constexpr std::string_view kNodePrefix = "node-";

constexpr auto kTextFields = std::to_array<std::pair<std::string_view, std::string Setup::*>>({
    {"config", &Setup::config_path},
    {"socket", &Setup::socket_path},
    {"store", &Setup::store_path},
    {"store_url", &Setup::store_url},
    {"spool", &Setup::spool_folder},
    {"controller_log", &Setup::controller_log},
    {"node_log", &Setup::node_log},
    {"controller_debug", &Setup::controller_debug},
    {"node_debug", &Setup::node_debug},
    {"controller_syslog_debug", &Setup::controller_syslog_debug},
    {"controller_name", &Setup::controller_name},
    {"controller_address", &Setup::controller_address},
    {"listen_address", &Setup::listen_address},
    {"other_controllers", &Setup::other_controllers},
    {"node_name", &Setup::node_name},
    {"definition", &Setup::definition},
});

constexpr auto kFlags = std::to_array<std::pair<std::string_view, bool Setup::*>>(
    {{"local_nodes", &Setup::local_nodes}, {"joined", &Setup::joined}, {"is_login", &Setup::is_login}});

std::string default_folder() {
  const auto folder = ::geteuid() == 0 ? std::string(kSystemFolder) : wire::own_cluster_folder();
  return folder.empty() ? folder : real_path(folder);
}

std::string file_stem(const Daemon& daemon) {
  return is_controller(daemon) ? daemon.name : format("{}{}", kNodePrefix, daemon.name);
}

std::string with_node_name(std::string pattern, const std::string& node) {
  for (auto at = pattern.find("%n"); at != std::string::npos; at = pattern.find("%n", at + node.size())) {
    pattern.replace(at, 2, node);
  }
  return pattern;
}

bool holds_cluster(std::string_view folder) { return ::access(resolve_path(folder, kSetupFile).c_str(), F_OK) == 0; }

bool has_store_file(const Setup& setup) { return ::access(setup.store_path.c_str(), F_OK) == 0; }

// The link that `sluice up` leaves beside a slurm.conf stays there while the cluster is down.
std::string last_folder_of(const std::string& config_path) {
  const std::string beside(folder_of(config_path));
  std::error_code not_a_link;
  const auto socket = fs::read_symlink(resolve_path(beside, wire::kSocketName), not_a_link);
  const auto folder = not_a_link ? beside : socket.parent_path().string();
  return holds_cluster(folder) ? folder : "";
}

// Whoever can write there chooses the configuration and the keys.
Result<> check_owner(const std::string& folder) {
  struct stat status{};
  if (::stat(folder.c_str(), &status) != 0) return errno == ENOENT ? Result<>() : fail_errno(folder);
  if (status.st_uid != ::geteuid()) return fail(format("{} belongs to another user", folder));
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return fail(format("other users can write to {}", folder));
  return {};
}

}  // namespace

std::string describe(const Daemon& daemon) { return is_controller(daemon) ? "the controller" : "node " + daemon.name; }

std::string real_path(const std::string& path) {
  std::error_code error;
  auto real = fs::weakly_canonical(fs::absolute(path, error), error).string();
  if (real.size() > 1 && real.ends_with('/')) real.pop_back();
  return error ? path : real;
}

std::string Setup::spool_of(const std::string& node) const { return with_node_name(spool_folder, node); }

std::string Setup::log_of(const Daemon& daemon) const {
  return is_controller(daemon) ? controller_log : with_node_name(node_log, daemon.name);
}

Result<ClusterFolder> ClusterFolder::find(const std::string& folder, const std::string& config_path) {
  auto path = folder.empty() && !config_path.empty() ? last_folder_of(config_path) : folder;
  path = path.empty() ? default_folder() : real_path(path);
  if (path.empty()) return fail("HOME is not set, so name a folder for the cluster with --dir");
  if (path.contains("%n")) return fail(format("{}: a cluster's folder cannot have %n in its name", path));
  SLUICE_TRY(check_owner(path));
  return ClusterFolder(std::move(path));
}

bool ClusterFolder::is_default() const { return path_ == default_folder(); }
bool ClusterFolder::has_setup() const { return holds_cluster(path_); }

Result<> ClusterFolder::create() const {
  // Root's cluster serves all users, who must reach its sockets and their scripts.
  SLUICE_TRY(make_folders(path_, ::geteuid() == 0 ? 0755 : 0700));
  SLUICE_TRY(check_owner(path_));
  SLUICE_TRY(make_folders(file("keys"), 0700));
  SLUICE_TRY(make_folders(file("run"), 0755));
  return make_folders(std::string(folder_of(socket_path())), 0755);
}

Result<UniqueFd> ClusterFolder::lock() const {
  const auto path = file("run/lock");
  UniqueFd fd(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!fd || TEMP_FAILURE_RETRY(::flock(fd.get(), LOCK_EX)) != 0) return fail_errno(path);
  return fd;
}

Result<Setup> ClusterFolder::read_setup() const {
  if (!has_setup())
    return fail(format("{} holds no cluster; 'sluice up' makes one, and 'sluice join' joins one", path_));
  const auto text = read_file(file(kSetupFile));
  if (!text) return fail(text.error());
  Setup setup;
  for (const auto line : split(*text, "\n")) {
    const auto [key, rest] = split_once(line, '=');
    const auto value = rest.value_or("");
    for (const auto& [name, member] : kTextFields) {
      if (key == name) setup.*member = value;
    }
    if (key == "port") setup.port = parse_number<std::uint16_t>(value).value_or(0);
    if (key == "rest_port") setup.rest_port = parse_number<std::uint16_t>(value).value_or(0);
    for (const auto& [name, member] : kFlags) {
      if (key == name) setup.*member = value == "true";
    }
  }
  return setup;
}

Result<> ClusterFolder::write_setup(const Setup& setup) const {
  auto text = format("port={}\nrest_port={}\n", setup.port, setup.rest_port);
  for (const auto& [name, member] : kFlags) text += format("{}={}\n", name, setup.*member);
  for (const auto& [name, member] : kTextFields) {
    const auto& value = setup.*member;
    if (value.contains('\n')) return fail(format("{}: this cannot have a line break", printable(value)));
    text += format("{}={}\n", name, value);
  }
  // A cluster on a full disk must still start.
  if (read_file(file(kSetupFile)) == text) return {};
  return replace_file(file(kSetupFile), text, 0644, Durability::PowerLoss);
}

void ClusterFolder::remember_store(const Setup& setup) const {
  if (!has_store_file(setup) || read_file(file(kLastStoreFile)) == setup.store_path) return;
  std::ignore = replace_file(file(kLastStoreFile), setup.store_path, 0644, Durability::ProcessCrash);
}

Result<> ClusterFolder::check_store_remains(const Setup& setup) const {
  const auto last = read_file(file(kLastStoreFile)).value_or("");
  if (last.empty() || !setup.store_url.empty() || has_store_file(setup)) return {};
  const auto remedy = last == setup.store_path ? std::string("Mount its disk, or run 'sluice restore' with a backup")
                                               : format("Move {}* there", last);
  return fail(format("this cluster's store, {}, is missing. {}. To start with no queue or history, delete {}",
                     setup.store_path, remedy, file(kLastStoreFile)));
}

std::string ClusterFolder::socket_path() const {
  return resolve_path(path_ == real_path(std::string(kSystemFolder)) ? wire::kSystemSocketFolder : path_,
                      wire::kSocketName);
}

std::string ClusterFolder::node_socket_path(const Setup& setup, const std::string& node) const {
  return setup.joined ? setup.socket_path : file(format("run/{}{}.sock", kNodePrefix, node));
}

Setup ClusterFolder::lay_out(const DaemonSettings& asked, std::string_view config_folder) const {
  const auto place = [&](std::string path, std::string_view otherwise) {
    if (const auto at = path.find("%h"); at != std::string::npos) path.replace(at, 2, short_host_name());
    return path.empty() ? file(otherwise) : real_path(resolve_path(config_folder, path));
  };
  const auto spool = place(asked.spool_folder, "spool");
  return {.socket_path = socket_path(),
          .store_path = resolve_path(place(asked.state_folder, "state"), "sluice.db"),
          .spool_folder = spool.contains("%n") ? spool : resolve_path(spool, "%n"),
          .controller_log = place(asked.controller_log, "log/controller.log"),
          .node_log = place(asked.node_log, "log/node-%n.log"),
          .controller_debug = asked.controller_debug,
          .node_debug = asked.node_debug,
          .controller_syslog_debug = asked.controller_syslog_debug};
}

std::string ClusterFolder::credentials_path(const Daemon& daemon) const {
  return file(format("keys/{}.pem", file_stem(daemon)));
}

std::string ClusterFolder::pid_lock_path(const Daemon& daemon) const {
  return file(format("run/{}.lock", file_stem(daemon)));
}

std::vector<Daemon> ClusterFolder::known_nodes() const {
  std::vector<Daemon> nodes;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(file("run"), missing)) {
    const auto stem = entry.path().stem().string();
    if (entry.path().extension() == ".lock" && stem.starts_with(kNodePrefix)) {
      nodes.push_back(node_daemon(stem.substr(kNodePrefix.size())));
    }
  }
  return nodes;
}

}  // namespace sluice::daemon
