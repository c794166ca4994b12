#include "spank/plugstack.h"

#include <unistd.h>

#include <cerrno>
#include <functional>
#include <span>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"

namespace sluice::spank {
namespace {

constexpr std::size_t kMaxFileBytes = 1 << 20;
constexpr int kMaxFiles = 256;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::vector<std::string> matches_of(std::string_view folder, const std::string& pattern) {
  auto paths = matching_paths(folder, pattern);
  std::erase_if(paths, [](const std::string& path) { return ::access((path + "/").c_str(), F_OK) == 0; });
  return paths;
}

class Walk {
 public:
  using Visit = std::function<void(std::span<const std::string> words)>;

  // An absolute include that is not followed is visited like any line.
  Walk(bool follows_absolute, Visit visit) : follows_absolute_(follows_absolute), visit_(std::move(visit)) {}

  Result<> file(const std::string& path) {
    if (++files_ > kMaxFiles) return fail(format("{}: more than {} files are included", path, kMaxFiles));
    const auto content = read_file(path, kMaxFileBytes);
    SLUICE_TRY(content);
    return text(*content, path);
  }

  Result<> text(std::string_view content, const std::string& path) {
    if (content.starts_with(kByteOrderMark)) content.remove_prefix(kByteOrderMark.size());
    std::size_t number = 0;
    for (std::optional<std::string_view> rest = content; rest;) {
      const auto [line, after] = split_once(*rest, '\n');
      rest = after;
      ++number;
      const auto words = split_copy(split_once(line, '#').before, " \t\r");
      if (words.empty()) continue;
      const bool includes = iequals(words[0], "include");
      if (includes ? words.size() != 2
                   : words.size() < 2 || !(iequals(words[0], "required") || iequals(words[0], "optional"))) {
        return fail(format("{}:{}: expected 'required PLUGIN', 'optional PLUGIN' or 'include PATTERN'", path, number));
      }
      if (!includes || (words[1].starts_with('/') && !follows_absolute_)) {
        visit_(words);
        continue;
      }
      for (const auto& match : matches_of(folder_of(path), words[1])) SLUICE_TRY(file(match));
    }
    return {};
  }

 private:
  bool follows_absolute_;
  Visit visit_;
  int files_ = 0;
};

}  // namespace

Result<std::vector<PluginLine>> read_plugstack(const SiteFile& file) {
  std::vector<PluginLine> lines;
  Walk walk(true, [&](std::span<const std::string> words) {
    lines.push_back({iequals(words[0], "required"), words[1], {words.begin() + 2, words.end()}});
  });
  if (file.path.empty()) {
    SLUICE_TRY(walk.text(file.text, "plugstack.conf"));
  } else if (::access(file.path.c_str(), F_OK) == 0) {
    SLUICE_TRY(walk.file(file.path));
  } else if (errno != ENOENT) {
    // A user who cannot enter its folder gets the plugins all the same.
    return read_plugstack({.text = file.text});
  }
  return lines;
}

Result<std::string> portable_plugstack(const std::string& path) {
  std::string text;
  SLUICE_TRY(Walk(false, [&](std::span<const std::string> words) { text += join(words, " ") + "\n"; }).file(path));
  return text;
}

}  // namespace sluice::spank
