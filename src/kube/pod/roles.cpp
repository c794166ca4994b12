#include "kube/pod/roles.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/folder.h"
#include "base/process.h"
#include "kube/census.h"
#include "kube/places.h"
#include "kube/pod/init.h"
#include "kube/pod/shared_root.h"
#include "log/log.h"
#include "wire/socket_places.h"

namespace sluice::kube {
namespace {

constexpr Milliseconds kRetryPause = 500;
constexpr Milliseconds kJobsPause = 1000;
constexpr Milliseconds kPeace = 5000;
constexpr const char* kRootKeysFolder = "/run/sluice-ssh";

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }
std::string sluiced() { return format("{}/bin/sluiced", kProgramsFolder); }
std::string own_socket() { return resolve_path(wire::kSystemSocketFolder, wire::kSocketName); }
std::string in_state(std::string_view name) { return resolve_path(kStateFolder, name); }
std::string joining(std::string_view name) { return read_file(resolve_path(kJoinFolder, name)).value_or(""); }

Result<> put_secret(const std::string& path, const Result<std::string>& text) {
  if (!text) return fail(text.error());
  SLUICE_TRY(make_folders(std::string(folder_of(path)), 0700));
  // A controller on a full disk must still start.
  return read_file(path) == *text ? Result<>() : replace_file(path, *text, 0600, Durability::ProcessCrash);
}

Result<> provide_password(Init& init) {
  const auto password = read_file(resolve_path(kPostgresFolder, "password"));
  if (!password) return fail(password.error());
  std::string line = "*:*:*:*:";
  for (const char letter : split_once(*password, '\n').before)
    line += format("{}{}", letter == ':' || letter == '\\' ? "\\" : "", letter);
  init.set_variable("PGPASSFILE", in_state("keys/pgpass"));
  return put_secret(in_state("keys/pgpass"), line + '\n');
}

Result<> run_controller(Init& init, const Json& settings) {
  SLUICE_TRY(put_secret(in_state("keys/authority.pem"), read_file(resolve_path(kKeysFolder, "authority.pem"))));
  SLUICE_TRY(put_secret(in_state("state/jwt_hs256.key"), read_file(resolve_path(kKeysFolder, "jwt_hs256.key"))));
  if (exists(kPostgresFolder)) SLUICE_TRY(provide_password(init));
  const auto config = resolve_path(kConfigFolder, "slurm.conf");
  while (!init.run({sluiced(), "up", "--no-start", "--quiet", "--conf", config, "--name", short_host_name()})) {
    if (!init.pause(kRetryPause)) return {};
  }
  init.keep_running({sluiced(), "controller"});
  for (bool awaits_users = settings["sharedRoot"].is_true(); !init.is_stopping(); init.tend()) {
    if (awaits_users && is_shared_root_filled() && std::exchange(awaits_users, false)) SLUICE_TRY(adopt_shared_users());
  }
  init.stop_daemons();
  return {};
}

// False if the pod is stopping.
bool join(Init& init) {
  if (exists(in_state("run/setup"))) {
    // The last container's jobs died with it. A new spool tells the controller so, which requeues them.
    std::error_code ignored;
    std::filesystem::remove_all(in_state("spool"), ignored);
    return true;
  }
  do {
    for (const auto& address : split_copy(joining("addresses"), " ")) {
      Texts command{sluiced(), "join", address, "-", "--no-start", "--quiet", "--wait", "0"};
      if (const auto keys = joining("definition"); !keys.empty()) command.push_back("--define=" + keys);
      if (init.run(command, resolve_path(kJoinFolder, "token"))) return true;
    }
  } while (init.pause(kRetryPause));
  return false;
}

Result<> start_sshd(Init& init, const Json& settings) {
  SLUICE_TRY(make_folders("/run/sshd", 0755));
  SLUICE_TRY(make_folders(kRootKeysFolder, 0755));
  SLUICE_TRY(replace_file(resolve_path(kRootKeysFolder, "root"),
                          sluice::join(settings["rootKeys"].texts(), "\n") + '\n', 0600, Durability::ProcessCrash));
  Texts command{"/usr/sbin/sshd", "-D", "-e"};
  for (const auto& name : list_folder(kHostKeysFolder)) {
    if (name.ends_with("_key")) command.push_back("-h" + resolve_path(kHostKeysFolder, name));
  }
  // Of each key, sshd takes the first value.
  for (const auto& [key, value] : settings["sshd"].text_map()) command.push_back(format("-o{}={}", key, value));
  command.push_back(format("-oAuthorizedKeysFile=.ssh/authorized_keys {}/%u", kRootKeysFolder));
  command.emplace_back("-oPasswordAuthentication=no");
  init.keep_running(std::move(command));
  return {};
}

// The controller's word. PrivateData may hide the jobs from a node's root, but not that its CPUs are taken.
Result<bool> has_jobs(const std::string& name) {
  wire::Client client(own_socket());
  SLUICE_TRY(client.ping());
  const auto listed = client.list_nodes({.nodes = name, .with_hidden = true, .needs_states = true});
  const auto busy = listed ? nodes_with_jobs(client, {name}) : fail(listed.error());
  if (!busy) return fail(busy.error());
  const auto is_taken = [](const NodeView& node) { return node.allocated_cpus != 0 || node.completing; };
  return !busy->empty() || std::ranges::any_of(listed->nodes, is_taken);
}

// Without the controller, the supervisors tell. An idle one stays until the daemon has been left in peace.
void await_jobs(Init& init) {
  const auto name = short_host_name();
  const auto has_supervisors = [&] {
    const auto files = list_folder(in_state(format("spool/{}/supervisors", name)));
    return std::ranges::any_of(files, [](const std::string& file) { return !file.contains('.'); });
  };
  for (bool has_told = false; !exists(kRebootFile);) {
    const auto answer = has_jobs(name);
    if (answer ? !*answer : !has_supervisors()) return;
    if (!std::exchange(has_told, true)) log::info("this pod ends once its jobs have");
    for (const auto end = now_ms() + (answer ? kJobsPause : kPeace); now_ms() < end; init.tend()) {
      if (!answer && !has_supervisors()) return;
    }
  }
}

Result<> run_member(Init& init, const Json& settings) {
  if (settings["sharedRoot"].is_true()) {
    if (!is_shared_root_filled()) log::info("waiting for the shared root to be filled");
    while (!is_shared_root_filled() && !init.is_stopping()) init.tend();
    if (init.is_stopping()) return {};
    SLUICE_TRY(enter_shared_root());
  }
  if (!join(init)) return {};
  init.set_variable("SLUICE_MACHINE", joining("machine"));
  init.keep_running({sluiced(), "node"});
  if (settings["role"] == "login") {
    while (!exists(own_socket()) && !init.is_stopping()) init.tend();
    SLUICE_TRY(start_sshd(init, settings));
    while (!init.is_stopping()) init.tend();
    return {};
  }
  while (!init.is_stopping() && !exists(kRebootFile)) init.tend();
  await_jobs(init);
  return {};
}

}  // namespace

Result<> run_pod(const Json& settings) {
  // Kubernetes opens a volume to all, and the daemons refuse such a folder.
  if (::chmod(kStateFolder, 0755) != 0) return fail_errno(kStateFolder);
  ::umask(022);
  Init init;
  return settings["role"] == "controller" ? run_controller(init, settings) : run_member(init, settings);
}

}  // namespace sluice::kube
