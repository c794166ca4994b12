#include "lua/job_fields.h"

#include <algorithm>
#include <unordered_map>

#include "base/overloaded.h"
#include "base/text.h"
#include "lua/job_flags.h"
#include "model/frequency.h"
#include "model/job.h"

namespace sluice::lua {
namespace {

using Form = LuaField::Form;
using Spec = const JobSpec&;
using Number = std::optional<double>;

constexpr double kLargest = 1e15;

template <class T>
T narrowed(double number) {
  return static_cast<T>(std::min(number, std::min(kLargest, static_cast<double>(std::numeric_limits<T>::max()))));
}
std::uint32_t count_of(Number number) { return narrowed<std::uint32_t>(number.value_or(0)); }
Value count_or(std::uint64_t count, std::int64_t unset) {
  return count == 0 ? unset : static_cast<std::int64_t>(count);
}
std::string count_text(std::uint64_t count) { return count == 0 ? "" : std::to_string(count); }

// In the order of kSharings.
constexpr Sharing kSharingOrder[] = {Sharing::Exclusive, Sharing::Oversubscribe, Sharing::ExclusiveUser,
                                     Sharing::ExclusiveMcs, Sharing::ExclusiveTopo};

Value sharing(Spec spec) {
  const auto* found = std::ranges::find(kSharingOrder, spec.resources.sharing);
  return found == std::end(kSharingOrder) ? kNoValue16 : found - std::begin(kSharingOrder);
}
void set_sharing(JobSpec& spec, Number number) {
  const bool known = number && count_of(number) < std::size(kSharingOrder);
  spec.resources.sharing = known ? kSharingOrder[count_of(number)] : Sharing::Default;
}

Value memory(Spec spec) {
  const auto& asked = spec.resources;
  if (asked.memory_per_cpu) return kMemoryPerCpu + static_cast<double>(*asked.memory_per_cpu);
  return asked.memory_per_node ? whole(*asked.memory_per_node) : kNoValue64;
}
void set_memory(JobSpec& spec, Number number) {
  auto& asked = spec.resources;
  // The sum is too coarse to give back what was read.
  if (number && asked.memory_per_cpu && number == number_of(memory(spec))) return;
  asked.memory_per_node = asked.memory_per_cpu = std::nullopt;
  if (!number) return;
  asked.memory_per_gpu.reset();
  const bool per_cpu = *number >= kMemoryPerCpu;
  (per_cpu ? asked.memory_per_cpu : asked.memory_per_node) =
      narrowed<Megabytes>(*number - (per_cpu ? kMemoryPerCpu : 0));
}

template <auto Member>
void set_nodes(JobSpec& spec, Number number) {
  if (spec.resources.*Member != count_of(number)) spec.resources.node_counts.clear();
  spec.resources.*Member = count_of(number);
}
std::string nodes_text(Spec spec) {
  const auto& asked = spec.resources;
  if (asked.max_nodes == 0) return count_text(asked.min_nodes);
  return format("{}-{}", std::max(asked.min_nodes, 1U), asked.max_nodes);
}

// A job's CPUs follow from its tasks.
void set_cpus(JobSpec& spec, Number number) {
  auto& asked = spec.resources;
  const auto each = std::max(asked.cpus_per_task, 1U);
  if (number && count_of(number) != requested_cpus(asked)) asked.tasks = (count_of(number) - 1) / each + 1;
}

Value mail_bits(Spec spec) {
  const auto words = split(spec.mail_types);
  std::int64_t bits = 0;
  for (const auto& type : kMailTypes) bits |= std::ranges::count(words, type.word) != 0 ? type.bit : 0;
  return bits;
}
void set_mail_bits(JobSpec& spec, Number number) {
  std::vector<std::string> words;
  for (const auto& type : kMailTypes) {
    if ((count_of(number) & type.bit) != 0) words.emplace_back(type.word);
  }
  spec.mail_types = join(words);
}

Value flag_bits(Spec spec) {
  const auto either = [](std::optional<bool> choice, std::int64_t yes, std::int64_t no) {
    return !choice ? 0 : *choice ? yes : no;
  };
  const auto& asked = spec.resources;
  return either(spec.kill_on_invalid_dependency, kKillOnInvalid, kKeepOnInvalid) |
         either(asked.enforce_gres_binding, kEnforceBinding, kDisableBinding) | either(asked.spread, kSpread, 0) |
         either(asked.use_min_nodes, kUseMinNodes, 0);
}
void set_flag_bits(JobSpec& spec, Number number) {
  const std::int64_t bits = count_of(number);
  const auto either = [&](std::int64_t yes, std::int64_t no) {
    return (bits & (yes | no)) == 0 ? std::nullopt : std::optional((bits & yes) != 0);
  };
  spec.kill_on_invalid_dependency = either(kKillOnInvalid, kKeepOnInvalid);
  spec.resources.enforce_gres_binding = either(kEnforceBinding, kDisableBinding);
  spec.resources.spread = (bits & kSpread) != 0;
  spec.resources.use_min_nodes = (bits & kUseMinNodes) != 0;
}

Value priority(Spec spec) { return spec.hold ? 0 : spec.priority ? std::int64_t{*spec.priority} : kNoValue; }
void set_priority(JobSpec& spec, Number number) {
  spec.hold = number == 0;
  spec.priority = number > 0 && number < kInfinite ? std::optional(count_of(number)) : std::nullopt;
}

Value command_words(Spec spec) {
  if (spec.command.empty()) return {};
  auto words = spec.arguments;
  words.insert(words.begin(), spec.command);
  return list_of(words, 0);
}

Value per_gpu(std::optional<std::uint64_t> amount) { return amount ? Value(format("gres/gpu:{}", *amount)) : Value(); }

template <auto Bound>
Value frequency_bound(Spec spec) {
  const auto bound = parse_cpu_frequency(spec.cpu_frequency).value_or(CpuFrequency{}).*Bound;
  if (!bound) return kNoValue;
  return bound->level == Frequency::Level::Exact ? bound->exact : kFrequencyLevels[std::to_underlying(bound->level)];
}
Value governor(Spec spec) {
  const auto name = parse_cpu_frequency(spec.cpu_frequency).value_or(CpuFrequency{}).governor;
  const auto* found = std::ranges::find(kGovernors, name, &Constant::name);
  return found == std::end(kGovernors) ? kNoValue : found->value;
}

// clang-format off
const SpecField kOtherFields[] = {
    {"min_nodes", [](Spec s) { return count_or(s.resources.min_nodes, kNoValue); }, set_nodes<&Resources::min_nodes>,
     "NumNodes", nodes_text},
    {"max_nodes", [](Spec s) { return count_or(s.resources.max_nodes, kNoValue); }, set_nodes<&Resources::max_nodes>,
     "NumNodes", nodes_text},
    {"min_cpus", [](Spec s) { return whole(requested_cpus(s.resources)); }, set_cpus,
     "NumTasks", [](Spec s) { return count_text(s.resources.tasks); }},
    {"pn_min_cpus",
     [](Spec s) { return count_or(std::max(s.resources.min_cpus_per_node, s.resources.cpus_per_task), kNoValue16); },
     [](JobSpec& s, Number n) { s.resources.min_cpus_per_node = n == kNoValue16 ? 0 : count_of(n); },
     "MinCPUsNode", [](Spec s) { return count_text(s.resources.min_cpus_per_node); }},
    {"pn_min_memory", memory, set_memory,
     "MinMemoryNode", [](Spec s) { return count_text(s.resources.memory_per_node.value_or(0)); }},
    {"pn_min_tmp_disk", [](Spec s) { return count_or(s.resources.tmp_disk, kNoValue); },
     [](JobSpec& s, Number n) { s.resources.tmp_disk = count_of(n); },
     "MinTmpDiskNode", [](Spec s) { return count_text(s.resources.tmp_disk); }},
    {"shared oversubscribe", sharing, set_sharing, "OverSubscribe", [](Spec s) -> std::string {
       return s.resources.sharing == Sharing::Default ? "" : s.resources.sharing == Sharing::Oversubscribe ? "yes" : "no";
     }},
    {"nice", [](Spec s) -> Value { return s.nice == 0 ? kNoValue : kNiceOffset + s.nice; },
     [](JobSpec& s, Number n) { s.nice = n ? static_cast<std::int32_t>(count_of(n) - kNiceOffset) : 0; },
     "Nice", [](Spec s) { return s.nice == 0 ? "" : std::to_string(s.nice); }},
    {"priority", priority, set_priority,
     "Priority", [](Spec s) { return s.hold ? "0" : count_text(s.priority.value_or(0)); }},
    {"mail_type", mail_bits, set_mail_bits, "MailType", [](Spec s) { return s.mail_types; }},
    {"bitflags", flag_bits, set_flag_bits},
    {"wait4switch", [](Spec s) { return whole(s.resources.switch_wait.value_or(kNoValue)); },
     [](JobSpec& s, Number n) { s.resources.switch_wait = n ? std::optional<Seconds>(count_of(n)) : std::nullopt; }},
    {"delay_boot", [](Spec s) { return whole(s.delay_boot.value_or(kNoValue)); },
     [](JobSpec& s, Number n) { s.delay_boot = n ? std::optional<Seconds>(count_of(n)) : std::nullopt; }},
    {"reboot", [](Spec s) { return whole(s.reboot ? 1 : kNoValue16); }, [](JobSpec& s, Number n) { s.reboot = n == 1; }},
    {"cpus_per_tres",
     [](Spec s) { return per_gpu(s.resources.cpus_per_gpu == 0 ? std::nullopt : std::optional(s.resources.cpus_per_gpu)); },
     [](JobSpec& s, Number n) { s.resources.cpus_per_gpu = count_of(n); }},
    {"mem_per_tres", [](Spec s) { return per_gpu(s.resources.memory_per_gpu); }, [](JobSpec& s, Number n) {
       if (n) set_memory(s, std::nullopt);
       s.resources.memory_per_gpu = n ? std::optional<Megabytes>(count_of(n)) : std::nullopt;
     }},
    {"alloc_node", [](Spec s) { return text_or_nil(s.submit_host); }},
    {"argv", command_words},
    {"argc", [](Spec s) { return whole(s.command.empty() ? 0 : s.arguments.size() + 1); }},
    {"submit_line", [](Spec s) { return text_or_nil(s.submit_line); }},
    {"cron_job", [](Spec s) -> Value { return !s.cron.empty(); }},
    {"max_cpus", [](Spec) -> Value { return kNoValue; }},
    {"clusters", [](Spec s) { return text_or_nil(s.clusters); }},
    {"cpu_freq_min", frequency_bound<&CpuFrequency::least>},
    {"cpu_freq_max", frequency_bound<&CpuFrequency::most>},
    {"cpu_freq_gov", governor},
    {"tres_freq", [](Spec s) { return text_or_nil(s.gpu_frequency.empty() ? "" : "gpu:" + s.gpu_frequency); }},
    {"boards_per_node sockets_per_board ntasks_per_board end_time power_flags", [](Spec) { return whole(0); }},
};
// clang-format on

const auto& fields_by_name() {
  static const auto kFields = [] {
    std::unordered_map<std::string_view, SpecField> fields;
    const auto add = [&](const SpecField& field) {
      for (const auto name : split(field.names, " ")) fields.emplace(name, field);
    };
    for (const auto& option : job_options()) add({.names = option.lua.name, .option = &option});
    for (const auto& field : kOtherFields) add(field);
    return fields;
  }();
  return kFields;
}

template <class Owner, class T>
auto& member_of(auto& spec, T Owner::* member) {
  if constexpr (std::is_same_v<Owner, JobSpec>) {
    return spec.*member;
  } else {
    return spec.resources.*member;
  }
}

Value read_member(const LuaField& field, Spec spec) {
  const Overloaded read{
      [](const std::string& text) { return text_or_nil(text); },
      [&](std::uint32_t count) { return count_or(count, field.form == Form::Short ? kNoValue16 : kNoValue); },
      [&](Seconds time) { return field.form == Form::Minutes ? minutes_or(time, kNoValue) : whole(time); },
      [](bool flag) { return whole(flag); },
      [](const std::optional<bool>& flag) { return flag ? whole(*flag) : kNoValue16; },
      []<class T>(const std::optional<T>& amount) { return amount ? whole(*amount) : Value(); }};
  return std::visit([&](auto member) -> Value { return read(member_of(spec, member)); }, field.member);
}

// Scripts write "gpu:2" and "gres:gpu:2" as well.
std::string tres_list(std::string_view text) {
  std::vector<std::string> entries;
  for (auto entry : split(text)) {
    if (entry.starts_with("gres/") || entry.starts_with("gres:")) entry.remove_prefix(5);
    if (!iequals(entry, "none")) entries.push_back(format("{}{}", entry.starts_with("license/") ? "" : "gres/", entry));
  }
  return join(entries);
}

Result<Number> given_number(const Value& value, std::string_view name) {
  // "gres/gpu:4" stands for its count.
  const auto* text = std::get_if<std::string>(&value);
  const auto number = number_of(text != nullptr ? Value(text->substr(text->find_last_of(":=") + 1)) : value);
  if (is_nil(value) || number == kNoValue || number == kNoValue64) return Number();
  if (!number || *number < 0)
    return fail(format("{} takes a number that is not negative", split_once(name, ' ').before));
  return number;
}

Result<> write_member(const LuaField& field, JobSpec& spec, const Value& value) {
  const auto write = [&]<class T>(T& member) -> Result<> {
    if constexpr (std::is_same_v<T, std::string>) {
      const auto text = is_nil(value) ? "" : text_of(value);
      if (!text) return fail(format("{} takes a text", split_once(field.name, ' ').before));
      member = field.form == Form::Tres ? tres_list(*text) : *text;
    } else {
      auto number = given_number(value, field.name);
      SLUICE_TRY(number);
      const bool is_short =
          field.form == Form::Short || !(std::is_same_v<T, std::uint32_t> || std::is_same_v<T, Seconds> ||
                                         std::is_same_v<T, std::optional<Megabytes>>);
      if (!*number || (is_short && *number == kNoValue16)) {
        member = T{};
      } else if constexpr (std::is_same_v<T, Seconds>) {
        const auto amount = narrowed<Seconds>(**number);
        member = field.form != Form::Minutes ? amount : amount >= kInfinite || amount == 0 ? kForever : amount * 60;
      } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::optional<bool>>) {
        member = **number != 0;
      } else {
        // Each of these rules out its rivals.
        auto& asked = spec.resources;
        if (std::is_same_v<T, std::optional<Megabytes>>)
          asked.memory_per_node = asked.memory_per_cpu = asked.memory_per_gpu = std::nullopt;
        if (std::is_same_v<T, std::optional<std::uint32_t>>)
          asked.specialized_cores = asked.specialized_threads = std::nullopt;
        member = count_of(*number);
      }
    }
    return {};
  };
  return std::visit([&](auto member) { return write(member_of(spec, member)); }, field.member);
}

}  // namespace

Value minutes_or(Seconds time, std::int64_t unset) {
  return time == 0 ? unset : time >= kForever ? kInfinite : time / 60;
}

const SpecField* find_spec_field(std::string_view name) {
  const auto found = fields_by_name().find(name);
  return found == fields_by_name().end() ? nullptr : &found->second;
}

std::vector<std::string> spec_field_names() {
  std::vector<std::string> names;
  names.reserve(fields_by_name().size());
  for (const auto& [name, field] : fields_by_name()) names.emplace_back(name);
  return names;
}

Value read_field(const SpecField& field, const JobSpec& spec) {
  return field.option != nullptr ? read_member(field.option->lua, spec) : field.get(spec);
}

bool is_writable(const SpecField& field) { return field.option != nullptr || field.set != nullptr; }

Result<> write_field(const SpecField& field, JobSpec& spec, const Value& value) {
  if (field.option != nullptr) return write_member(field.option->lua, spec, value);
  const auto number = given_number(value, field.names);
  SLUICE_TRY(number);
  field.set(spec, *number);
  return {};
}

FieldUpdate update_of(const SpecField& field, const JobSpec& spec) {
  if (field.option == nullptr) {
    auto text = field.update_text != nullptr ? field.update_text(spec) : "";
    return {field.update_key, text.empty() ? std::nullopt : std::optional(std::move(text))};
  }
  if (field.option->syntax.flag() == "time") {
    return {"TimeLimit", spec.time_limit == 0 ? std::nullopt : std::optional(std::to_string(spec.time_limit))};
  }
  const auto value = read_field(field, spec);
  FieldUpdate update{split_once(field.option->update.name, ' ').before};
  if (value.index() == read_field(field, {}).index() && text_of(value) == text_of(read_field(field, {}))) return update;
  update.value = format("{}{}", field.option->lua.form == Form::Moment ? "uts" : "", text_of(value).value_or(""));
  return update;
}

}  // namespace sluice::lua
