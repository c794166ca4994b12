#include "kube/config_files.h"

#include <algorithm>
#include <set>

#include "config/value.h"
#include "kube/places.h"

namespace sluice::kube {
namespace {

constexpr std::string_view kTopologyName = "kubernetes";
constexpr std::string_view kUnplaced = "unknown";
constexpr int kBlockSize = 18;

// The operator sets these itself, or they would start a line of another kind.
constexpr std::string_view kOwnClusterKeys =
    "ClusterName|SlurmctldHost|SlurmctldAddr|SlurmctldPort|ControlMachine|ControlAddr|BackupController|BackupAddr|"
    "StateSaveLocation|SlurmdSpoolDir|StoreUrl|ResumeProgram|SuspendProgram|RestListen|RestParameters|RestCertificate|"
    "RestPrivateKey|NodeName|NodeSet|PartitionName|DownNodes|CloudNodeSet|Include";
constexpr std::string_view kOwnNodeKeys =
    "NodeName|NodeHostname|NodeAddr|State|CPUs|Procs|RealMemory|Feature|Features|Topology|SuspendTime|Redefine";

using Field = std::pair<std::string_view, std::string_view>;  // In the resource, and in health.conf.

constexpr Field kCheckFields[] = {
    {"type", "Type"},
    {"program", "Program"},
    {"when", "When"},
    {"platforms", "Platforms"},
    {"timeoutSeconds", "Timeout"},
    {"onFailure", "OnFailure"},
    {"cause", "Cause"},
    {"maxFailing", "MaxFailing"},
    {"suspend", "Suspend"},
    {"intervalSeconds", "Interval"},
    {"stagger", "Stagger"},
    {"nodeStates", "NodeState"},
    {"failures", "Failures"},
    {"skip", "Skip"},
    {"schedule", "Schedule"},
    {"after", "After"},
    {"gate", "Gate"},
    {"nodesPerJob", "NodesPerJob"},
    {"once", "Once"},
    {"maxJobs", "MaxJobs"},
    {"partition", "Partition"},
    {"output", "Output"},
    {"keepPassed", "KeepPassed"},
    {"keepFailed", "KeepFailed"},
};
constexpr Field kCureFields[] = {
    {"steps", "Cure"}, {"waitSeconds", "Wait"}, {"jobs", "Jobs"}, {"memorySeconds", "Memory"}, {"reason", "Reason"}};
constexpr Field kHealingFields[] = {{"maxHealing", "MaxHealing"}, {"maxFailing", "MaxFailing"}};

std::string word_of(const Json& value) {
  if (value.is_list()) return join(value.texts());
  return value == true ? "yes" : value == false ? "no" : value.text();
}

Result<> check(const Setting& setting) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  const auto is_barred = [](unsigned char letter) { return letter < ' ' || letter == '"' || letter == 0x7f; };
  if (setting.key.empty() || !std::ranges::all_of(setting.key, is_letter))
    return fail(format("'{}' is no key", printable(setting.key)));
  if (trim(setting.value).empty()) return fail(format("{} has no value", setting.key));
  if (std::ranges::any_of(setting.value, is_barred))
    return fail(format("the value of {} has a double quote or a control character", setting.key));
  return {};
}

// Lines of Key=value. No value can reach beyond its key.
class Lines {
 public:
  Lines& start(std::string_view key, const Json& value) {
    if (!text_.empty()) text_ += '\n';
    return put("", key, value);
  }
  Lines& add(std::string_view key, const Json& value) { return put(" ", key, value); }
  void add(std::span<const Field> fields, const Json& values) {
    for (const auto& [field, key] : fields) {
      if (values[field] && values[field] != list_of({})) add(key, values[field]);
    }
  }
  void refuse(std::string why) {
    if (outcome_) outcome_ = fail(std::move(why));
  }
  Result<std::string> finish() {
    SLUICE_TRY(outcome_);
    return text_ + '\n';
  }

 private:
  Lines& put(std::string_view lead, std::string_view key, const Json& value) {
    const Setting setting{std::string(key), word_of(value)};
    if (const auto checked = check(setting); !checked) refuse(checked.error().detail);
    std::string escaped;
    for (const char letter : setting.value)
      escaped += format("{}{}", letter == '#' || letter == '\\' ? "\\" : "", letter);
    const auto* quote = escaped.find_first_of(" =\\") == std::string::npos ? "" : "\"";
    text_ += format("{}{}={}{}{}", lead, key, quote, escaped, quote);
    return *this;
  }

  std::string text_;
  Result<> outcome_;
};

void add_rest(Lines& lines, const Json& rest) {
  if (!rest) return;
  const bool is_secure = static_cast<bool>(rest["tlsSecret"]);
  lines.start("RestListen", format("{}://0.0.0.0:{}", is_secure ? "https" : "http", kRestPort));
  if (is_secure) {
    lines.start("RestCertificate", format("{}/tls.crt", kRestFolder));
    lines.start("RestPrivateKey", format("{}/tls.key", kRestFolder));
  }
  const auto words =
      list_of({only_if(!is_secure, "plain_http"), only_if(rest["openMetrics"].is_true(), "open_metrics")});
  if (!words.items().empty()) lines.start("RestParameters", words);
}

void add_partitions(Lines& lines, const Json& given) {
  const auto partitions = given.members().empty() ? shape(R"({"main": {"default": true}})").members() : given.members();
  std::set<std::string> sets;
  for (const auto& [name, partition] : partitions) {
    for (const auto& set : partition["nodeSets"].texts()) sets.insert(set);
  }
  for (const auto& set : sets) lines.start("NodeSet", set).add("Feature", set);
  for (const auto& [name, partition] : partitions) {
    lines.start("PartitionName", name).add("Nodes", partition["nodeSets"].or_else("ALL"));
    if (partition["default"].is_true()) lines.add("Default", true);
    for (const auto& [key, value] : partition["settings"].members()) {
      if (config::has_name("PartitionName|Nodes|Default", key)) lines.refuse(format("a partition cannot set {}", key));
      lines.add(key, value);
    }
  }
}

Result<std::string> slurm_conf(const Blueprint& blueprint) {
  const auto& spec = blueprint.spec();
  Lines lines;
  lines.start("ClusterName", blueprint.cluster.name);
  for (std::int64_t index = 0; const auto& address : blueprint.addresses)
    lines.start("SlurmctldHost", format("{}({})", blueprint.controller_name(index++), address));
  if (const auto url = spec.at("controller.postgres.url")) lines.start("StoreUrl", url);
  // The operator follows the nodes' power, so these have nothing to do.
  lines.start("ResumeProgram", "/bin/true").start("SuspendProgram", "/bin/true");
  lines.start("ResumeRate", 0).start("SuspendRate", 0).start("ResumeTimeout", 1800).start("SuspendTimeout", 5);
  lines.start("RebootProgram", format("/usr/bin/touch {}", kRebootFile));
  lines.start("ReturnToService", 2).start("MaxNodeCount", 1'000'000).start("GresTypes", "gpu");
  add_rest(lines, spec["rest"]);
  for (const auto& [key, value] : spec["settings"].members()) {
    if (config::has_name(kOwnClusterKeys, key)) lines.refuse(format("settings: the operator sets {} itself", key));
    lines.start(key, value);
  }
  add_partitions(lines, spec["partitions"]);
  return lines.finish();
}

std::string script_file(const Resource& check) { return format("check-{}.sh", check.name); }

Result<std::string> health_conf(const Blueprint& blueprint) {
  Lines lines;
  for (const auto& check : blueprint.checks) {
    lines.start("CheckName", check.name).add(kCheckFields, check.spec);
    if (check.spec["script"]) lines.add("Script", script_file(check));
    if (const auto sets = check.spec["nodeSets"].texts(); !sets.empty()) lines.add("Constraint", join(sets, "|"));
    if (const auto words = check.spec["arguments"].texts(); !words.empty()) lines.add("Arguments", join(words, " "));
    Texts variables;
    for (const auto& [name, value] : check.spec["environment"].text_map())
      variables.push_back(format("{}={}", name, value));
    if (!variables.empty()) lines.add("Environment", variables);
  }
  const auto healing = blueprint.spec()["healing"];
  for (const auto& [cause, cure] : healing["cures"].members()) lines.start("Cause", cause).add(kCureFields, cure);
  for (const auto& [field, key] : kHealingFields) {
    if (healing[field]) lines.start(key, healing[field]);
  }
  return lines.finish();
}

Result<std::string> plugstack_conf(const Json& plugins) {
  std::string text;
  for (const auto& plugin : plugins.items()) {
    const auto words =
        list_of({plugin["required"].is_true() ? "required" : "optional", plugin["path"], plugin["arguments"]}).texts();
    for (const auto& word : words) {
      if (word.empty() || word != printable(word) || word.find_first_of(" #\\") != std::string::npos)
        return fail(format("plugins: '{}' is not one plain word", printable(word)));
    }
    text += join(words, " ") + '\n';
  }
  return text;
}

// Nodes bring their own switches and blocks. Without any, it would count as flat.
std::string topology_yaml(const Json& topology) {
  const auto body = topology["kind"] == "Block"
                        ? format("block:\n    block_sizes: [{}]\n    blocks:\n      - block: {}",
                                 topology["blockSize"].number(kBlockSize), kUnplaced)
                        : format("tree:\n    switches:\n      - switch: {}", kUnplaced);
  return format("- topology: {}\n  cluster_default: true\n  {}\n", kTopologyName, body);
}

}  // namespace

Result<TextMap> render_files(const Blueprint& blueprint) {
  const auto& spec = blueprint.spec();
  auto files = spec["files"].text_map();
  for (const auto& [name, text] : files) {
    if (!config::is_valid_name(name) || name.starts_with('.') || name.find_first_of("+@") != std::string::npos)
      return fail(format("files: '{}' is no plain name of a file", printable(name)));
  }
  const auto add = [&](const std::string& name, const Result<std::string>& text) -> Result<> {
    if (!text) return fail(format("{}: {}", name, text.error().detail));
    return files.emplace(name, *text).second ? Result<>() : fail(format("files: the operator writes {} itself", name));
  };
  SLUICE_TRY(add("slurm.conf", slurm_conf(blueprint)));
  SLUICE_TRY(add("health.conf", health_conf(blueprint)));
  if (!spec["plugins"].items().empty()) SLUICE_TRY(add("plugstack.conf", plugstack_conf(spec["plugins"])));
  if (spec["topology"]) SLUICE_TRY(add("topology.yaml", topology_yaml(spec["topology"])));
  for (const auto& check : blueprint.checks) {
    if (check.spec["script"]) SLUICE_TRY(add(script_file(check), check.spec["script"].text()));
  }
  return files;
}

Result<NodeKeys> node_keys(const Blueprint& blueprint, const Resource& set) {
  const auto& spec = set.spec;
  NodeKeys keys{{"State", spec["elastic"] ? "CLOUD" : "FUTURE"},
                {"CPUs", spec["cpus"].text()},
                {"RealMemory", spec["memoryMiB"].text()},
                {"Features", word_of(list_of({blueprint.feature(), set.name, spec["features"]}))},
                {"SuspendTime", spec.at("elastic.idleSeconds").or_else("INFINITE").text()}};
  auto resources = list_of({only_if(static_cast<bool>(spec["gpus"]),
                                    join(list_of({"gpu", spec.at("gpus.type"), spec.at("gpus.count")}).texts(), ":"))});
  for (const auto& [key, value] : spec["settings"].members()) {
    if (config::has_name(kOwnNodeKeys, key)) return fail(format("settings: the operator sets {} itself", key));
    if (iequals(key, "Gres")) resources = list_of({resources, value});
    if (!iequals(key, "Gres")) keys.push_back({key, word_of(value)});
  }
  if (!resources.items().empty()) keys.push_back({"Gres", word_of(resources)});
  for (const auto& setting : keys) SLUICE_TRY(check(setting));
  return keys;
}

std::string topology_of(const Blueprint& blueprint, const Host* host) {
  const auto topology = blueprint.spec()["topology"];
  if (!topology) return {};
  const auto labels = host != nullptr ? Json::parse(host->labels).value_or(Json()) : Json();
  // A switch is named by its whole path, so that fabrics that use the same names for their leaves stay apart.
  Texts path;
  Texts units;
  for (const auto& label : topology["labels"].texts()) {
    if (labels[label].text().empty()) return format("{}:{}", kTopologyName, kUnplaced);
    path.push_back(labels[label].text());
    units.push_back(join(path, "+"));
  }
  return format("{}:{}", kTopologyName, topology["kind"] == "Block" ? join(path, "+") : join(units, ":"));
}

std::string definition_text(const NodeKeys& keys) {
  Texts words;
  for (const auto& [key, value] : keys) words.push_back(format("{}=\"{}\"", key, value));
  return join(words, " ");
}

}  // namespace sluice::kube
