#include "config/config.h"

#include <array>

#include "base/file.h"
#include "config/cloud_lines.h"
#include "config/dbd_file.h"
#include "config/health_file.h"
#include "config/nodes.h"
#include "config/partitions.h"
#include "config/power_keys.h"
#include "config/resources.h"
#include "config/settings.h"
#include "config/siblings.h"
#include "config/sources.h"
#include "config/subjects.h"
#include "config/topologies.h"

namespace sluice::config {
namespace {

std::string locate(const Problem& problem) {
  return printable(problem.line == 0 ? problem.file : format("{}:{}", problem.file, problem.line));
}

class Loader {
 public:
  Loader(const std::string& path, Files* files)
      : path_(path), report_(files), reader_(std::string(folder_of(path)), report_) {}

  Loaded load(const ReadMore& more) {
    Loaded loaded;
    ClusterConfig& config = loaded.config;
    config.path = path_;
    const bool found = reader_.read(path_, [&](Statement statement) { add(statement, config); });
    cloud_.finish(cluster_name_, nodes_, config);
    nodes_.finish(config);
    partitions_.finish(config);
    settings_.finish(config);
    check_power(config, report_);
    if (found) {
      if (config.nodes.empty()) report_.warning({}, "no NodeName line defines a node");
      if (config.partitions.empty()) report_.warning({}, "no PartitionName line defines a partition");
      read_topologies(folder_of(path_), config, reader_, report_);
      read_resources(folder_of(path_), config, reader_, report_);
      read_dbd_file(folder_of(path_), config, reader_, report_);
      check_siblings(folder_of(path_), config, reader_, report_);
      read_helpers_file(folder_of(path_), config, reader_, report_);
      read_health_file(folder_of(path_), config, reader_, report_);
      if (more) more(config, reader_, report_);
    }
    loaded.problems = report_.take_problems();
    subjects_.place(loaded.problems, report_);
    loaded.text = reader_.take_text();
    return loaded;
  }

 private:
  // A key that opens a record takes the rest of the line with it.
  void add(Statement statement, ClusterConfig& config) {
    for (; !statement.empty(); statement = statement.subspan(1)) {
      const Entry& entry = statement.front();
      subjects_.add(entry);
      if (iequals(entry.key, "NodeName")) return nodes_.add_nodes(statement);
      if (iequals(entry.key, "NodeSet")) return nodes_.add_set(statement);
      if (iequals(entry.key, "DownNodes")) return nodes_.add_down(statement);
      if (iequals(entry.key, "PartitionName")) return partitions_.add(statement);
      note_unless_shown(statement);
      if (iequals(entry.key, "PowerAction")) return add_power_action(statement, config, report_);
      if (cloud_.add(statement)) return;
      if (iequals(entry.key, "FrontendName")) {
        return report_use(unenforced("front-end nodes"), "FrontendName", entry.place, report_);
      }
      if (iequals(entry.key, "ClusterName") && is_valid_name(entry.value))
        reader_.set_cluster_name(cluster_name_ = to_lower(entry.value));
      // What follows a misspelt NodeName would be more errors of the same cause.
      if (!settings_.add(entry)) return report_stray(entry);
    }
  }

  void note_unless_shown(Statement rest) {
    const auto* key = find_key(cluster_keys(), rest.front().key);
    if (key == nullptr || !key->use.listed)
      report_.files().note_statement(path_, key == nullptr ? rest : rest.first(1));
  }

  void report_stray(const Entry& entry) {
    const bool of_partition = find_key(partition_keys(), entry.key) != nullptr;
    const bool of_node = find_key(node_keys(), entry.key) != nullptr;
    if (of_partition || of_node) {
      const std::string_view lines = !of_node        ? "PartitionName"
                                     : !of_partition ? "NodeName"
                                                     : "NodeName or PartitionName";
      return report_.error(entry.place,
                           format("{} belongs on a {} line; does the line before lack its \\?", entry.key, lines));
    }
    if (iequals(entry.key, "Include")) return report_.error(entry.place, "Include takes a space, not =");
    auto known = names_of(cluster_keys());
    known.insert(known.end(), {"NodeName", "NodeSet", "DownNodes", "PartitionName", "PowerAction", "CloudProvider",
                               "CloudNodeSet", "CloudMount"});
    report_unknown_key(entry, "", known, report_);
  }

  const std::string& path_;
  Report report_;
  Reader reader_;
  Subjects subjects_;
  Settings settings_{report_};
  Nodes nodes_{report_};
  Partitions partitions_{report_};
  CloudLines cloud_{std::string(folder_of(path_)), reader_, report_};
  std::string cluster_name_{find_key(cluster_keys(), "ClusterName")->fallback};
};

}  // namespace

std::string_view severity_name(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames{"note", "warning", "error"};
  return kNames[static_cast<std::size_t>(severity)];
}

std::string describe(const Problem& problem) {
  return format("{}: {}: {}", locate(problem), severity_name(problem.severity), problem.message);
}

Loaded load(const std::string& path) { return Loader(path, nullptr).load(nullptr); }
Loaded load(const std::string& path, Files& files, const ReadMore& more) { return Loader(path, &files).load(more); }

Result<> check_for_daemon(const Loaded& loaded) {
  std::vector<std::string> refusals;
  for (const auto& problem : loaded.problems) {
    if (problem.severity == Severity::Error || problem.unenforced) {
      refusals.push_back(format("{}: {}", locate(problem), problem.message));
    }
  }
  if (!refusals.empty()) return fail(join(refusals, "\n"));
  return {};
}

Result<Loaded> load_for_daemon(const std::string& path) {
  Loaded loaded = load(path);
  SLUICE_TRY(check_for_daemon(loaded));
  return loaded;
}

}  // namespace sluice::config
