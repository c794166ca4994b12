#include "base/text.h"
#include "model/job.h"
#include "model/step.h"

namespace sluice {
namespace {

// "3", "[1-4,7%2]" or "1-4"; "*" is all, so empty.
std::optional<IndexSet> parse_tasks(std::string_view text) {
  if (text == "*") return IndexSet{};
  if (text.starts_with('[') && text.ends_with(']')) text = split_once(text.substr(1, text.size() - 2), '%').before;
  return IndexSet::parse(text, kUnlimited - 1);
}

}  // namespace

std::optional<JobRef> parse_job_ref(std::string_view text) {
  const auto [job_text, step_text] = split_once(text, '.');
  const auto [plain_text, offset_text] = split_once(job_text, '+');
  const auto [id_text, tasks_text] = split_once(plain_text, '_');
  const auto id = parse_number<JobId>(id_text);
  if (!id || *id == 0 || (offset_text && tasks_text)) return std::nullopt;
  JobRef ref{.id = *id};
  if (tasks_text) {
    auto tasks = parse_tasks(*tasks_text);
    if (!tasks) return std::nullopt;
    ref.tasks = std::move(*tasks);
  }
  if (offset_text && !(ref.het_offset = parse_number<std::uint32_t>(*offset_text))) return std::nullopt;
  if (step_text && !(ref.step = parse_step_id(*step_text))) return std::nullopt;
  return ref;
}

Result<std::vector<JobRef>> parse_job_refs(std::string_view text) {
  std::vector<JobRef> refs;
  bool in_brackets = false;
  for (std::size_t begin = 0, end = 0; end <= text.size(); ++end) {
    if (end < text.size() && (text[end] == '[' || text[end] == ']')) in_brackets = text[end] == '[';
    if (end < text.size() && (text[end] != ',' || in_brackets)) continue;
    const auto piece = trim(text.substr(begin, end - begin));
    begin = end + 1;
    if (piece.empty()) continue;
    auto ref = parse_job_ref(piece);
    if (!ref) return fail(ErrorCode::InvalidJobId, std::string(piece));
    refs.push_back(std::move(*ref));
  }
  return refs;
}

std::string to_string(const JobRef& ref) {
  std::string text = std::to_string(ref.id);
  if (ref.tasks.single()) {
    text += format("_{}", ref.tasks.front());
  } else if (!ref.tasks.empty()) {
    text += format("_[{}]", ref.tasks.to_string());
  }
  if (ref.het_offset) text += format("+{}", *ref.het_offset);
  if (ref.step) text += "." + step_name(*ref.step);
  return text;
}

bool names(const JobRef& ref, const JobRecord& job) {
  if (ref.het_offset) return job.het && job.het->leader == ref.id && job.het->offset == *ref.het_offset;
  const bool of_array = job.array && job.array->id == ref.id;
  if (!ref.tasks.empty()) return of_array && !job.array->tasks.intersection(ref.tasks).empty();
  return of_array || job.id == ref.id || (job.het && job.het->leader == ref.id);
}

}  // namespace sluice
