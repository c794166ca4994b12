#include "devices/host_files.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "base/folder.h"
#include "base/hostlist.h"
#include "base/process.h"
#include "base/text.h"

namespace sluice::devices {

std::string host_path(std::string_view path) {
  return format("{}{}", environment_value("SLUICE_HOST_ROOT").value_or(""), path);
}

std::string read_text(const std::string& path) { return std::string(trim(read_file(path).value_or(""))); }

std::optional<std::uint64_t> read_number(const std::string& path) {
  return parse_number<std::uint64_t>(read_text(path));
}

std::string_view labelled(std::string_view text, std::string_view label) {
  for (const auto line : split(text, "\n")) {
    if (line.starts_with(label)) return trim(line.substr(label.size()));
  }
  return {};
}

Result<> write_setting(const std::string& path, std::string_view value) {
  const UniqueFd file(::open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  if (!file || !write_all(file.get(), format("{}\n", value))) return fail_errno(path);
  return {};
}

std::vector<std::string> entries_of(const std::string& folder, std::string_view prefix) {
  auto names = list_folder(folder);
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
  std::ranges::sort(names, host_name_less);
  for (auto& name : names) name = resolve_path(folder, name);
  return names;
}

Result<UniqueFd> open_locked(const std::string& path, int how) {
  UniqueFd file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (!file || ::flock(file.get(), how) != 0) return fail_errno(path);
  return file;
}

}  // namespace sluice::devices
