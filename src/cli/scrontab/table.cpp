#include "cli/scrontab/table.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "base/text.h"
#include "cli/submit/directives.h"
#include "model/cron_schedule.h"
#include "model/limits.h"

namespace sluice::cli {
namespace {

using Definitions = std::map<std::string, std::string, std::less<>>;

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kMarker = "#SCRON";

// The variable's name with which `text` begins, if it does.
std::string_view leading_name(std::string_view text) {
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text.front())) != 0) return {};
  const auto* end = std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
  return {text.begin(), end};
}

Result<std::string> unquoted(std::string_view value) {
  if (!value.starts_with('"') && !value.starts_with('\'')) return std::string(value);
  const auto end = value.rfind(value.front());
  const auto rest = trim(value.substr(end + 1));
  if (end == 0 || !(rest.empty() || rest.starts_with('#'))) return fail("the value's quotes do not match");
  return std::string(value.substr(1, end - 1));
}

// Other variables are left to the job's shell.
Result<std::string> expanded(std::string_view command, const Definitions& definitions) {
  std::string result;
  while (!command.empty() && result.size() <= kMaxScriptBytes) {
    const auto name = command.starts_with('$') ? leading_name(command.substr(1)) : "";
    const auto found = definitions.find(name);
    const auto taken = command.substr(0, command.starts_with('\\') ? 2 : 1 + name.size());
    result += found != definitions.end() ? found->second : taken;
    command.remove_prefix(taken.size());
  }
  if (result.size() > kMaxScriptBytes) return fail("the command is too long");
  return result;
}

class TableReader {
 public:
  Result<> add(std::string_view line, std::uint32_t number) {
    if (next_.options.empty()) next_.first_line = number;
    if (line.starts_with(kMarker) && (line == kMarker || kBlanks.contains(line[kMarker.size()])))
      return add_options(line);
    if (line.empty() || line.starts_with('#')) return {};
    const auto name = leading_name(line);
    if (const auto rest = trim(line.substr(name.size())); !name.empty() && rest.starts_with('=')) {
      auto value = unquoted(trim(rest.substr(1)));
      if (!value) return fail(value.error());
      definitions_[std::string(name)] = std::move(*value);
      return {};
    }
    return add_entry(line, number);
  }

  std::vector<TableEntry> entries;

 private:
  Result<> add_options(std::string_view line) {
    const auto words = directive_lines(format("\n{}", line), kMarker);
    if (!words) return fail("its quotes do not match");
    for (const auto& some : *words) next_.options.insert(next_.options.end(), some.begin(), some.end());
    return {};
  }

  Result<> add_entry(std::string_view line, std::uint32_t number) {
    const std::size_t fields = line.starts_with('@') ? 1 : 5;
    const auto words = split(line, kBlanks);
    if (words.size() <= fields)
      return fail("an entry has five time fields or a word such as @daily, and then a command");
    next_.times = join(split_copy(line.substr(0, words[fields].data() - line.data()), kBlanks), " ");
    SLUICE_TRY(CronSchedule::parse(next_.times));
    auto command = expanded(line.substr(words[fields].data() - line.data()), definitions_);
    if (!command) return fail(command.error());
    next_.command = std::move(*command);
    next_.last_line = number;
    entries.push_back(std::exchange(next_, {}));
    return {};
  }

  Definitions definitions_;
  TableEntry next_;
};

}  // namespace

std::string tidy_table(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string tidy;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!text.substr(at).starts_with("\r\n")) tidy += text[at] == '\r' ? '\n' : text[at];
  }
  if (!tidy.empty() && !tidy.ends_with('\n')) tidy += '\n';
  return tidy;
}

Result<std::vector<TableEntry>> read_table(std::string_view text) {
  if (text.contains('\0')) return fail("the crontab has NUL bytes; was it saved as UTF-16?");
  TableReader reader;
  std::uint32_t number = 0;
  for (Halves lines{{}, text}; lines.after; ++number) {
    lines = split_once(*lines.after, '\n');
    if (const auto read = reader.add(trim(lines.before), number); !read) {
      return fail(format("line {}: {}", number + 1, describe(read.error())));
    }
  }
  return std::move(reader.entries);
}

}  // namespace sluice::cli
