// The setters of options that say what a job runs on.
#include <algorithm>

#include "base/error.h"
#include "base/hostlist.h"
#include "base/index_set.h"
#include "base/process.h"
#include "base/text.h"
#include "base/time.h"
#include "base/units.h"
#include "model/distribution.h"
#include "model/gres_binding.h"
#include "model/job_option_setters.h"

namespace sluice::setters {
namespace {

// "4", or "2k" for 2048.
std::optional<std::uint32_t> parse_node_count(std::string_view text) {
  int shift = 0;
  if (text.ends_with('k') || text.ends_with('K')) shift = 10;
  if (text.ends_with('m') || text.ends_with('M')) shift = 20;
  const auto number = parse_number<std::uint32_t>(text.substr(0, text.size() - (shift == 0 ? 0 : 1)));
  if (!number || *number > kMaxNodeCount >> shift) return std::nullopt;
  return *number << shift;
}

std::unexpected<Refusal> refuse_node_count(std::string_view text) {
  return refuse(format("\"{}\" is not a valid node count", printable(text)));
}

// "1,5,9" or "1-15:4"
Verdict read_node_counts(std::string_view text, Resources& resources) {
  const auto counts = IndexSet::parse(text, kMaxHostsInList);
  if (!counts || counts->empty() || counts->front() == 0) return refuse_node_count(text);
  counts->for_each([&](std::uint32_t count) { resources.node_counts.push_back(count); });
  resources.min_nodes = counts->front();
  resources.max_nodes = counts->back();
  return {};
}

void append(std::string& list, std::string_view entry) {
  if (!list.empty()) list += ',';
  list += entry;
}

// Of one of two options that make up a list, while `newest` is being set.
std::string_view text_of(const JobRequest& request, const OptionValue& newest, std::string_view flag) {
  const auto* value = newest.flag == flag ? &newest : request.find(flag);
  return value == nullptr || iequals(value->text, "none") ? std::string_view() : value->text;
}

// "a100:2,1" becomes "gres/gpu:a100:2,gres/gpu:1". Counts per task follow a "=" instead.
std::string gpu_list(std::string_view text, char before_count = ':') {
  std::string list;
  for (const auto piece : split(text)) {
    auto entry = format("gres/gpu:{}", piece);
    const auto last = entry.rfind(':');
    if (parse_number<std::uint64_t>(std::string_view(entry).substr(last + 1))) entry[last] = before_count;
    append(list, entry);
  }
  return list;
}

bool is_memory_binding_word(std::string_view word) {
  constexpr std::string_view kWords[] = {"q",  "quiet", "v",    "verbose", "p",    "prefer",
                                         "no", "none",  "rank", "local",   "sort", "nosort"};
  return std::ranges::any_of(kWords, [&](std::string_view known) { return iequals(known, word); });
}

// "3", "0x0f" or "f0*4"
bool is_binding_entry(std::string_view entry) {
  auto [number, repeat] = split_once(entry, '*');
  if (istarts_with(number, "0x")) number.remove_prefix(2);
  return !number.empty() && number.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos &&
         parse_number<std::uint16_t>(repeat.value_or("1")) > 0;
}

}  // namespace

Verdict read_small_count(const OptionValue& value, std::uint32_t& count) {
  SLUICE_TRY(read_count(value, count));
  if (count <= kMaxCountPerNode) return {};
  return refuse(format("Numeric argument ({}) too big for --{}.", count, value.flag), 1);
}

// "*" is any count, and of "MIN-MAX" only the minimum matters.
Verdict read_shape_count(const OptionValue& value, std::uint32_t& count) {
  count = 0;
  if (value.text == "*") return {};
  const auto [least, most] = split_once(value.text, '-');
  const bool is_range = most && (*most == "*" || parse_number<std::uint32_t>(*most)) && !least.empty();
  return read_small_count(is_range ? OptionValue{value.flag, std::string(least)} : value, count);
}

Verdict read_memory(const OptionValue& value, Resources& resources, std::optional<Megabytes>& size) {
  const auto parsed = parse_memory(value.text);
  if (!parsed) return refuse();
  resources.memory_per_node = resources.memory_per_cpu = resources.memory_per_gpu = std::nullopt;
  size = parsed;
  return {};
}

Verdict nodes(JobRequest& request, const OptionValue& value) {
  auto& resources = request.spec.resources;
  resources.node_counts.clear();
  if (value.text.find_first_of(",:") != std::string::npos) return read_node_counts(value.text, resources);
  const auto [first, second] = split_once(trim(value.text), '-');
  const auto least = first.empty() && second ? 1 : parse_node_count(first);
  const auto most = parse_node_count(second.value_or(first));
  if (!least || !most) return refuse_node_count(value.text);
  if (*most < *least) {
    return refuse(format("Maximum node count {} is less than minimum node count {}", *most, *least));
  }
  if (*most == 0) return refuse("invalid number of nodes (-N 0-0)", 1);
  resources.min_nodes = std::max(*least, 1U);
  resources.max_nodes = *most;
  return {};
}

Verdict tasks(JobRequest& request, const OptionValue& value) { return read_count(value, request.spec.resources.tasks); }

// A job's CPUs follow from its tasks, so a total is met with as many tasks as it takes.
Verdict total_cpus(JobRequest& request, const OptionValue& value) {
  std::uint32_t cpus = 0;
  SLUICE_TRY(read_count({value.flag, std::string(split_once(value.text, '-').before)}, cpus));
  auto& resources = request.spec.resources;
  const auto each = std::max(resources.cpus_per_task, 1U);
  resources.tasks = (cpus + each - 1) / each;
  return {};
}

Verdict node_shape(JobRequest& request, const OptionValue& value) {
  auto& resources = request.spec.resources;
  std::optional<std::string_view> rest = value.text;
  for (auto* count : {&resources.sockets_per_node, &resources.cores_per_socket, &resources.threads_per_core}) {
    if (!rest) break;
    const auto [level, lower] = split_once(*rest, ':');
    SLUICE_TRY(read_shape_count({value.flag, std::string(level)}, *count));
    rest = lower;
  }
  return rest ? refuse() : Verdict();
}

Verdict hint(JobRequest& request, const OptionValue& value) {
  // In the order of Hint's values after None.
  constexpr std::string_view kHints[] = {"compute_bound", "memory_bound", "multithread", "nomultithread"};
  for (const auto word : split(value.text)) {
    if (word == "help")
      return refuse(format("--hint takes {}, {}, {} or {}", kHints[0], kHints[1], kHints[2], kHints[3]), 0);
    const auto* found = std::ranges::find_if(kHints, [&](std::string_view known) { return iequals(known, word); });
    if (found == std::end(kHints)) {
      return refuse(format("unrecognized --hint argument \"{}\", see --hint=help", printable(word)), 1);
    }
    request.hint = static_cast<Hint>(found - std::begin(kHints) + 1);
  }
  return {};
}

Verdict distribution(JobRequest& request, const OptionValue& value) {
  auto text = value.text;
  if (iequals(text, "plane")) text += format("={}", environment_value("SLURM_DIST_PLANESIZE").value_or(""));
  if (!parse_distribution(text)) {
    if (!istarts_with(value.text, "plane")) return refuse();
    return refuse("Invalid plane size or size not specified\nInvalid --distribution specification");
  }
  request.spec.resources.distribution = std::move(text);
  return {};
}

Verdict exclusive(JobRequest& request, const OptionValue& value) {
  constexpr std::pair<std::string_view, Sharing> kKinds[] = {
      {"", Sharing::Exclusive},           {"exclusive", Sharing::Exclusive}, {"user", Sharing::ExclusiveUser},
      {"mcs", Sharing::ExclusiveMcs},     {"topo", Sharing::ExclusiveTopo},  {"oversubscribe", Sharing::Oversubscribe},
      {"allocation", Sharing::Exclusive},
  };
  const auto* found = std::ranges::find_if(kKinds, [&](const auto& kind) { return iequals(kind.first, value.text); });
  if (found == std::end(kKinds)) return refuse();
  request.spec.resources.sharing = found->second;
  return {};
}

Verdict oversubscribe(JobRequest& request, const OptionValue& value) {
  bool on = false;
  SLUICE_TRY(read_flag(value, on));
  auto& sharing = request.spec.resources.sharing;
  if (on || sharing == Sharing::Oversubscribe) sharing = on ? Sharing::Oversubscribe : Sharing::Default;
  return {};
}

Verdict tmp_disk(JobRequest& request, const OptionValue& value) {
  const auto size = parse_memory(value.text);
  if (!size) return refuse();
  request.spec.resources.tmp_disk = *size;
  return {};
}

Verdict memory_binding(JobRequest& request, const OptionValue& value) {
  if (value.text == "help") {
    return refuse("--mem-bind takes [quiet,|verbose,][prefer,]{none|local|rank|map_mem:LIST|mask_mem:LIST}", 0);
  }
  bool in_list = false;
  for (const auto word : split(value.text)) {
    const auto [kind, entry] = split_once(word, ':');
    const bool opens_list = entry && (iequals(kind, "map_mem") || iequals(kind, "mask_mem"));
    in_list = (opens_list || in_list) && is_binding_entry(opens_list ? *entry : word);
    if (!in_list && !is_memory_binding_word(word)) {
      return refuse(format("unrecognized --mem-bind argument \"{}\"", printable(word)));
    }
  }
  request.memory_binding = value.text;
  return {};
}

Verdict gpus_per_job(JobRequest& request, const OptionValue& value) {
  request.spec.resources.tres_per_job = gpu_list(value.text);
  return {};
}

Verdict gpus_per_socket(JobRequest& request, const OptionValue& value) {
  request.spec.resources.tres_per_socket = gpu_list(value.text);
  return {};
}

// --gres and --gpus-per-node make up one list.
Verdict tres_per_node(JobRequest& request, const OptionValue& value) {
  if (value.text == "help") return refuse("--gres takes NAME[:TYPE][:COUNT],...; sinfo -o %G lists what nodes have", 0);
  auto list = gpu_list(text_of(request, value, "gpus-per-node"));
  for (auto entry : split(text_of(request, value, "gres"))) {
    if (entry.starts_with("gres/") || entry.starts_with("gres:")) entry.remove_prefix(5);
    append(list, format("gres/{}", entry));
  }
  request.spec.resources.tres_per_node = std::move(list);
  return {};
}

// So do -L and --resources.
Verdict licenses(JobRequest& request, const OptionValue& value) {
  auto& list = request.spec.resources.licenses = text_of(request, value, "licenses");
  if (const auto more = text_of(request, value, "resources"); !more.empty()) append(list, more);
  return {};
}

// So do --tres-per-task and --gpus-per-task. A count of CPUs is -c by another name.
Verdict tres_per_task(JobRequest& request, const OptionValue& value) {
  auto& resources = request.spec.resources;
  auto list = gpu_list(text_of(request, value, "gpus-per-task"), '=');
  const bool has_gpus = !list.empty();
  for (const auto entry : split(text_of(request, value, "tres-per-task"))) {
    if (entry.starts_with("cpu=") || entry.starts_with("cpu:")) {
      if (value.flag != "tres-per-task") continue;
      SLUICE_TRY(read_small_count({value.flag, std::string(entry.substr(4))}, resources.cpus_per_task));
    } else if (!entry.starts_with("gres/") && !entry.starts_with("license/")) {
      return refuse();
    } else if (!has_gpus || !entry.starts_with("gres/gpu")) {
      append(list, entry);
    }
  }
  resources.tres_per_task = std::move(list);
  return {};
}

Verdict gres_binding(JobRequest& request, const OptionValue& value) {
  const auto text = value.flag == "gpu-bind" ? "gres/gpu:" + value.text : value.text;
  if (!parse_gres_bindings(text)) return refuse();
  request.spec.gres_binding = merge_gres_bindings(request.spec.gres_binding, text);
  return {};
}

Verdict gres_flags(JobRequest& request, const OptionValue& value) {
  auto& resources = request.spec.resources;
  const auto lower = to_lower(value.text);
  for (const auto word : split(lower)) {
    if (word == "enforce-binding" || word == "disable-binding") {
      resources.enforce_gres_binding = word == "enforce-binding";
    } else if (word == "one-task-per-sharing" || word == "multiple-tasks-per-sharing") {
      resources.one_task_per_shared_gpu = word == "one-task-per-sharing";
    } else if (word != "allow-task-sharing") {  // No task is kept from another's devices anyway.
      return refuse();
    }
  }
  return {};
}

Verdict switches(JobRequest& request, const OptionValue& value) {
  auto& resources = request.spec.resources;
  const auto [count, wait] = split_once(value.text, '@');
  SLUICE_TRY(read_count({value.flag, std::string(count)}, resources.switches, 0));
  if (wait) resources.switch_wait = parse_duration(*wait);
  return wait && !resources.switch_wait ? refuse() : Verdict();
}

Verdict switch_wait(JobRequest& request, const OptionValue& value) {
  std::uint32_t seconds = 0;
  SLUICE_TRY(read_count(value, seconds, 0));
  request.spec.resources.switch_wait = seconds;
  return {};
}

// Either replaces the other.
Verdict specialized(JobRequest& request, const OptionValue& value) {
  auto& resources = request.spec.resources;
  resources.specialized_cores = resources.specialized_threads = std::nullopt;
  auto& count = value.flag == "core-spec" ? resources.specialized_cores : resources.specialized_threads;
  return read_count(value, count.emplace(), 0);
}

}  // namespace sluice::setters
