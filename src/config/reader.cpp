#include "config/reader.h"

#include <sys/stat.h>

#include <algorithm>
#include <iterator>

#include "base/file.h"
#include "base/text.h"
#include "config/files.h"
#include "config/secrets.h"

namespace sluice::config {
namespace {

constexpr std::size_t kMaxTotalBytes = 64 << 20;
constexpr std::size_t kMaxFiles = 10'000;
constexpr std::size_t kMaxIncludeDepth = 16;
constexpr std::string_view kBlanks = " \t\v\f";
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// A line with its continuations, less comments and escapes.
struct Line {
  std::string text;
  std::uint32_t first_number = 0;
  std::vector<std::size_t> continuations;  // Where in `text` each further line starts.

  std::uint32_t number_at(std::size_t offset) const {
    const auto before = std::ranges::upper_bound(continuations, offset) - continuations.begin();
    return first_number + static_cast<std::uint32_t>(before);
  }
};

// Returns whether the next line continues this one.
bool append_unescaped(std::string_view raw, std::string& text) {
  const std::size_t plain = std::min({raw.find('#'), raw.find('\\'), raw.size()});
  text += raw.substr(0, plain);
  for (std::size_t at = plain; at < raw.size() && raw[at] != '#'; ++at) {
    if (raw[at] == '\\') {
      const std::size_t next = raw.find_first_not_of(kBlanks, ++at);
      if (next == std::string_view::npos || (raw[next] == '#' && next > at)) return true;
    }
    text += raw[at];
  }
  return false;
}

class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {
    if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
  }

  // Skips blank lines and comments.
  std::optional<Line> next() {
    while (!rest_.empty()) {
      Line line{{}, number_ + 1, {}};
      while (append_unescaped(take_raw(), line.text) && !rest_.empty()) line.continuations.push_back(line.text.size());
      if (!trim(line.text).empty()) return line;
    }
    return std::nullopt;
  }

 private:
  std::string_view take_raw() {
    const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view raw(rest_.begin(), end);
    rest_.remove_prefix(raw.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    ++number_;
    return raw;
  }

  std::string_view rest_;
  std::uint32_t number_ = 0;
};

std::string_view take_until(std::string_view& rest, std::string_view stops) {
  const std::string_view taken = rest.substr(0, rest.find_first_of(stops));
  rest.remove_prefix(taken.size());
  return taken;
}

void skip_blanks(std::string_view& rest) { rest.remove_prefix(std::min(rest.find_first_not_of(kBlanks), rest.size())); }

Result<std::string_view> take_value(std::string_view& rest) {
  if (!rest.starts_with('"')) return take_until(rest, kBlanks);
  const auto [value, after] = split_once(rest.substr(1), '"');
  if (!after) return fail("the quote is not closed (within quotes too, # starts a comment unless it is written \\#)");
  if (!after->empty() && !kBlanks.contains(after->front())) return fail("a space must follow the closing quote");
  rest = *after;
  return value;
}

// Stops at a fault, but keeps what came before it, so that one slip does not leave a node undefined.
std::vector<Entry> split_entries(const Line& line, std::uint32_t file, Report& report) {
  std::vector<Entry> entries;
  std::string_view rest = line.text;
  entries.reserve(std::ranges::count(rest, '='));
  // It comes with lines pasted from web pages, cannot be seen, and would join two pairs into one value.
  if (const std::size_t at = rest.find(kNoBreakSpace); at != std::string_view::npos) {
    report.error({file, line.number_at(at)}, "the line has a no-break space (U+00A0); type a plain one");
    return entries;
  }
  for (skip_blanks(rest); !rest.empty(); skip_blanks(rest)) {
    const Place place{file, line.number_at(line.text.size() - rest.size())};
    const std::string_view from_here = trim(rest);
    const std::string_view key = take_until(rest, " \t\v\f=");
    skip_blanks(rest);
    if (key.empty() || !rest.starts_with('=')) {
      report.error(place,
                   format("expected Key=value at '{}'{}", may_hold_secret(line.text) ? "(secret)" : excerpt(from_here),
                          entries.empty() ? "" : "; a value with spaces needs double quotes"));
      break;
    }
    rest.remove_prefix(1);
    skip_blanks(rest);
    const auto value = take_value(rest);
    if (!value) {
      report.error(place, format("{}: {}", excerpt(key), value.error().detail));
      break;
    }
    entries.push_back({std::string(key), std::string(*value), place});
  }
  return entries;
}

std::optional<std::string_view> included_name(std::string_view line) {
  std::string_view rest = trim(line);
  if (!iequals(take_until(rest, kBlanks), "Include")) return std::nullopt;
  rest = trim(rest);
  const bool quoted = rest.size() >= 2 && rest.starts_with('"') && rest.ends_with('"');
  return quoted ? rest.substr(1, rest.size() - 2) : rest;
}

Result<std::string> expand_modifiers(std::string_view name, std::string_view cluster_name) {
  std::string expanded(take_until(name, "%"));
  while (!name.empty()) {
    if (!name.starts_with("%c")) return fail("the only modifier is %c");
    if (cluster_name.empty()) return fail("%c needs ClusterName on an earlier line");
    name.remove_prefix(2);
    expanded.append(cluster_name).append(take_until(name, "%"));
  }
  return expanded;
}

}  // namespace

bool Reader::read(const std::string& path, const Visit& visit) {
  const std::uint32_t file = report_.add_file(path);
  const auto outcome = read_nested(path, file, [&](Statement statement) {
    // Those of slurm.conf are for its loader to note.
    if (file > 0) report_.files().note_statement(path, statement);
    visit(statement);
  });
  if (!outcome) report_.error({file, 0}, outcome.error().detail);
  return outcome.has_value();
}

std::optional<Place> Reader::find_content(const std::string& path) {
  const std::uint32_t file = report_.add_file(path);
  const auto text = fetch(path);
  if (!text) {
    report_.error({file, 0}, text.error().detail);
    return std::nullopt;
  }
  const auto line = Lines(*text).next();
  if (!line) return std::nullopt;
  return Place{file, line->first_number};
}

Result<std::string> Reader::fetch(const std::string& path) {
  auto text = report_.files().read(path, kMaxTotalBytes - text_.size());
  if (!text && text.error().code == ErrorCode::TooLarge) {
    return fail(format("the configuration's files hold more than {} MiB", kMaxTotalBytes >> 20));
  }
  if (!text) return fail(format("cannot read {}", text.error().detail));
  if (text->contains('\0')) return fail("the file holds NUL bytes; if it is UTF-16, save it as UTF-8");
  text_ += *text;
  return text;
}

Result<> Reader::read_nested(const std::string& path, std::uint32_t file, const Visit& visit) {
  const auto status = report_.files().status(path);
  if (!status) return fail(format("cannot read {}", status.error().detail));
  // The first file may be a pipe, as in `sluice check /dev/stdin`. Any other could block a daemon for good.
  if (file > 0 && !S_ISREG(status->mode)) return fail(format("{} is not a regular file", path));
  const auto identity = status->identity;
  if (std::ranges::count(open_files_, identity) > 0) return fail(format("{} includes itself", path));
  if (open_files_.size() > kMaxIncludeDepth) return fail(format("includes nest more than {} deep", kMaxIncludeDepth));
  const auto text = fetch(path);
  if (!text) return fail(text.error());

  report_.files().set_kind(path, SourceKind::Statements);
  open_files_.push_back(identity);
  Lines lines(*text);
  while (const auto line = lines.next()) {
    if (const auto name = included_name(line->text)) {
      include(*name, {file, line->first_number}, visit);
    } else if (const auto entries = split_entries(*line, file, report_); !entries.empty()) {
      visit(entries);
    }
  }
  open_files_.pop_back();
  return {};
}

Result<std::vector<std::string>> Reader::find_included(std::string_view name, Place place) const {
  if (name.empty()) return fail("a file name must follow");
  const auto expanded = expand_modifiers(name, cluster_name_);
  if (!expanded) return fail(expanded.error());
  auto paths = report_.files().find(folder_, *expanded);
  if (paths.empty()) paths = report_.files().find(folder_of(report_.path_of(place)), *expanded);
  // Reading it will name the cause.
  if (paths.empty() && !is_pattern(*expanded)) paths.push_back(resolve_path(folder_, *expanded));
  if (report_.file_count() + paths.size() > kMaxFiles) return fail(format("more than {} files are read", kMaxFiles));
  return paths;
}

void Reader::include(std::string_view name, Place place, const Visit& visit) {
  const auto paths = find_included(name, place);
  if (!paths) return report_.error(place, format("Include {}: {}", excerpt(name), paths.error().detail));
  if (paths->empty()) report_.warning(place, format("Include {}: no file matches", excerpt(name)));
  for (const auto& path : *paths) {
    const auto outcome = read_nested(path, report_.add_file(path), visit);
    if (outcome) continue;
    const auto& files = report_.files();
    const bool lies_beside = !files.exists(path) && files.exists(resolve_path(folder_, file_name_of(path)));
    report_.error(place,
                  format("Include: {}{}", outcome.error().detail,
                         lies_beside ? format("; for the one beside slurm.conf, use --as {}", folder_of(path)) : ""));
  }
}

}  // namespace sluice::config
