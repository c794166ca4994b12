#include "model/dependency.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace sluice {
namespace {

// In DependencyKind's order.
constexpr std::array<std::string_view, 7> kKindNames = {"after",     "afterany",         "afterok",  "afternotok",
                                                        "aftercorr", "afterburstbuffer", "singleton"};

// "12", "12_3", "12_*" or "12+30", with or without the "(unfulfilled)" that squeue adds.
std::optional<Dependency> parse_target(DependencyKind kind, std::string_view text) {
  if (text.ends_with(')')) text = split_once(text, '(').before;
  const auto [job_text, minutes_text] = split_once(text, '+');
  const auto [id_text, task_text] = split_once(job_text, '_');
  const auto id = parse_number<JobId>(id_text);
  const auto minutes = parse_number<std::uint32_t>(minutes_text.value_or("0"));
  if (!id || *id == 0 || !minutes) return std::nullopt;
  Dependency term{.kind = kind, .job = *id, .delay = kind == DependencyKind::After ? Seconds{*minutes} * 60 : 0};
  if (task_text && *task_text != "*" && !(term.task = parse_number<std::uint32_t>(*task_text))) return std::nullopt;
  return term;
}

bool parse_clause(std::string_view clause, std::vector<Dependency>& terms) {
  auto [name, targets] = split_once(clause, ':');
  if (iequals(split_once(clause, '(').before, "singleton")) {
    terms.push_back({.kind = DependencyKind::Singleton});
    return true;
  }
  if (!targets) {  // A bare job id is an old form of afterany.
    targets = name;
    name = "afterany";
  }
  const auto* found = std::ranges::find_if(kKindNames, [&](auto known) { return iequals(known, name); });
  const auto kind = static_cast<DependencyKind>(found - kKindNames.begin());
  const auto pieces = split(*targets, ":");
  if (kind >= DependencyKind::Singleton || pieces.empty() || targets->ends_with(':')) return false;
  for (const auto piece : pieces) {
    const auto term = parse_target(kind, piece);
    if (!term) return false;
    terms.push_back(*term);
  }
  return true;
}

}  // namespace

Result<Dependencies> parse_dependencies(std::string_view text) {
  Dependencies dependencies{.any = text.contains('?')};
  if (text == "0") return dependencies;
  if (dependencies.any && text.contains(',')) return fail(ErrorCode::Dependency);
  for (const auto clause : split(text, ",?")) {
    if (!parse_clause(clause, dependencies.terms)) return fail(ErrorCode::Dependency);
  }
  return dependencies;
}

std::string to_string(const Dependencies& dependencies) {
  std::string text;
  for (const auto& term : dependencies.terms) {
    if (!text.empty()) text += dependencies.any ? '?' : ',';
    text += kKindNames.at(static_cast<std::size_t>(term.kind));
    if (term.kind != DependencyKind::Singleton) text += format(":{}", term.job);
    if (term.task && term.kind != DependencyKind::AfterCorresponding) text += format("_{}", *term.task);
    if (term.whole_array) text += "_*";
    if (term.delay != 0) text += format("+{}", term.delay / 60);
    text += term.failed ? "(failed)" : "(unfulfilled)";
  }
  return text;
}

}  // namespace sluice
