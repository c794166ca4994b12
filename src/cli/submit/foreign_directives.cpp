// Translates the directives of PBS and LSF into sbatch's options.
#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "cli/submit/directives.h"

namespace sluice::cli {
namespace {

struct Translation {
  std::string_view flag;
  bool takes_value;
  std::string_view option;  // What it becomes, unless `translate` is set. With neither, it means nothing here.
  void (*translate)(std::string_view value, ForeignDirectives& result) = nullptr;
};

void add(ForeignDirectives& result, std::string_view option, std::string_view value) {
  result.words.push_back(format("--{}={}", option, value));
}

// "nodes=2:ppn=4+bighost:ppn=8" or "select=2:ncpus=8:mpiprocs=4:mem=1gb", without the key.
void pbs_chunks(std::string_view chunks, ForeignDirectives& result) {
  std::uint64_t nodes = 0;
  std::uint64_t tasks = 0;
  std::vector<std::string> hosts;
  for (const auto chunk : split(chunks, "+")) {
    const auto first = split_once(chunk, ':').before;
    const auto count = parse_number<std::uint32_t>(first);
    if (!count && !first.contains('=')) hosts.emplace_back(first);
    nodes += count.value_or(1);
    std::uint32_t cpus = 0;
    std::uint32_t ranks = 0;
    for (const auto property : split(chunk, ":")) {
      const auto [key, value] = split_once(property, '=');
      const auto number = parse_number<std::uint16_t>(value.value_or("")).value_or(0);
      if (key == "ppn") tasks += std::uint64_t{count.value_or(1)} * number;
      if (key == "ncpus") cpus = number;
      if (key == "mpiprocs") ranks = number;
      if (key == "mem" && value) add(result, "mem", *value);
      if ((key == "gpus" || key == "ngpus") && number != 0) add(result, "gpus-per-node", *value);
    }
    if (cpus != 0) add(result, "mincpus", std::to_string(cpus));
    if (ranks != 0) add(result, "ntasks-per-node", std::to_string(ranks));
    if (ranks != 0 && cpus > ranks && cpus % ranks == 0) add(result, "cpus-per-task", std::to_string(cpus / ranks));
  }
  add(result, "nodes", std::to_string(nodes));
  if (tasks != 0) add(result, "ntasks", std::to_string(tasks));
  if (!hosts.empty()) add(result, "nodelist", join(hosts));
}

// As in Slurm, a resource that is not here is passed over.
constexpr std::pair<std::string_view, std::string_view> kPbsResources[] = {
    {"walltime", "time"},
    {"cput", "time"},
    {"pcput", "time"},
    {"mem", "mem"},
    {"file", "tmp"},
    {"ncpus", "mincpus"},
    {"nice", "nice"},
    {"proc", "constraint"},
    {"mppwidth", "ntasks"},
    {"mppdepth", "cpus-per-task"},
    {"mppnppn", "ntasks-per-node"},
    {"mppnodes", "nodelist"},
    {"mpiprocs", "ntasks-per-node"},
    {"naccelerators", "gpus-per-node"},
};

void pbs_resources(std::string_view list, ForeignDirectives& result) {
  for (const auto resource : split(list)) {
    const auto [key, value] = split_once(resource, '=');
    if (!value) continue;
    if (key == "nodes" || key == "select") pbs_chunks(*value, result);
    for (const auto& [name, option] : kPbsResources) {
      if (name == key) add(result, option, *value);
    }
  }
}

void pbs_mail(std::string_view letters, ForeignDirectives& result) {
  std::vector<std::string> types;
  if (letters.contains('b')) types.emplace_back("BEGIN");
  if (letters.contains('e')) types.emplace_back("END");
  if (letters.contains('a')) types.emplace_back("FAIL");
  add(result, "mail-type", types.empty() ? "NONE" : join(types));
}

void pbs_attribute(std::string_view attribute, ForeignDirectives& result) {
  const auto [key, value] = split_once(attribute, '=');
  if (!value) return;
  if (key == "depend") add(result, "dependency", *value);
  if (std::uint32_t mask = 0;
      key == "umask" && std::from_chars(value->begin(), value->end(), mask, 8).ec == std::errc{}) {
    result.umask = mask & 0777;
  }
}

void pbs_variables(std::string_view list, ForeignDirectives& result) { add(result, "export", format("ALL,{}", list)); }

constexpr Translation kPbs[] = {
    {"-a", true, "begin"},
    {"-A", true, "account"},
    {"-c", true},
    {"-C", true},
    {"-d", true, "chdir"},
    {"-e", true, "error"},
    {"-h", false, "hold"},
    {"-I", false},
    {"-j", true},
    {"-J", true, "array"},
    {"-k", true},
    {"-l", true, "", pbs_resources},
    {"-m", true, "", pbs_mail},
    {"-M", true, "mail-user"},
    {"-N", true, "job-name"},
    {"-o", true, "output"},
    {"-p", true, "nice"},
    {"-q", true, "partition"},
    {"-r", true, "requeue"},
    {"-S", true},
    {"-t", true, "array"},
    {"-u", true},
    {"-v", true, "", pbs_variables},
    {"-V", false},
    {"-W", true, "", pbs_attribute},
    {"-z", false},
};

void lsf_hosts(std::string_view hosts, ForeignDirectives& result) {
  add(result, "nodelist", join(split_copy(hosts, " ")));
}

void lsf_memory(std::string_view size, ForeignDirectives& result) {
  add(result, "mem-per-cpu", format("{}{}", size, parse_number<std::uint64_t>(size) ? "K" : ""));
}

// "MIN[,MAX]"
void lsf_tasks(std::string_view range, ForeignDirectives& result) {
  add(result, "ntasks", split_once(range, ',').after.value_or(range));
}

// "[HOURS:]MINUTES"
void lsf_time(std::string_view time, ForeignDirectives& result) {
  add(result, "time", format("{}{}", time, std::ranges::count(time, ':') == 1 ? ":00" : ""));
}

constexpr Translation kLsf[] = {
    {"-cwd", true, "chdir"},      {"-e", true, "error"},       {"-J", true, "job-name"}, {"-m", true, "", lsf_hosts},
    {"-M", true, "", lsf_memory}, {"-n", true, "", lsf_tasks}, {"-o", true, "output"},   {"-q", true, "partition"},
    {"-W", true, "", lsf_time},   {"-x", false, "exclusive"},
};

Verdict translate(std::string_view script, std::string_view marker, std::span<const Translation> known,
                  ForeignDirectives& result) {
  const auto lines = directive_lines(script, marker);
  if (!lines) return std::unexpected(lines.error());
  for (const auto& words : *lines) {
    for (auto word = words.begin(); word != words.end(); ++word) {
      const auto row = std::ranges::find_if(known, [&](const Translation& each) {
        return each.takes_value ? word->starts_with(each.flag) : *word == each.flag;
      });
      if (row == known.end()) {
        return refuse(
            format("Unrecognized {} option {}; --ignore-pbs passes over such lines", marker, printable(*word)), 1);
      }
      auto value = std::string_view(*word).substr(row->flag.size());
      if (row->takes_value && value.empty()) {
        if (++word == words.end()) return refuse(format("{} {} needs a value", marker, row->flag), 1);
        value = *word;
      }
      if (row->translate != nullptr) row->translate(value, result);
      if (!row->option.empty())
        result.words.push_back(format("--{}{}{}", row->option, row->takes_value ? "=" : "", value));
    }
  }
  return {};
}

}  // namespace

std::expected<ForeignDirectives, Refusal> read_foreign_directives(std::string_view script) {
  ForeignDirectives result;
  SLUICE_TRY(translate(script, "#BSUB", kLsf, result));
  SLUICE_TRY(translate(script, "#PBS", kPbs, result));
  return result;
}

}  // namespace sluice::cli
