#include "importer/sacct_line.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <ctime>

#include "base/text.h"
#include "base/time.h"

namespace sluice::importer {

using Line = SacctLine;
using Memory = SacctLineReader::Memory;

struct SacctLineReader::Column {
  std::string_view name;
  // Returns whether the value, which is never empty, makes sense.
  bool (*read)(Line&, std::string_view, Memory&);
  bool is_free_text = false;  // Users write it, so it may hold the delimiter or a line break.
};

namespace {

constexpr std::size_t kMostRemembered = 1 << 16;
constexpr Instant kLatestTime = 0xffffffff;

bool means_unset(std::string_view text) { return iequals(text, "Unknown") || iequals(text, "None") || text == "N/A"; }

template <auto Member>
bool text(Line& line, std::string_view value, Memory& /*memory*/) {
  line.*Member = value;
  return true;
}

// Without --noconvert, sacct writes 2048 as 2K.
std::optional<std::uint64_t> parse_scaled(std::string_view text) {
  constexpr std::string_view kUnits = "KMGTP";
  if (const auto plain = parse_number<std::uint64_t>(text)) return plain;
  const auto unit = kUnits.find(static_cast<char>(std::toupper(static_cast<unsigned char>(text.back()))));
  const bool has_unit = unit != std::string_view::npos;
  const auto number = parse_number<double>(text.substr(0, text.size() - (has_unit ? 1 : 0)));
  const double value = std::ldexp(number.value_or(-1), has_unit ? 10 * static_cast<int>(unit + 1) : 0);
  return value >= 0 && value < 1e18 ? std::optional<std::uint64_t>(std::llround(value)) : std::nullopt;
}

template <auto Member>
bool count(Line& line, std::string_view value, Memory& /*memory*/) {
  // A fraction without a unit is no count, and may be a thousands separator.
  const auto number = value.contains('.') && std::isdigit(value.back()) != 0 ? std::nullopt : parse_scaled(value);
  if (number && *number <= kUnlimited) line.*Member = *number;
  return (line.*Member).has_value();
}

template <auto Member, auto Of = &Line::usage>
bool size(Line& line, std::string_view value, Memory& /*memory*/) {
  const auto number = parse_scaled(value);
  (line.*Of).*Member = number.value_or(0);
  return number.has_value();
}

// "01:02:03", or below an hour "02:03.456".
template <auto Member, auto Of = &Line::usage>
bool cpu_time(Line& line, std::string_view value, Memory& /*memory*/) {
  const auto [whole, fraction] = split_once(value, '.');
  const auto seconds = parse_duration(whole);
  const auto thousandths = parse_number<std::uint32_t>(fraction.value_or("000"));
  if (!seconds || *seconds >= kForever || !thousandths || fraction.value_or("000").size() != 3) return false;
  (line.*Of).*Member = *seconds * 1'000'000 + *thousandths * std::uint64_t{1000};
  return true;
}

template <Metric Which>
bool extreme_node(Line& line, std::string_view value, Memory& /*memory*/) {
  line.extreme_nodes[static_cast<std::size_t>(Which)] = value;
  return true;
}

template <Metric Which>
bool extreme_task(Line& line, std::string_view value, Memory& /*memory*/) {
  const auto task = parse_number<std::uint32_t>(value);
  line.extreme_tasks[static_cast<std::size_t>(Which)] = task.value_or(0);
  return task.has_value();
}

template <auto Member>
bool duration(Line& line, std::string_view value, Memory& /*memory*/) {
  const auto seconds = value.contains(':') ? parse_duration(value) : std::nullopt;
  if (!seconds) return false;
  const Seconds length = *seconds;
  line.*Member = length;
  return true;
}

bool elapsed_seconds(Line& line, std::string_view value, Memory& /*memory*/) {
  line.elapsed = parse_number<std::uint32_t>(value);
  return line.elapsed.has_value();
}

bool time_limit(Line& line, std::string_view value, Memory& /*memory*/) {
  if (iequals(value, "Partition_Limit") || iequals(value, "INVALID")) return true;
  const auto seconds = parse_duration(value);
  line.time_limit = seconds.value_or(0);
  return seconds.has_value();
}

// Of a time that came twice, the first.
std::optional<Memory::LocalTime> find_local_time(std::string text) {
  text[10] = 'T';
  const auto reads_so = [&](time_t instant) {
    tm parts{};
    std::array<char, 32> spelled{};
    ::localtime_r(&instant, &parts);
    return std::string_view(spelled.data(), std::strftime(spelled.data(), spelled.size(), "%FT%T", &parts)) == text;
  };
  const auto instant = parse_instant(text, 0, Tense::Past);
  if (!instant || !reads_so(*instant)) return std::nullopt;
  for (const Seconds shift : {-3600, -1800, 1800, 3600}) {
    if (reads_so(*instant + shift)) return Memory::LocalTime{std::min(*instant, *instant + shift), true};
  }
  return Memory::LocalTime{*instant};
}

// Seconds since 1970, or "2026-01-31T23:59:59" in the local zone.
template <auto Member>
bool instant(Line& line, std::string_view value, Memory& memory) {
  constexpr std::string_view kForm = "2026-01-31T23:59:59";
  constexpr std::size_t kRemembered = kForm.size() - 4;
  // Anything earlier is a spreadsheet's count of days.
  constexpr Instant kEarliest = 100'000'000;
  if (const auto seconds = parse_number<std::uint32_t>(value)) return (line.*Member = *seconds) >= kEarliest;
  if (value.size() != kForm.size()) return means_unset(value);
  auto [known, is_new] = memory.times.try_emplace(std::string(value.substr(0, kRemembered)));
  if (is_new) known->second = find_local_time(known->first + "0:00");
  const auto minute = parse_number<std::uint8_t>(value.substr(kRemembered, 1));
  const auto second = parse_number<std::uint8_t>(value.substr(kRemembered + 2));
  if (!known->second || !minute || !second || *second > 59 || value[kRemembered + 1] != ':') return false;
  line.*Member = known->second->instant + Seconds{60} * *minute + *second;
  if (Member == &Line::start || Member == &Line::end) line.is_ambiguous |= known->second->is_ambiguous;
  return line.*Member > 0 && line.*Member <= kLatestTime;
}

template <auto Member>
bool exit_status(Line& line, std::string_view value, Memory& /*memory*/) {
  const auto [code_text, signal_text] = split_once(value, ':');
  const auto code = parse_number<std::uint32_t>(code_text);
  const auto signal = parse_number<std::uint32_t>(signal_text.value_or(""));
  if (code && signal) line.*Member = {*code, *signal};
  return code && signal;
}

template <auto Member>
bool tres(Line& line, std::string_view value, Memory& memory) {
  auto known = memory.tres.find(std::string(value));
  if (known == memory.tres.end()) {
    auto list = parse_tres_list(value);
    if (!list || std::ranges::count(*list, kClearedTres, &TresCount::count) != 0) return false;
    known = memory.tres.emplace(value, std::move(*list)).first;
  }
  line.*Member = &known->second;
  return true;
}

// "CANCELLED by 1000"
bool state(Line& line, std::string_view value, Memory& /*memory*/) {
  const auto [word, rest] = split_once(value, ' ');
  line.state = parse_job_state(word);
  if (rest && istarts_with(*rest, "by ")) line.cancelled_by = parse_number<UserId>(rest->substr(3));
  return line.state && (!rest || istarts_with(*rest, "by "));
}

// "4_[1-9%2]" has a throttle. A step of a heterogeneous job may be "4.0+1", and a long list of tasks ends in "...".
template <auto Member>
bool id(Line& line, std::string_view value, Memory& /*memory*/) {
  if (const auto plain = parse_number<JobId>(value)) return (line.*Member = JobRef{*plain})->id != 0;
  std::string text(value);
  if (const auto cut = text.find("..."); cut != std::string::npos && text.contains('[')) {
    text.erase(std::min(text.find_last_of(",-", cut), cut)) += ']';
  }
  if (const auto mark = text.find('%'); mark != std::string::npos && text.ends_with(']')) {
    line.throttle =
        parse_number<std::uint32_t>(std::string_view(text).substr(mark + 1, text.size() - mark - 2)).value_or(0);
    text.erase(mark) += ']';
  }
  if (const auto dot = text.find('.'); dot != std::string::npos) text.erase(std::min(text.find('+', dot), text.size()));
  line.*Member = parse_job_ref(text);
  return (line.*Member).has_value();
}

constexpr SacctLineReader::Column kColumns[] = {
    {"Account", text<&Line::account>},
    {"AdminComment", text<&Line::admin_comment>, true},
    {"AllocCPUS", count<&Line::cpus>},
    {"AllocNodes", count<&Line::node_count>},
    {"AllocTRES", tres<&Line::allocated>},
    {"AveCPU", cpu_time<&Usage::user_cpu_us, &Line::average>},
    {"AveDiskRead", size<&Usage::read_bytes, &Line::average>},
    {"AveDiskWrite", size<&Usage::written_bytes, &Line::average>},
    {"AvePages", size<&Usage::major_faults, &Line::average>},
    {"AveRSS", size<&Usage::max_rss_bytes, &Line::average>},
    {"AveVMSize", size<&Usage::max_virtual_bytes, &Line::average>},
    {"Cluster", text<&Line::cluster>},
    {"Comment", text<&Line::comment>, true},
    {"Constraints", text<&Line::constraints>, true},
    {"DerivedExitCode", exit_status<&Line::derived_exit>},
    {"Elapsed", duration<&Line::elapsed>},
    {"ElapsedRaw", elapsed_seconds},
    {"Eligible", instant<&Line::eligible>},
    {"End", instant<&Line::end>},
    {"ExitCode", exit_status<&Line::exit>},
    {"Extra", text<&Line::extra>, true},
    {"FailedNode", text<&Line::failed_node>},
    {"GID", count<&Line::gid>},
    {"Group", text<&Line::group>},
    {"JobID", id<&Line::shown_id>},
    {"JobIDRaw", id<&Line::raw_id>},
    {"JobName", text<&Line::name>, true},
    {"Layout", text<&Line::layout>},
    {"MaxDiskRead", size<&Usage::read_bytes>},
    {"MaxDiskWrite", size<&Usage::written_bytes>},
    {"MaxPages", size<&Usage::major_faults>},
    {"MaxRSS", size<&Usage::max_rss_bytes>},
    {"MaxVMSize", size<&Usage::max_virtual_bytes>},
    {"McsLabel", text<&Line::mcs_label>},
    {"MinCPU", cpu_time<&Usage::user_cpu_us, &Line::least>},
    {"MaxDiskReadNode", extreme_node<Metric::Read>},
    {"MaxDiskReadTask", extreme_task<Metric::Read>},
    {"MaxDiskWriteNode", extreme_node<Metric::Written>},
    {"MaxDiskWriteTask", extreme_task<Metric::Written>},
    {"MaxPagesNode", extreme_node<Metric::Pages>},
    {"MaxPagesTask", extreme_task<Metric::Pages>},
    {"MaxRSSNode", extreme_node<Metric::Resident>},
    {"MaxRSSTask", extreme_task<Metric::Resident>},
    {"MaxVMSizeNode", extreme_node<Metric::Virtual>},
    {"MaxVMSizeTask", extreme_task<Metric::Virtual>},
    {"MinCPUNode", extreme_node<Metric::Cpu>},
    {"MinCPUTask", extreme_task<Metric::Cpu>},
    {"NCPUS", count<&Line::cpus>},
    {"NNodes", count<&Line::node_count>},
    {"NodeList", text<&Line::nodes>},
    {"NTasks", count<&Line::tasks>},
    {"Partition", text<&Line::partition>},
    {"Priority", count<&Line::priority>},
    {"QOS", text<&Line::qos>},
    {"ReqCPUS", count<&Line::requested_cpus>},
    {"ReqNodes", count<&Line::requested_nodes>},
    {"ReqTRES", tres<&Line::requested>},
    {"Reservation", text<&Line::reservation>},
    {"Start", instant<&Line::start>},
    {"State", state},
    {"StdErr", text<&Line::error>, true},
    {"StdIn", text<&Line::input>, true},
    {"StdOut", text<&Line::output>, true},
    {"Submit", instant<&Line::submit>},
    {"SubmitLine", text<&Line::submit_line>, true},
    {"Suspended", duration<&Line::suspended>},
    {"SystemComment", text<&Line::system_comment>, true},
    {"SystemCPU", cpu_time<&Usage::system_cpu_us>},
    {"Timelimit", time_limit},
    {"TimelimitRaw", time_limit},
    {"UID", count<&Line::uid>},
    {"User", text<&Line::user>},
    {"UserCPU", cpu_time<&Usage::user_cpu_us>},
    {"WCKey", text<&Line::wckey>},
    {"WorkDir", text<&Line::work_dir>, true},
};

// One of each group.
constexpr std::string_view kNeeded[] = {"JobIDRaw JobID",           "User", "State", "Submit", "Start", "End",
                                        "AllocTRES AllocCPUS NCPUS"};

}  // namespace

Result<SacctLineReader> SacctLineReader::start(TableFile& file) {
  std::vector<std::string> missing;
  for (const auto group : kNeeded) {
    const auto names = split(group, " ");
    if (std::ranges::none_of(names, [&](auto name) { return file.find_column(name).has_value(); })) {
      missing.emplace_back(names.front());
    }
  }
  if (!missing.empty()) return file.failure(format("the header lacks {}; add that to sacct's --format", join(missing)));
  SacctLineReader reader(file);
  for (const auto& title : file.header()) {
    const auto* found =
        std::ranges::find_if(kColumns, [&](const Column& column) { return iequals(column.name, title); });
    reader.columns_.push_back(found == std::end(kColumns) ? nullptr : found);
  }
  return reader;
}

Result<SacctLine> SacctLineReader::parse(const std::vector<std::string_view>& cells) {
  SacctLine line;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const auto* column = columns_[index];
    if (column == nullptr || cells[index].empty() || column->read(line, cells[index], memory_)) continue;
    return file_->failure(format("{} cannot be '{}'", column->name, printable(cells[index].substr(0, 100))));
  }
  return line;
}

// Each way to put the delimiters that are left into the columns from `first` on.
// NOLINTNEXTLINE(misc-no-recursion): as deep as there are columns of free text.
void SacctLineReader::try_readings(std::vector<std::size_t>& inner, std::size_t first, std::size_t left,
                                   std::vector<SacctLine>& readings) {
  constexpr std::size_t kMostToSpread = 4;
  if (left == 0) {
    if (auto line = parse(file_->cells_with(inner))) readings.push_back(*line);
    return;
  }
  for (auto index = first; index < columns_.size() && readings.size() < 2; ++index) {
    if (columns_[index] == nullptr || !columns_[index]->is_free_text) continue;
    for (auto count = left > kMostToSpread ? left : 1; count <= left; ++count) {
      inner[index] = count;
      try_readings(inner, index + 1, left - count, readings);
    }
    inner[index] = 0;
  }
}

// sacct does not quote. If there is only one way to read the line, that is how it was meant.
Result<SacctLine> SacctLineReader::parse_with_excess() {
  std::vector<SacctLine> readings;
  std::vector<std::size_t> inner(columns_.size());
  try_readings(inner, 0, file_->cells().size() - columns_.size(), readings);
  if (readings.size() == 1) return readings.front();
  return file_->failure(
      format("it has {} values, and the header {}. If a value holds the delimiter, give sacct and "
             "sluice import another with --delimiter",
             file_->cells().size(), columns_.size()));
}

Result<SacctLine> SacctLineReader::read() {
  if (memory_.times.size() + memory_.tres.size() > kMostRemembered) memory_ = {};
  const auto& cells = file_->cells();
  const auto found = cells.size();
  if (found > columns_.size()) return parse_with_excess();
  while (cells.size() < columns_.size()) {
    const auto* last = columns_[cells.size() - 1];
    const auto extended = last != nullptr && last->is_free_text ? file_->extend() : false;
    if (!extended) return fail(extended.error());
    if (!*extended) break;
  }
  if (cells.size() == columns_.size()) return parse(cells);
  return file_->failure(format("it has {} values, and the header {}", found, columns_.size()));
}

}  // namespace sluice::importer
