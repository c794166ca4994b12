#include "model/file_pattern.h"

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "model/step.h"

namespace sluice {
namespace {

constexpr std::uint32_t kMaxPadding = 10;
constexpr std::uint32_t kNoTask = 4294967294;  // What Slurm puts for %a outside an array.

std::optional<std::string> replacement(char letter, std::uint32_t width, const JobRecord& job,
                                       const PatternPlace& place) {
  const auto padded = [&](std::uint32_t number) { return format("{:0{}}", number, width); };
  const auto task = job.array && job.array->is_task ? job.array->tasks.front() : kNoTask;
  const auto& shares = job.allocation.shares;
  switch (letter) {
    case '%': return "%";
    case 'A': return padded(job.array ? job.array->id : job.id);
    case 'a': return padded(task);
    case 'b': return padded(task % 10);
    case 'J': return place.step == kBatchStep ? padded(job.id) : format("{}.{}", padded(job.id), step_name(place.step));
    case 'j': return padded(job.id);
    case 'N':
      if (!place.node.empty()) return std::string(place.node);
      if (job.allocation.batch_share < shares.size()) return shares[job.allocation.batch_share].node;
      return std::nullopt;
    case 'n': return padded(place.node_index);
    case 'r': return padded(job.attempt);
    case 's': return place.step >= kInteractiveStep ? step_name(place.step) : padded(place.step);
    case 't': return padded(place.task);
    case 'u': return job.owner.user;
    case 'x': return job.spec->name;
    default: return std::nullopt;
  }
}

std::string stream_path(std::string_view pattern, const JobRecord& job) {
  return iequals(pattern, "none") ? "/dev/null" : expand_file_pattern(pattern, job.spec->work_dir, job);
}

}  // namespace

std::string expand_file_pattern(std::string_view pattern, std::string_view work_dir, const JobRecord& job,
                                const PatternPlace& place) {
  std::string path;
  if (pattern.contains('\\')) {  // A backslash turns every replacement off.
    std::ranges::remove_copy(pattern, std::back_inserter(path), '\\');
    return resolve_path(work_dir, path);
  }
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const auto letter = pattern[at] == '%' ? pattern.find_first_not_of("0123456789", at + 1) : std::string_view::npos;
    if (letter != std::string_view::npos) {
      const auto width = parse_number<std::uint32_t>(pattern.substr(at + 1, letter - at - 1)).value_or(1);
      if (const auto text = replacement(pattern[letter], std::clamp(width, 1U, kMaxPadding), job, place)) {
        path += *text;
        at = letter;
        continue;
      }
    }
    path += pattern[at];
  }
  return resolve_path(work_dir, path);
}

std::string_view input_pattern(const JobRecord& job) {
  return job.spec->input.empty() ? std::string_view("/dev/null") : job.spec->input;
}

std::string_view output_pattern(const JobRecord& job) {
  if (!job.spec->output.empty()) return job.spec->output;
  return job.array ? "slurm-%A_%a.out" : "slurm-%j.out";
}

std::string input_path(const JobRecord& job) { return stream_path(input_pattern(job), job); }
std::string output_path(const JobRecord& job) { return stream_path(output_pattern(job), job); }

std::string error_path(const JobRecord& job) {
  return job.spec->error.empty() ? output_path(job) : stream_path(job.spec->error, job);
}

}  // namespace sluice
