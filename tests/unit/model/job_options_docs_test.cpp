// Holds the reference in docs/batch-jobs.md to the table. SLUICE_UPDATE_DOCS=1 rewrites it instead.
#include <gtest/gtest.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "model/job_options.h"

namespace sluice {
namespace {

constexpr std::string_view kMarker = "<!-- The rest of this page is generated from src/model/job_options.cpp. -->\n";

std::string as_code(std::string_view words, std::string_view prefix = {}) {
  std::vector<std::string> spans;
  for (const auto word : split(words, " *")) spans.push_back(format("`{}{}`", prefix, word));
  return join(spans, " ");
}

std::string flags_of(const OptionSyntax& syntax) {
  if (syntax.name.empty()) return {};
  std::string text = syntax.letter == 0 ? "" : format("`-{}` ", syntax.letter);
  text += '`';
  for (const char each : long_form(syntax)) text += each == '|' ? "\\|" : std::string{each};
  return std::string(trim(format("{}` {}", text, as_code(syntax.name.substr(syntax.flag().size()), "--"))));
}

std::string meaning_of(const OptionSyntax& syntax) {
  if (syntax.takers == kAllTakers || syntax.takers == 0) return std::string(syntax.help);
  std::vector<std::string> commands;
  for (const auto& [taker, name] : {std::pair(kSbatch, "sbatch"), {kSalloc, "salloc"}, {kSrun, "srun"}}) {
    if ((syntax.takers & taker) != 0) commands.emplace_back(name);
  }
  return format("{}: {}", join(commands, ", "), syntax.help);
}

std::string reference() {
  std::string table = "| Option | Meaning | Variables | Update key |\n| --- | --- | --- | --- |\n";
  std::string refused;
  for (const auto& [syntax, set, update, reach, rest, lua] : job_options()) {
    if (syntax.help.empty()) {
      refused += format(" {}", syntax.flag());
      continue;
    }
    table += format("| {}{} | {} | {} | {}{}{} |\n", flags_of(syntax), reach == Reach::Onward ? " →" : "",
                    meaning_of(syntax), as_code(syntax.variables), as_code(update.name),
                    update.pending_only ? "" : " (any time)", update.admin_only ? " (administrators)" : "");
  }
  return format("\n{}\nThese are not supported, and are refused by name, as are their variables and update keys:\n{}\n",
                table, as_code(refused, "--"));
}

TEST(JobOptions, TheReferencePageIsCurrent) {
  const std::string path = "docs/batch-jobs.md";
  const auto page = read_file(path).value_or("");
  ASSERT_TRUE(page.contains(kMarker)) << "Run this test in the repository's root";
  const auto current = page.substr(0, page.find(kMarker) + kMarker.size()) + reference();
  if (environment_value("SLUICE_UPDATE_DOCS")) {
    ASSERT_TRUE(replace_file(path, current, 0644, Durability::ProcessCrash));
  } else {
    EXPECT_EQ(page, current) << "Run this test with SLUICE_UPDATE_DOCS=1";
  }
}

}  // namespace
}  // namespace sluice
