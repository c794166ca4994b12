#include "config/files.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"

namespace sluice::config {
namespace {

constexpr mode_t kPermissions = 07777;

std::optional<std::string_view> beneath(std::string_view folder, std::string_view path) {
  const std::string prefix = resolve_path(folder, "-");
  if (!path.starts_with(std::string_view(prefix).substr(0, prefix.size() - 1))) return std::nullopt;
  path.remove_prefix(prefix.size() - 1);
  while (path.starts_with("./")) path.remove_prefix(2);
  return path;
}

}  // namespace

bool is_pattern(std::string_view name) { return name.find_first_of("*?[") != std::string_view::npos; }

Files& Report::files() const {
  // It keeps nothing, so threads may share it.
  static Files of_this_host;
  return files_ != nullptr ? *files_ : of_this_host;
}

Files Files::keeping_copies(const std::string& path, std::string_view home) {
  Files files;
  files.source_ = Source::HostKept;
  files.folder_ = folder_of(path);
  files.reading_.sources.folder = home.empty() ? files.folder_ : home;
  return files;
}

Files Files::from_copies(Sources sources, const std::string& path) {
  Files files;
  files.source_ = Source::Copies;
  files.folder_ = folder_of(path);
  files.reading_.sources = std::move(sources);
  const auto& all = files.reading_.sources.files;
  for (std::size_t at = 0; at < all.size(); ++at) {
    files.positions_.emplace(at == 0 ? file_name_of(path) : all[at].name, at);
  }
  return files;
}

std::string Files::name_of(std::string_view path) const {
  // An Include may name the folder where the copies were made, and either folder may lie in the other.
  const auto here = beneath(folder_, path).value_or(path);
  const auto there = beneath(reading_.sources.folder, path).value_or(path);
  return std::string(there.size() < here.size() ? there : here);
}

std::string Files::on_host(const std::string& path) const {
  const auto& home = reading_.sources.folder;
  return home == folder_ ? path : resolve_path(folder_, name_of(path));
}

const SourceFile* Files::find_copy(const std::string& path) const {
  // A file that was outside may now seem to be inside.
  auto found = positions_.find(path);
  if (found == positions_.end()) found = positions_.find(name_of(path));
  return found == positions_.end() ? nullptr : &reading_.sources.files[found->second];
}

void Files::keep(const std::string& path, const std::string& text) {
  auto& all = reading_.sources.files;
  if (source_ != Source::HostKept || !positions_.emplace(name_of(path), all.size()).second) return;
  all.push_back({name_of(path), text, status(path).value_or(Status{}).mode & kPermissions});
}

Result<Files::Status> Files::status(const std::string& path) const {
  if (are_copies()) {
    const auto* copy = find_copy(path);
    if (copy == nullptr) return fail(format("{}: the version has no such file", path));
    return Status{S_IFREG | (copy->mode & kPermissions), {0, copy - reading_.sources.files.data()}};
  }
  const auto real = on_host(path);
  struct stat found{};
  if (::stat(real.c_str(), &found) != 0) return fail_errno(real);
  return Status{found.st_mode, {found.st_dev, found.st_ino}, ::access(real.c_str(), R_OK) == 0};
}

Result<std::string> Files::read(const std::string& path, std::size_t limit) {
  if (are_copies()) {
    SLUICE_TRY(status(path));
    const auto& text = find_copy(path)->text;
    was_read_.insert(find_copy(path)->name);
    if (text.size() > limit) return fail(ErrorCode::TooLarge, path);
    return text;
  }
  auto text = read_file(on_host(path), limit);
  if (text) keep(path, *text);
  return text;
}

Result<std::string> Files::read_through(const std::string& path, Result<std::string> (*gather)(const std::string&)) {
  if (are_copies()) return read(path, kDefaultReadLimit);
  auto text = gather(on_host(path));
  if (text) keep(path, *text);
  return text;
}

std::vector<std::string> Files::find(std::string_view folder, const std::string& name) const {
  const auto path = resolve_path(folder, name);
  if (exists(path)) return {path};
  if (source_ == Source::Host) return matching_paths(folder, name);
  if (!are_copies())
    return name.starts_with('/') ? matching_paths(folder_, name_of(name))
                                 : matching_paths(on_host(resolve_path(folder, "")), name);
  for (const auto& pattern : {path, name_of(path)}) {
    std::vector<std::string> paths;
    for (const auto& [kept, position] : positions_) {
      if (::fnmatch(pattern.c_str(), kept.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0)
        paths.push_back(resolve_path(folder_, kept));
    }
    if (!paths.empty()) return paths;
  }
  return {};
}

std::vector<std::string> Files::unread() const {
  std::vector<std::string> names;
  for (const auto& file : reading_.sources.files) {
    if (!file.is_script() && !was_read_.contains(file.name)) names.push_back(file.name);
  }
  return names;
}

void Files::set_kind(const std::string& path, SourceKind kind) {
  if (source_ != Source::HostKept) return;
  if (const auto found = positions_.find(name_of(path)); found != positions_.end()) {
    auto& kept = reading_.sources.files[found->second].kind;
    kept = std::max(kept, kind);
  }
}

void Files::note_statement(const std::string& path, Statement statement) {
  if (source_ == Source::Host) return;
  auto& settings = reading_.statements[name_of(path)].emplace_back();
  for (const auto& entry : statement) settings.push_back({entry.key, entry.value});
}

}  // namespace sluice::config
