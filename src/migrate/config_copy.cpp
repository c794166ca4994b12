#include "migrate/config_copy.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/file.h"
#include "base/text.h"

namespace sluice::migrate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMainFile = "slurm.conf";
constexpr std::string_view kOwnPort = "7817";

struct Place {
  std::string_view key;
  std::string DaemonSettings::* path;
};

// What two clusters cannot share.
constexpr Place kPlaces[] = {{"StateSaveLocation", &DaemonSettings::state_folder},
                             {"SlurmdSpoolDir", &DaemonSettings::spool_folder},
                             {"SlurmctldLogFile", &DaemonSettings::controller_log},
                             {"SlurmdLogFile", &DaemonSettings::node_log}};

// Cuts "KEY=value" out of a line, and says whether it was there.
bool take_out(std::string& line, std::string_view key) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const auto lower = to_lower(std::string_view(line).substr(0, line.find('#')));
  const auto start = lower.find(to_lower(key));
  if (start == std::string::npos ||
      (start != 0 && !kBlanks.contains(lower[start - 1]) && !line.starts_with("\xEF\xBB\xBF")))
    return false;
  const auto sign = lower.find_first_not_of(kBlanks, start + key.size());
  if (sign == std::string::npos || lower[sign] != '=') return false;
  const auto value = std::min(lower.find_first_not_of(" \t", sign + 1), lower.size());
  const auto end = lower[value] == '"' ? std::min(lower.find('"', value + 1), lower.size() - 1) + 1
                                       : std::min(lower.find_first_of(kBlanks, value), lower.size());
  line.erase(start, end - start);
  return true;
}

std::vector<std::string> matches_of(std::string pattern) {
  if (const auto at = pattern.find("%c"); at != std::string::npos) pattern.replace(at, 2, "*");
  glob_t found{};
  ::glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

class Copier {
 public:
  Copier(const std::string& config_path, std::string folder)
      : source_(folder_of(config_path)), main_(file_name_of(config_path)), target_(std::move(folder)) {}

  Result<std::vector<std::string>> run() {
    SLUICE_TRY(copy(main_));
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(source_, error)) {
      const auto ending = entry.path().extension();
      const bool belongs = ending == ".conf" || ending == ".yaml" || ending == ".lua";
      if (belongs && entry.path().filename() != kMainFile) SLUICE_TRY(copy(entry.path().filename()));
    }
    if (error) return fail(format("{}: {}", source_, error.message()));
    std::ranges::sort(copied_);
    std::ranges::sort(kept_);
    if (!copied_.empty()) said_.insert(said_.begin(), format("Copied: {}.", join(copied_, ", ")));
    if (!kept_.empty()) said_.insert(said_.begin(), format("Kept as they are there: {}.", join(kept_, ", ")));
    return std::move(said_);
  }

 private:
  // Relative to Slurm's folder; empty if it is elsewhere.
  std::string inside(const std::string& path) const {
    const auto relative = fs::path(path).lexically_normal().lexically_relative(source_).string();
    return relative.starts_with("..") ? "" : relative;
  }

  Result<> copy(const std::string& name) {
    const auto from = resolve_path(source_, name);
    struct stat status{};
    if (!seen_.insert(name).second || ::stat(from.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
    auto text = read_file(from);
    if (!text) return fail(text.error());
    const std::string new_name = name == main_ ? std::string(kMainFile) : name;
    const auto to = resolve_path(target_, new_name);
    const bool is_there = ::access(to.c_str(), F_OK) == 0;
    std::vector<std::string> changes;
    if (!name.ends_with(".lua") && !name.ends_with(".yaml")) text = adapt(name, *text, changes);
    if (!text) return fail(text.error());
    (is_there ? kept_ : copied_).push_back(new_name);
    if (is_there) return {};
    for (const auto& change : changes) said_.push_back(format("{}: {}.", new_name, change));
    SLUICE_TRY(make_folders(std::string(folder_of(to)), 0755));
    return replace_file(to, *text, status.st_mode & 0755, Durability::PowerLoss);
  }

  // Each line stays on its own, so that a report's numbers hold for both files.
  Result<std::string> adapt(const std::string& name, std::string_view text, std::vector<std::string>& changes) {
    std::string adapted;
    while (!text.empty()) {
      std::string line(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
      text.remove_prefix(line.size());
      SLUICE_TRY(follow_include(name, line));
      for (const auto& place : kPlaces) {
        if (take_out(line, place.key)) changes.push_back(format("{} is left out, since it is Slurm's", place.key));
      }
      take_out(line, "SlurmctldPort");
      adapted += line;
    }
    if (name != main_) return adapted;
    changes.push_back(format("SlurmctldPort is {}, so that both controllers can run", kOwnPort));
    return format("{}\nSlurmctldPort={}\n", adapted, kOwnPort);
  }

  Result<> follow_include(const std::string& name, std::string& line) {
    const auto words = split_copy(line, " \t\r\n\"");
    if (words.size() < 2 || !iequals(words[0], "include")) return {};
    const auto& pattern = words[1];
    auto paths = matches_of(resolve_path(source_, pattern));
    if (paths.empty()) paths = matches_of(resolve_path(folder_of(resolve_path(source_, name)), pattern));
    const auto whole = fs::path(resolve_path(source_, pattern)).lexically_normal().string();
    const auto within = inside(whole);
    // The copy must include the copies, and still find what stays where it is.
    if (pattern.starts_with('/') || within.empty())
      line.replace(line.rfind(pattern), pattern.size(), within.empty() ? whole : resolve_path(target_, within));
    for (const auto& path : paths) {
      if (const auto included = inside(path); !included.empty()) SLUICE_TRY(copy(included));
    }
    return {};
  }

  std::string source_;
  std::string main_;
  std::string target_;
  std::set<std::string> seen_;
  std::vector<std::string> copied_;
  std::vector<std::string> kept_;
  std::vector<std::string> said_;
};

}  // namespace

Result<std::vector<std::string>> copy_config(const std::string& config_path, const std::string& folder) {
  return Copier(config_path, folder).run();
}

Result<> check_apart(const DaemonSettings& slurms, const DaemonSettings& ours) {
  for (const auto& [key, path] : kPlaces) {
    if (!(ours.*path).empty() && ours.*path == slurms.*path)
      return fail(format("the copy's {} is Slurm's, {}; give it another", key, ours.*path));
  }
  return {};
}

}  // namespace sluice::migrate
