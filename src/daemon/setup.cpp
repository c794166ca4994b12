// sluice setup: what a host needs for its roles, short of starting a daemon.
#include <algorithm>
#include <array>
#include <set>

#include "base/own_program.h"
#include "config/config.h"
#include "config/value.h"
#include "daemon/host_state.h"
#include "daemon/host_verbs.h"
#include "daemon/this_host.h"
#include "net/authority.h"

namespace sluice::daemon {
namespace {

constexpr int kWouldChange = 2;
constexpr std::string_view kRoles = "client|controller|node|login";
constexpr const char* kConfig = "/etc/slurm/slurm.conf";
constexpr const char* kHome = "/var/lib/sluice";
constexpr std::string_view kUsualPrograms = "/usr/local/bin";

constexpr auto kTemplates = std::to_array<std::pair<std::string_view, std::string_view>>({
#include <host_files.inc>
});

class HostSetup {
 public:
  HostSetup(const Arguments& arguments, HostState& host) : arguments_(arguments), host_(host) {
    programs_ = folder_of(sibling_program("sluice"));
    if (const auto root = host.locate("/"); programs_.starts_with(root)) programs_.erase(0, root.size() - 1);
  }

  Result<> for_client() {
    if (!host_.has("/etc/slurm")) SLUICE_TRY(host_.folder("/etc/slurm", 0755));
    const bool is_on_path = programs_ == "/usr/bin" || programs_ == kUsualPrograms;
    const auto sh = is_on_path ? "" : format("export PATH={}:$PATH\n", programs_);
    const auto csh = is_on_path ? "" : format("setenv PATH {}:$PATH\n", programs_);
    SLUICE_TRY(
        host_.file("/etc/profile.d/sluice.sh", format("export SLURM_CONF=${{SLURM_CONF:-{}}}\n{}", kConfig, sh), 0644));
    return host_.file("/etc/profile.d/sluice.csh", format("if (! $?SLURM_CONF) setenv SLURM_CONF {}\n{}", kConfig, csh),
                      0644);
  }

  Result<> for_any_daemon() {
    SLUICE_TRY(host_.folder(kHome, 0755));
    SLUICE_TRY(host_.folder(resolve_path(kHome, "keys"), 0700));
    SLUICE_TRY(host_.folder(resolve_path(kHome, "log"), 0755));
    return host_.has("/etc/logrotate.d/sluice")
               ? Result<>()
               : host_.file("/etc/logrotate.d/sluice", text_of("sluice.logrotate"), 0644);
  }

  Result<> for_controller(const std::string& admin) {
    SLUICE_TRY(host_.folder(resolve_path(kHome, "state"), 0700));
    const bool is_new = !host_.has(kConfig);
    if (is_new) SLUICE_TRY(host_.file(kConfig, first_config(admin), 0644));
    const auto authority = resolve_path(kHome, "keys/authority.pem");
    SLUICE_TRY(host_.protect(authority, 0600));
    // A standby must be given the key that the others have.
    if (!host_.has(authority) && (is_new || config::load(host_.locate(kConfig)).config.store_url.empty())) {
      SLUICE_TRY(host_.change(format("create {}", authority), [&]() -> Result<> {
        SLUICE_TRY(net::Authority::open(host_.locate(authority)));
        return {};
      }));
    }
    return enable("sluice-controller.service");
  }

  Result<> enable(std::string_view unit) {
    std::string path = resolve_path("/etc/systemd/system", unit);
    const std::array packaged{"/usr/local/lib/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"};
    const auto* folder = std::ranges::find_if(packaged, [&](auto one) { return host_.has(resolve_path(one, unit)); });
    if (folder != packaged.end()) {
      path = resolve_path(*folder, unit);
    } else {
      SLUICE_TRY(host_.file(path, text_of(unit), 0644));
    }
    return host_.link(resolve_path("/etc/systemd/system/multi-user.target.wants", unit), path);
  }

  Result<> join() {
    if (host_.has(resolve_path(kHome, "run/setup"))) return {};
    return host_.change(format("join {}", printable(arguments_.controller)), [&]() -> Result<> {
      const auto token = read_file(arguments_.token_file);
      const auto folder = token ? ClusterFolder::find(host_.locate(kHome), "") : fail(token.error());
      SLUICE_TRY(folder);
      Arguments joining = arguments_;
      joining.files = {arguments_.controller, *token};
      joining.no_start = joining.quiet = true;
      return join_cluster(*folder, joining);
    });
  }

 private:
  std::string text_of(std::string_view name) const {
    std::string text(std::ranges::find(kTemplates, name, [](const auto& row) { return row.first; })->second);
    for (auto at = text.find(kUsualPrograms); at != std::string::npos;
         at = text.find(kUsualPrograms, at + programs_.size()))
      text.replace(at, kUsualPrograms.size(), programs_);
    return text;
  }

  std::string first_config(const std::string& admin) const {
    return format(
        "# Written once, by 'sluice setup'. Hosts that join become nodes of the partition.\n"
        "ClusterName=sluice\nSlurmctldHost={}\n{}DefMemPerCPU=1000\nReturnToService=2\nPartitionName=main Nodes=ALL "
        "Default=YES\n",
        arguments_.name.empty() ? host_name() : arguments_.name, admin.empty() ? "" : format("SlurmUser={}\n", admin));
  }

  const Arguments& arguments_;
  HostState& host_;
  std::string programs_;
};

Result<std::set<std::string>> read_roles(const Arguments& arguments) {
  std::set<std::string> roles;
  for (const auto& role : split_copy(to_lower(join(arguments.files)))) {
    if (!config::has_name(kRoles, role))
      return fail(format("there is no role '{}'; they are client, controller, node and login", printable(role)));
    roles.insert(role);
  }
  const bool dials = roles.contains("node") || roles.contains("login");
  if (arguments.controller.empty() != arguments.token_file.empty()) return fail("--join and --token-file go together");
  if (!arguments.controller.empty() && (!dials || roles.contains("controller")))
    return fail("--join is for a node or login host that is no controller");
  return roles;
}

}  // namespace

Result<int> set_up_host(const Arguments& arguments) {
  const auto roles = read_roles(arguments);
  SLUICE_TRY(roles);
  const auto [user, uid_text] = split_once(arguments.user, ':');
  const auto uid = uid_text ? parse_number<UserId>(*uid_text) : std::nullopt;
  if (!arguments.user.empty() && (!config::is_valid_name(user) || uid_text.has_value() != uid.has_value()))
    return fail("--user takes NAME or NAME:UID");
  const auto root = real_path(arguments.root);
  if (struct stat status{}; ::stat(root.c_str(), &status) != 0) return fail_errno(root);

  HostState host(root, arguments.dry_run, [&](std::string_view change) {
    say(arguments, format("{}{}", arguments.dry_run ? "would " : "", change));
  });
  HostSetup setup(arguments, host);
  const bool has_controller = roles->contains("controller");
  const bool has_node_daemon = roles->contains("node") || (roles->contains("login") && !has_controller);
  if (!user.empty()) SLUICE_TRY(host.system_user(std::string(user), uid));
  SLUICE_TRY(setup.for_client());
  if (has_controller || has_node_daemon) SLUICE_TRY(setup.for_any_daemon());
  if (has_controller) SLUICE_TRY(setup.for_controller(std::string(user)));
  if (!arguments.controller.empty()) SLUICE_TRY(setup.join());
  if (has_node_daemon) SLUICE_TRY(setup.enable("sluice-node.service"));
  if (host.changes() == 0) say(arguments, "No changes.");
  return arguments.dry_run && host.changes() != 0 ? kWouldChange : 0;
}

}  // namespace sluice::daemon
