#include "model/buffer_request.h"

#include <array>

#include "base/text.h"

namespace sluice {
namespace {

constexpr std::string_view kPrefixes = "KMGTP";
constexpr std::string_view kBlanks = " \t\r";
constexpr std::uint64_t kMaxSize = 1ULL << 62;

bool starts_with_word(std::string_view line, std::string_view directive) {
  if (!line.starts_with('#') || !line.substr(1).starts_with(directive)) return false;
  return line.size() == directive.size() + 1 || kBlanks.contains(line[directive.size() + 1]);
}

bool ends_the_header(std::string_view line) { return !trim(line).empty() && !trim(line).starts_with('#'); }

bool opens_component(std::string_view line) {
  const auto words = split(line, kBlanks);
  return words.size() > 1 && words[0] == "#SBATCH" && (iequals(words[1], "hetjob") || iequals(words[1], "packjob"));
}

std::uint64_t power(std::uint64_t base, std::size_t exponent) {
  std::uint64_t result = 1;
  while (exponent-- > 0) result *= base;
  return result;
}

// K and KiB are powers of 1024, KB of 1000, and N counts for each node.
std::optional<std::uint64_t> parse_capacity(std::string_view text, std::uint32_t nodes) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  const auto number = parse_number<std::uint64_t>(digits);
  const auto suffix = to_upper(text.substr(digits.size()));
  std::uint64_t unit = 1;
  if (suffix == "N" || suffix == "NODES") {
    unit = nodes;
  } else if (!suffix.empty()) {
    const auto rank = kPrefixes.find(suffix[0]);
    const auto rest = suffix.substr(1);
    if (rank == std::string_view::npos || !(rest.empty() || rest == "IB" || rest == "B")) return std::nullopt;
    unit = power(rest == "B" ? 1000 : 1024, rank + 1);
  }
  return number && *number <= kMaxSize / unit ? std::optional(*number * unit) : std::nullopt;
}

std::optional<std::string> symbol_value(char symbol, const JobRecord& job) {
  switch (symbol) {
    case '%': return "%";
    case 'A': return std::to_string(job.array ? job.array->id : 0);
    case 'a': return std::to_string(job.array ? job.array->tasks.front() : kUnlimited - 1);
    case 'd': return printable(job.spec->work_dir);
    case 'j': return std::to_string(job.id);
    case 'u': return job.owner.user;
    case 'x': return printable(job.spec->name);
    default: return std::nullopt;
  }
}

// A backslash leaves the rest of the line as it is.
std::string replace_symbols(std::string_view line, const JobRecord& job) {
  std::string result;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\\') return result.append(line.substr(at + 1));
    const auto value = line[at] == '%' && at + 1 < line.size() ? symbol_value(line[at + 1], job) : std::nullopt;
    result += value.value_or(std::string(1, line[at]));
    if (value) ++at;
  }
  return result;
}

}  // namespace

std::vector<std::string> buffer_directives(std::string_view script, std::string_view directive) {
  std::vector<std::string> components(1);
  for (std::optional<std::string_view> rest = script; rest;) {
    const auto [line, after] = split_once(*rest, '\n');
    if (ends_the_header(line)) break;
    if (opens_component(line)) components.emplace_back();
    if (starts_with_word(line, directive)) {
      components.back().append(components.back().empty() ? "" : "\n").append(trim(line));
    }
    rest = after;
  }
  return components;
}

Result<BufferRequest> parse_buffer_request(const JobSpec& spec, std::string_view directive) {
  BufferRequest request;
  bool found = false;
  for (const auto line : split(spec.burst_buffer, "\n")) {
    if (!starts_with_word(trim(line), directive)) continue;
    found = true;
    for (const auto word : split(line, kBlanks)) {
      const auto [key, value] = split_once(word, '=');
      if (key == "pool" && value) request.pool = *value;
      if (key != "capacity" || !value) continue;
      const auto size = parse_capacity(*value, requested_nodes(spec.resources));
      if (!size) return fail(ErrorCode::InvalidBurstBuffer, format("'{}' is no capacity", printable(*value)));
      request.size = *size;
    }
  }
  if (!found) return fail(ErrorCode::InvalidBurstBuffer, format("a burst buffer is asked for with #{}", directive));
  return request;
}

std::string buffer_script(const JobRecord& job, std::string_view script, std::string_view directive) {
  std::string own;
  for (const auto line : split(job.spec->burst_buffer, "\n")) {
    own.append(job.id == 0 ? std::string(line) : replace_symbols(line, job)).push_back('\n');
  }
  auto [first, rest] = split_once(script, '\n');
  auto result = format("{}\n{}", first.empty() ? "#!/bin/sh" : first, own);
  for (bool in_header = true; rest && !rest->empty();) {
    const auto [line, after] = split_once(*rest, '\n');
    in_header = in_header && !ends_the_header(line);
    if (!in_header) return result.append(*rest);
    if (!starts_with_word(line, directive)) result.append(line).push_back('\n');
    rest = after;
  }
  return result;
}

std::string format_buffer_size(std::uint64_t size) {
  for (std::size_t rank = kPrefixes.size(); rank > 0 && size != 0; --rank) {
    for (const std::uint64_t base : {1024, 1000}) {
      const auto unit = power(base, rank);
      if (size % unit == 0) return format("{}{}{}", size / unit, kPrefixes[rank - 1], base == 1024 ? "iB" : "B");
    }
  }
  return std::to_string(size);
}

std::string_view buffer_state_name(BufferState state) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"pending", "staging-in", "staged-in", "pre-run", "running", "post-run",
                                       "staging-out", "teardown", "teardown-fail", "complete"});
  const auto index = static_cast<std::size_t>(state);
  return index < kNames.size() ? kNames[index] : "unknown";
}

std::string_view buffer_state_name(const JobRecord& job) {
  if (job.buffer) return buffer_state_name((*job.buffer)->state);
  return job.spec->burst_buffer.empty() || is_over(job.state) ? "" : buffer_state_name(BufferState::Pending);
}

}  // namespace sluice
