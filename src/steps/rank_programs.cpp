#include "steps/rank_programs.h"

#include <algorithm>

#include "base/text.h"

namespace sluice::steps {
namespace {

constexpr std::uint32_t kHighestRank = kUnlimited - 1;

// In RankProgram::words, a percent sign that stands for itself is doubled.
std::optional<std::vector<std::string>> split_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (!quoted && (line[at] == ' ' || line[at] == '\t' || line[at] == '\r')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (line[at] == '\'') {
      quoted = !quoted;
      continue;
    }
    const bool escaped = !quoted && line[at] == '\\' && at + 1 < line.size();
    if (escaped) ++at;
    const auto rest = line.substr(at);
    const bool replaced = !quoted && !escaped && (rest.starts_with("%t") || rest.starts_with("%o"));
    words.back().append(line[at] == '%' && !replaced ? 2 : 1, line[at]);
  }
  return quoted ? std::nullopt : std::optional(words);
}

std::string expand(std::string_view word, std::uint32_t rank, std::uint32_t offset) {
  std::string text;
  for (std::size_t at = 0; at < word.size(); ++at) {
    if (word[at] != '%' || at + 1 == word.size()) {
      text += word[at];
    } else if (const char letter = word[++at]; letter == '%') {
      text += letter;
    } else {
      text += std::to_string(letter == 't' ? rank : offset);
    }
  }
  return text;
}

std::uint32_t count_below(const IndexSet& ranks, std::uint32_t rank) {
  return rank == 0 ? 0 : ranks.intersection(IndexSet::range(0, rank - 1)).size();
}

}  // namespace

Result<std::vector<wire::RankProgram>> parse_rank_programs(std::string_view text, std::string_view file) {
  std::vector<wire::RankProgram> programs;
  std::string line;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const auto [piece, rest] = split_once(text, '\n');
    text = rest.value_or("");
    line += piece;
    if (line.ends_with('\\') && !text.empty()) {
      line.pop_back();
      continue;
    }
    const auto whole = std::exchange(line, {});
    if (trim(whole).empty() || trim(whole).starts_with('#')) continue;
    auto words = split_words(whole);
    std::optional<IndexSet> ranks;
    if (words && words->size() > 1) {
      ranks = words->front() == "*" ? IndexSet{} : IndexSet::parse(words->front(), kHighestRank);
    }
    if (!ranks) return fail(format("Line {} of configuration file {} invalid", number, printable(file)));
    words->erase(words->begin());
    programs.push_back({std::move(*ranks), std::move(*words)});
  }
  if (programs.empty()) return fail(format("Configuration file {} invalid, no record for task id 0", printable(file)));
  return programs;
}

Result<> check_rank_programs(const wire::PartSpec& part, std::uint32_t tasks) {
  if (part.programs.empty()) return {};
  const auto invalid = [&](std::string_view why, std::size_t rank) {
    return fail(format("Configuration file {} invalid, {} task id {}", printable(part.program_file), why, rank));
  };
  std::vector<bool> covered(tasks);
  bool has_default = false;
  for (const auto& program : part.programs) {
    if (program.words.empty()) return fail(ErrorCode::Malformed, "a program has no name");
    has_default |= program.ranks.empty();
    if (!program.ranks.empty() && program.ranks.back() >= tasks)
      return invalid("the step has no", program.ranks.back());
    std::optional<std::uint32_t> repeated;
    program.ranks.for_each([&](std::uint32_t rank) {
      if (covered[rank] && !repeated) repeated = rank;
      covered[rank] = true;
    });
    if (repeated) return invalid("duplicate record for", *repeated);
  }
  const auto missing = std::ranges::find(covered, false);
  if (has_default || missing == covered.end()) return {};
  return invalid("no record for", missing - covered.begin());
}

std::vector<std::string> arguments_of(const wire::PartSpec& part, std::uint32_t rank) {
  auto program = std::ranges::find_if(part.programs, [&](const auto& each) { return each.ranks.contains(rank); });
  if (program == part.programs.end()) {
    program = std::ranges::find_if(part.programs, [](const auto& each) { return each.ranks.empty(); });
  }
  if (program == part.programs.end()) return part.command;
  const auto offset = program->ranks.empty() ? rank : count_below(program->ranks, rank);
  std::vector<std::string> arguments;
  for (const auto& word : program->words) arguments.push_back(expand(word, rank, offset));
  arguments.insert(arguments.end(), part.command.begin(), part.command.end());
  return arguments;
}

}  // namespace sluice::steps
