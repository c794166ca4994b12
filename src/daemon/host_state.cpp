#include "daemon/host_state.h"

#include <unistd.h>

#include <filesystem>

#include "base/file.h"
#include "base/site_program.h"
#include "base/text.h"
#include "daemon/cluster_folder.h"
#include "net/user_directory.h"

namespace sluice::daemon {
namespace {

constexpr mode_t kPermissions = 07777;

// In a passwd or group file.
std::optional<std::uint32_t> id_in(const std::string& path, const std::string& name) {
  const auto text = read_file(path).value_or("");
  for (const auto line : split(text, "\n")) {
    if (!line.starts_with(name + ":")) continue;
    const auto after_password = split_once(line.substr(name.size() + 1), ':').after.value_or("");
    return parse_number<std::uint32_t>(split_once(after_password, ':').before);
  }
  return std::nullopt;
}

Result<> run(std::vector<std::string> command) {
  const auto result =
      run_site_program({.command = std::move(command), .variables = {"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}});
  return result.succeeded() ? Result<>() : fail(result.explanation());
}

}  // namespace

std::string HostState::locate(std::string_view path) const { return resolve_path(root_, path.substr(1)); }

bool HostState::has(std::string_view path) const {
  struct stat status{};
  return ::lstat(locate(path).c_str(), &status) == 0;
}

Result<> HostState::change(std::string_view what, const std::function<Result<>()>& make) {
  if (!dry_run_) SLUICE_TRY(make());
  ++changes_;
  tell_(what);
  return {};
}

Result<std::optional<struct stat>> HostState::inspect(const std::string& path) const {
  // An absolute link in an image would lead into the host's own files.
  if (!real_path(locate(path)).starts_with(locate("/"))) return fail(format("{} leads out of {}", path, root_));
  struct stat status{};
  if (::stat(locate(path).c_str(), &status) == 0) return status;
  if (errno != ENOENT) return fail_errno(locate(path));
  return std::nullopt;
}

Result<> HostState::make_parent(const std::string& path) const {
  return make_folders(std::string(folder_of(locate(path))), 0755);
}

Result<> HostState::protect(const std::string& path, mode_t mode) {
  const auto found = inspect(path);
  SLUICE_TRY(found);
  if (!*found || (((*found)->st_mode & kPermissions) == mode && (*found)->st_uid == ::geteuid())) return {};
  return change(format("give {} to {}, with mode {:04o}", path, net::user_name(::geteuid()), mode), [&]() -> Result<> {
    const auto real = locate(path);
    if (::chown(real.c_str(), ::geteuid(), ::getegid()) != 0 || ::chmod(real.c_str(), mode) != 0)
      return fail_errno(real);
    return {};
  });
}

Result<> HostState::folder(const std::string& path, mode_t mode) {
  const auto found = inspect(path);
  SLUICE_TRY(found);
  if (*found) return S_ISDIR((*found)->st_mode) ? protect(path, mode) : fail(format("{} is no folder", locate(path)));
  return change(format("create {}/", path), [&]() -> Result<> {
    SLUICE_TRY(make_parent(path));
    return make_folders(locate(path), mode);
  });
}

Result<> HostState::file(const std::string& path, std::string_view text, mode_t mode) {
  const auto found = inspect(path);
  SLUICE_TRY(found);
  if (*found && read_file(locate(path)) == text) return protect(path, mode);
  return change(format("{} {}", *found ? "rewrite" : "create", path), [&]() -> Result<> {
    SLUICE_TRY(make_parent(path));
    return replace_file(locate(path), text, mode, Durability::PowerLoss);
  });
}

Result<> HostState::link(const std::string& path, const std::string& target) {
  SLUICE_TRY(inspect(std::string(folder_of(path))));
  // By its name, since /lib may be /usr/lib.
  std::error_code error;
  if (std::filesystem::read_symlink(locate(path), error).filename() == file_name_of(target)) return {};
  return change(format("link {}", path), [&]() -> Result<> {
    SLUICE_TRY(make_parent(path));
    ::unlink(locate(path).c_str());
    return ::symlink(target.c_str(), locate(path).c_str()) == 0 ? Result<>() : fail_errno(locate(path));
  });
}

Result<> HostState::system_user(const std::string& name, std::optional<UserId> uid) {
  for (const auto* path : {"/etc/passwd", "/etc/group", "/etc/shadow", "/etc/gshadow"}) SLUICE_TRY(inspect(path));
  const bool is_live = root_ == "/";
  const auto known = is_live ? net::find_user(name) : std::nullopt;
  if (const auto present = known ? known->uid : id_in(locate("/etc/passwd"), name)) {
    return uid.value_or(*present) == *present ? Result<>()
                                              : fail(format("user {} has uid {}, not {}", name, *present, *uid));
  }
  return change(format("add user {}", name), [&]() -> Result<> {
    const auto command = [&](std::vector<std::string> words, const char* id_option) {
      if (!is_live) words.insert(words.end(), {"--prefix", root_});
      if (uid) words.insert(words.end(), {id_option, std::to_string(*uid)});
      words.insert(words.end(), {"--system", "--", name});
      return words;
    };
    if (!(is_live ? net::find_group(name) : id_in(locate("/etc/group"), name)))
      SLUICE_TRY(run(command({"/usr/sbin/groupadd"}, "--gid")));
    return run(command({"/usr/sbin/useradd", "--gid", name, "--no-create-home", "--no-log-init", "--home-dir",
                        "/nonexistent", "--shell", "/usr/sbin/nologin"},
                       "--uid"));
  });
}

}  // namespace sluice::daemon
