// job_container.conf and namespace.yaml. They share one table: a key of the second is the first's with underscores.
#include <algorithm>
#include <array>
#include <utility>

#include "base/hostlist.h"
#include "base/paths.h"
#include "config/confinement.h"
#include "config/siblings.h"
#include "config/yaml.h"

namespace sluice::config {
namespace {

using S = NamespaceSettings;

constexpr Use kRead = does("");
constexpr Syntax kWait = number(1, 86'400, "sec");
constexpr std::string_view kTextFile = "job_container.conf";
constexpr std::string_view kYamlFile = "namespace.yaml";

void store_base_path(S& settings, const Value& value) {
  settings.base_path = iequals(value.text, "none") ? "" : value.text;
}

void store_folders(S& settings, const Value& value) {
  settings.folders.clear();
  for (auto& path : split_copy(value.text, ", ")) settings.folders.push_back({std::move(path)});
}

constexpr auto kKeys = std::to_array<Key<S>>({
    {"AutoBasePath", kYesNo, "", kRead, set<&S::make_base_path>},
    {"BasePath", kText, "", kRead, store_base_path},
    {"CloneNSEpilog", kProgram, "", kRead, set<&S::clone_epilog>},
    {"CloneNSEpilog_Wait", kWait, "", kRead, set<&S::clone_epilog_wait>},
    {"CloneNSScript", kProgram, "", kRead, set<&S::clone_script>},
    {"CloneNSScript_Wait", kWait, "", kRead, set<&S::clone_script_wait>},
    {"Dirs", kText, "", kRead, store_folders},
    {"EntireStepInNS", kYesNo, "", unneeded("a job's files are always opened inside its namespaces")},
    {"InitScript", kProgram, "", kRead, set<&S::init_script>},
    {"NodeName", kHosts, "", kRead},
    {"Shared", kYesNo, "", kRead, set<&S::shared>},
});

std::string without_underscores(std::string_view key) { return join(split_copy(key, "_"), ""); }

class NamespaceFiles {
 public:
  NamespaceFiles(ConfinementConfig& site, Reader& reader, Report& report)
      : site_(site), reader_(reader), report_(report) {}

  // A line without NodeName gives defaults, wherever it stands.
  void read_text(const std::string& path) {
    std::vector<std::vector<Entry>> node_lines;
    Place last;
    reader_.read(path, [&](Statement line) {
      last = line.front().place;
      if (find_entry(line, "NodeName") != nullptr) {
        node_lines.emplace_back(line.begin(), line.end());
      } else {
        apply_entries<S>(kKeys, kTextFile, line, site_.namespaces, report_);
      }
    });
    check(site_.namespaces, last);
    for (const auto& line : node_lines) {
      NodeNamespaces some{.settings = site_.namespaces};
      add_nodes(some, find_entry(line, "NodeName")->value, line.front().place);
      apply_entries<S>(kKeys, kTextFile, line, some.settings, report_);
      keep(std::move(some), line.front().place);
    }
  }

  void read_tree(const std::string& path) {
    const auto file = read_yaml(path, reader_, report_);
    if (!file || !check_map(*file, kYamlFile, "defaults|disable_bpf_token|node_confs", report_)) return;
    site_.namespaces.devices_by_job = is_true(*file, "disable_bpf_token", report_);
    if (const Yaml* defaults = file->find("defaults")) apply_options(*defaults, site_.namespaces);
    check(site_.namespaces, file->place);
    for (const Yaml& item : items_of(*file, "node_confs", report_)) {
      if (!check_map(item, "an item of node_confs", "nodes|options", report_)) continue;
      NodeNamespaces some{.settings = site_.namespaces};
      add_nodes(some, list_of(item, "nodes"), item.place);
      if (const Yaml* options = item.find("options")) apply_options(*options, some.settings);
      keep(std::move(some), item.place);
    }
  }

 private:
  // A list, or one text with commas.
  static std::string list_of(const Yaml& map, std::string_view key) {
    const Yaml* list = map.find(key);
    if (list == nullptr || list->kind == Yaml::Kind::Scalar) return text_of(map, key);
    std::vector<std::string> items;
    items.reserve(list->children.size());
    for (const Yaml& item : list->children) items.push_back(item.text);
    return join(items);
  }

  void apply_options(const Yaml& options, S& settings) {
    constexpr std::string_view kOptions =
        "auto_base_path|base_path|clone_ns_epilog|clone_ns_epilog_wait|clone_ns_flags|clone_ns_script|"
        "clone_ns_script_wait|dir_confs|dirs|disable_bpf_token|init_script|shared|user_ns_script";
    if (options.is_null || !check_map(options, "options", kOptions, report_)) return;
    for (const auto& key : kKeys) {
      const auto option = std::ranges::find_if(options.children, [&](const Yaml& child) {
        return iequals(without_underscores(child.key), without_underscores(key.name()));
      });
      if (option == options.children.end() || option->is_null) continue;
      const Entry entry{std::string(key.name()), list_of(options, option->key), option->place};
      apply_entries<S>(kKeys, kYamlFile, Statement(&entry, 1), settings, report_);
    }
    if (options.find("user_ns_script") != nullptr) settings.user_script = text_of(options, "user_ns_script");
    if (options.find("disable_bpf_token") != nullptr)
      settings.devices_by_job = is_true(options, "disable_bpf_token", report_);
    if (const Yaml* given = options.find("clone_ns_flags")) {
      const auto value = parse_value(flags("CLONE_NEWNS CLONE_NEWPID CLONE_NEWUSER"), list_of(options, given->key));
      if (!value) return report_.error(given->place, format("clone_ns_flags: {}", value.error().detail));
      settings.own_pids = value->has("CLONE_NEWPID");
      settings.own_users = value->has("CLONE_NEWUSER");
    }
    if (options.find("dir_confs") != nullptr) settings.folders.clear();
    for (const Yaml& item : items_of(options, "dir_confs", report_)) {
      if (!check_map(item, "an item of dir_confs", "base_path|options|path|tmpfs", report_)) continue;
      settings.folders.push_back({text_of(item, "path"), text_of(item, "base_path"), text_of(item, "options"),
                                  is_true(item, "tmpfs", report_)});
    }
  }

  void add_nodes(NodeNamespaces& some, std::string_view list, Place place) {
    auto names = expand_hostlist(list);
    if (!names || names->empty()) return report_.error(place, format("'{}' is no list of nodes", excerpt(list)));
    if (!report_.reserve(place, names->size() * sizeof(std::string))) return;
    some.nodes = std::move(*names);
    std::ranges::sort(some.nodes);
  }

  void keep(NodeNamespaces some, Place place) {
    check(some.settings, place);
    site_.node_namespaces.push_back(std::move(some));
  }

  void check(const S& settings, Place place) {
    if (settings.base_path.empty()) return;
    for (const PrivateFolder& folder : settings.folders) {
      const std::string& base = folder.base_path.empty() ? settings.base_path : folder.base_path;
      if (!base.starts_with('/') || !folder.path.starts_with('/') || is_within("/", folder.path)) {
        return report_.error(place, format("'{}' and its base path '{}' must be absolute paths beneath /",
                                           excerpt(folder.path), excerpt(base)));
      }
      if (is_within(base, folder.path) && is_within(folder.path, base)) {
        return report_.error(place, format("the base path {} is itself one of the private folders", excerpt(base)));
      }
    }
  }

  ConfinementConfig& site_;
  Reader& reader_;
  Report& report_;
};

}  // namespace

void read_namespaces(std::string_view folder, ConfinementConfig& site, Reader& reader, Report& report) {
  for (const auto& [type, name] : {std::pair{NamespaceType::Folders, kTextFile}, {NamespaceType::Linux, kYamlFile}}) {
    const auto path = find_sibling(folder, name, report);
    if (site.namespace_type != type) {
      if (const auto place = path ? reader.find_content(*path) : std::nullopt)
        report.warning(*place, format("{} has no effect: NamespaceType does not ask for it", name));
      continue;
    }
    site.namespaces.folders = {{"/tmp"}, {"/dev/shm"}};
    NamespaceFiles files(site, reader, report);
    if (path) type == NamespaceType::Linux ? files.read_tree(*path) : files.read_text(*path);
    if (site.namespaces.base_path.empty() && site.node_namespaces.empty())
      report.error({}, format("NamespaceType needs a base path in {}", name));
  }
}

}  // namespace sluice::config
