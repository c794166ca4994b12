#include "config/siblings.h"

#include <sys/stat.h>

#include <utility>

#include "base/file.h"
#include "base/hostlist.h"
#include "config/confinement.h"
#include "config/device_keys.h"
#include "config/files.h"
#include "config/gres_file.h"
#include "config/nodes.h"
#include "config/plugin_files.h"

namespace sluice::config {
namespace {

constexpr Use kChecked = does("");

class Siblings {
 public:
  Siblings(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report)
      : folder_(folder), config_(config), reader_(reader), report_(report) {}

  void read_gres() {
    GresFile file(report_);
    read("gres.conf", kChecked, [&](Statement line) {
      check_nodes(find_entry(line, "NodeName"));
      file.add(line);
    });
    file.finish(config_);
    config_.node_templates = file.take_templates();
  }

  // Its keys tune Slurm's plugins, so only its syntax is checked.
  void check_mpi() {
    read("mpi.conf", kTuning, [](Statement) {});
  }

 private:
  void read(std::string_view name, const Use& use, const Reader::Visit& check) {
    const auto path = find_sibling(folder_, name, report_);
    if (!path) return;
    bool first = true;
    reader_.read(*path, [&](Statement line) {
      if (std::exchange(first, false)) report_use(use, name, line.front().place, report_);
      check(line);
    });
  }

  std::vector<std::string> expand(const Entry* entry) {
    if (entry == nullptr) return {};
    auto names = expand_hostlist(entry->value);
    if (!names) report_.error(entry->place, format("{}: {}", entry->key, names.error().detail));
    return std::move(names).value_or(std::vector<std::string>());
  }

  // Sites keep spare and retired nodes in these files, and Slurm lets them.
  void check_nodes(const Entry* entry) {
    if (expand(entry).empty()) return;
    if (const auto nodes = resolve_listed(config_, entry->value); !nodes)
      report_.warning(entry->place, nodes.error().detail);
  }

  std::string_view folder_;
  ClusterConfig& config_;
  Reader& reader_;
  Report& report_;
};

}  // namespace

std::optional<std::string> find_sibling(std::string_view folder, std::string_view name, const Report& report) {
  std::string path = resolve_path(folder, name);
  if (const auto status = report.files().status(path); !status || !S_ISREG(status->mode)) return std::nullopt;
  return path;
}

void check_siblings(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report) {
  Siblings siblings(folder, config, reader, report);
  siblings.read_gres();
  read_confinement(folder, config, reader, report);
  read_gather_file(folder, config, reader, report);
  read_plugin_files(folder, config, reader, report);
  siblings.check_mpi();
}

}  // namespace sluice::config
