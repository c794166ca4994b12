#include "config/siblings.h"

#include <sys/stat.h>

#include <array>
#include <utility>

#include "base/file.h"
#include "base/hostlist.h"
#include "config/gres_file.h"
#include "config/missing_features.h"
#include "config/nodes.h"

namespace sluice::config {
namespace {

// Nothing of these files reaches the model, so their keys are only judged.
struct Unstored {};
using Row = Key<Unstored>;

constexpr Use kChecked = does("");
constexpr Use kCgroupDetail = adjusts(kConfinement);
constexpr Syntax kPercent = plain(Form::Decimal);

constexpr auto kCgroupKeys = std::to_array<Row>({
    {"AllowedDevicesFile", kText, "", kRemoved},
    {"AllowedKmemSpace", kText, "", kRemoved},
    {"AllowedRAMSpace", kPercent, "100", kCgroupDetail},
    {"AllowedSwapSpace", kPercent, "0", kCgroupDetail},
    {"CgroupAutomount", kYesNo, "", kRemoved},
    {"CgroupJobIdPaths", kYesNo, "", kCgroupDetail},
    {"CgroupMountpoint", kText, "/sys/fs/cgroup", kCgroupDetail},
    {"CgroupPlugin", choice("cgroup/v1 cgroup/v2 neutral: autodetect disabled"), "", kCgroupDetail},
    {"CgroupReleaseAgentDir", kText, "", kRemoved},
    {"CgroupSlice", kText, "", kCgroupDetail},
    {"ConstrainCores", kYesNo, "no", kConfinement},
    {"ConstrainDevices", kYesNo, "no", kConfinement},
    {"ConstrainKmemSpace", kYesNo, "", kRemoved},
    {"ConstrainRAMSpace", kYesNo, "no", kConfinement},
    {"ConstrainSwapSpace", kYesNo, "no", kConfinement},
    {"EnableControllers", kYesNo, "no", kCgroupDetail},
    {"EnableExtraControllers", kText, "", kCgroupDetail},
    {"IgnoreSystemd", kYesNo, "no", kCgroupDetail},
    {"IgnoreSystemdOnFailure", kYesNo, "no", kCgroupDetail},
    {"MaxKmemPercent", kPercent, "", kRemoved},
    {"MaxRAMPercent", kPercent, "100", kCgroupDetail},
    {"MaxSwapPercent", kPercent, "100", kCgroupDetail},
    {"MemorySwappiness", number(0, 100), "", kCgroupDetail},
    {"MinKmemSpace", kText, "", kRemoved},
    {"MinRAMSpace", kMemory, "30", kCgroupDetail},
    {"SignalChildrenProcesses", kYesNo, "no", kCgroupDetail},
    {"SystemdTimeout", kNumber, "1000", kCgroupDetail},
    {"TaskAffinity", kYesNo, "", kRemoved},
});

// A file whose keys belong to plugins that Sluice lacks: its syntax is checked, and its presence reported.
struct OtherFile {
  std::string_view name;
  Use use;
  bool has_entries;  // Key=value, as slurm.conf.
};

constexpr auto kOtherFiles = std::to_array<OtherFile>({
    {"acct_gather.conf", kGathering, true},
    {"burst_buffer.conf", adjusts(kBurstBuffers), true},
    {"helpers.conf", adjusts(kChangeableFeatures), true},
    {"job_container.conf", adjusts(kNamespaces), true},
    {"mpi.conf", kTuning, true},
    {"namespace.yaml", adjusts(kNamespaces), false},
    {"oci.conf", inert("containers"), true},
    {"plugstack.conf", kSpank, false},
});

class Siblings {
 public:
  Siblings(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report)
      : folder_(folder), config_(config), reader_(reader), report_(report) {}

  void read_gres() {
    GresFile file(report_);
    read("gres.conf", {}, kChecked, [&](Statement line) {
      check_nodes(find_entry(line, "NodeName"));
      file.add(line);
    });
    file.finish(config_);
    config_.node_templates = file.take_templates();
  }

  void check_cgroup() {
    read("cgroup.conf", kCgroupKeys, kChecked, [](Statement) {});
  }

  void check_other(const OtherFile& file) {
    if (file.has_entries) return read(file.name, {}, file.use, [](Statement) {});
    const auto path = find(file.name);
    if (const auto place = path ? reader_.find_content(*path) : std::nullopt)
      report_use(file.use, file.name, *place, report_);
  }

 private:
  std::optional<std::string> find(std::string_view name) const {
    std::string path = resolve_path(folder_, name);
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return path;
  }

  // Without `keys`, any key passes.
  void read(std::string_view name, Keys<Unstored> keys, const Use& use, const Reader::Visit& check) {
    const auto path = find(name);
    if (!path) return;
    bool first = true;
    reader_.read(*path, [&](Statement line) {
      if (std::exchange(first, false)) report_use(use, name, line.front().place, report_);
      Unstored nothing;
      if (!keys.empty()) apply_entries(keys, name, line, nothing, report_);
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

void check_siblings(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report) {
  Siblings siblings(folder, config, reader, report);
  siblings.read_gres();
  siblings.check_cgroup();
  for (const auto& file : kOtherFiles) siblings.check_other(file);
}

}  // namespace sluice::config
