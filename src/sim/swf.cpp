#include "sim/swf.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "base/text.h"

namespace sluice::sim {
namespace {

constexpr std::size_t kFields = 18;
// The format counts its fields from 1.
constexpr std::size_t kSubmitTime = 2;
constexpr std::size_t kRunTime = 4;
constexpr std::size_t kAllocatedProcessors = 5;
constexpr std::size_t kRequestedProcessors = 8;
constexpr std::size_t kRequestedTime = 9;
constexpr std::size_t kUser = 12;

// Thousands of years, and far from any overflow.
constexpr double kLargest = 1e11;
constexpr std::int64_t kMaxProcessors = INT32_MAX;
constexpr std::size_t kQuotedBytes = 40;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::string quoted(std::string_view word) { return format("'{}'", printable(word.substr(0, kQuotedBytes))); }

Result<> read_comment(std::string_view text, Log& log) {
  const auto [key, value] = split_once(text, ':');
  if (!value || !iequals(trim(key), "MaxProcs") || log.processors != 0) return {};
  const auto words = split(*value, " \t");
  const auto count = words.empty() ? std::nullopt : parse_number<std::int64_t>(words.front());
  if (!count || *count > kMaxProcessors) {
    return fail(format("MaxProcs must be a number up to {}, not {}", kMaxProcessors, quoted(trim(*value))));
  }
  log.processors = std::max<std::int64_t>(*count, 0);
  return {};
}

Result<> read_job(std::string_view line, Log& log) {
  const auto words = split(line, " \t");
  if (words.size() < kFields) return fail(format("a job has {} fields, and this line has {}", kFields, words.size()));
  std::array<double, kFields + 1> values{};
  for (std::size_t at = 1; at <= kFields; ++at) {
    const auto value = parse_number<double>(words[at - 1]);
    if (!value || !std::isfinite(*value))
      return fail(format("field {} is not a number: {}", at, quoted(words[at - 1])));
    values[at] = *value;
  }
  for (const auto at : {kSubmitTime, kRunTime, kRequestedTime}) {
    if (values[at] > kLargest) return fail(format("field {} is too large: {}", at, quoted(words[at - 1])));
  }
  const auto field = [&](std::size_t at) {
    return static_cast<std::int64_t>(std::ceil(std::clamp(values[at], -1.0, kLargest)));
  };
  const auto field_or = [&](std::size_t at, std::size_t other) { return field(field(at) > 0 ? at : other); };
  const auto size = field_or(kRequestedProcessors, kAllocatedProcessors);
  if (size <= 0 || field(kRunTime) <= 0) {
    ++log.unusable;
    return {};
  }
  if (field(kSubmitTime) < 0) return fail(format("field {}, the submit time, is negative", kSubmitTime));
  const auto limit = field_or(kRequestedTime, kRunTime);
  log.jobs.push_back({field(kSubmitTime), std::min(field(kRunTime), limit), limit,
                      static_cast<std::uint32_t>(std::min<std::int64_t>(size, kUnlimited)),
                      static_cast<std::uint32_t>(std::clamp<std::int64_t>(field(kUser), 0, INT32_MAX))});
  return {};
}

Result<> read_line(std::string_view line, Log& log) {
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  line = trim(line);
  if (line.empty()) return {};
  return line.starts_with(';') ? read_comment(line.substr(1), log) : read_job(line, log);
}

// Adds the next piece to `text`, and returns whether there was any.
Result<bool> read_more(gzFile file, const std::string& name, std::string& text) {
  const auto before = text.size();
  text.resize(before + kMaxLineBytes);
  const int count = ::gzread(file, text.data() + before, kMaxLineBytes);
  int status = Z_OK;
  ::gzerror(file, &status);
  if (status == Z_ERRNO) return fail_errno(name);
  if (status != Z_OK)
    return fail(format("{}: the gzip data is {}", name, status == Z_BUF_ERROR ? "cut short" : "damaged"));
  text.resize(before + count);
  return count > 0;
}

}  // namespace

Result<Log> read_swf(const std::string& path) {
  const auto name = printable(path);
  const std::unique_ptr<gzFile_s, decltype(&::gzclose)> file(::gzopen(path.c_str(), "rbe"), ::gzclose);
  if (!file) return fail_errno(name);
  Log log;
  std::string text;
  std::uint64_t line_number = 1;
  for (bool more = true; more;) {
    auto got = read_more(file.get(), name, text);
    SLUICE_TRY(got);
    more = *got;
    if (!more) text += '\n';
    std::string_view rest = text;
    for (;; ++line_number) {
      const auto [line, after] = split_once(rest, '\n');
      if (line.size() > kMaxLineBytes) {
        return fail(format("{}:{}: the line exceeds {} bytes", name, line_number, kMaxLineBytes));
      }
      if (!after) break;
      if (const auto read = read_line(line, log); !read) {
        return fail(format("{}:{}: {}", name, line_number, describe(read.error())));
      }
      rest = *after;
    }
    text.erase(0, text.size() - rest.size());
  }
  std::ranges::stable_sort(log.jobs, {}, &LoggedJob::submit_time);
  return log;
}

}  // namespace sluice::sim
