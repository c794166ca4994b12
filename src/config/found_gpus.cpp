#include "config/found_gpus.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/hostlist.h"
#include "config/gres_layout.h"
#include "model/device_settings.h"

namespace sluice::config {
namespace {

using Lines = std::vector<const GresLine*>;

// The word of AutoDetect. Without one, a node looks for GPUs unless gres.conf describes them.
std::string_view detection_word(const Lines& lines) {
  if (const Value* detection = detection_of(lines)) return detection->flags.front().name;
  return std::ranges::any_of(lines, [](const GresLine* line) { return line->name == kGpu; }) ? "off" : "full";
}

bool has_type(std::string_view whole, std::string_view part) { return to_lower(whole).contains(to_lower(part)); }

class Fitting {
 public:
  Fitting(const NodeConfig& node, const Lines& lines) : node_(node), lines_(lines) {}

  // One line for each GPU: those found, and then any others whose files gres.conf names.
  Result<std::vector<GresLine>> describe(std::span<const FoundGpu> found, const Hardware& hardware, CpuView view) {
    for (const auto& gpu : found) add_found(gpu, view.efficiency_cores ? gpu.near_of_all : gpu.near, hardware);
    for (const auto* line : lines_) {
      if (line->name == kGpu) SLUICE_TRY(compare(*line, found));
    }
    return std::move(gpus_);
  }

 private:
  void add_found(const FoundGpu& gpu, const IndexSet& near, const Hardware& hardware) {
    GresLine line{.nodes = node_.name, .name = std::string(kGpu), .type = gpu.type};
    line.detection.flags = {{std::string(detector_name(gpu.detector))}};
    line.files = {join(gpu.files)};
    line.links = gpu.links;
    line.instance = gpu.instance;
    const std::uint64_t threads =
        std::uint64_t{hardware.sockets} * hardware.cores_per_socket * hardware.threads_per_core;
    // The definition may divide the same threads otherwise.
    const std::uint64_t cores = std::uint64_t{node_.sockets} * node_.cores_per_socket;
    for (const auto& run : near.runs) {
      if (run.last >= threads) break;
      for (auto core = run.first * cores / threads; core <= run.last * cores / threads; ++core) {
        if (line.cores.empty() || core > line.cores.back()) line.cores.push_back(core);
      }
    }
    add(std::move(line));
  }

  void add(GresLine line) {
    line.device = gpus_.size();
    gpus_.push_back(std::move(line));
  }

  Result<> compare(const GresLine& line, std::span<const FoundGpu> found) {
    for (std::size_t index = 0; index < found.size() && line.files.empty(); ++index) {
      if (has_type(found[index].type, line.type)) gpus_[index].flags = line.flags;
    }
    for (const auto& file : line.files) {
      const auto named = expand_hostlist(file).value_or(std::vector<std::string>());
      const auto same = std::ranges::find_if(found, [&](const FoundGpu& gpu) {
        return std::ranges::all_of(named, [&](const auto& one) { return std::ranges::count(gpu.files, one) != 0; });
      });
      if (same == found.end()) {
        GresLine assumed = line;
        assumed.files = {file};
        add(std::move(assumed));
      } else if (const auto key = adopt(line, gpus_[same - found.begin()]); !key.empty()) {
        return fail(format("the {} of {} in gres.conf is not what was detected", key, excerpt(file)));
      }
    }
    return {};
  }

  // The key in which they differ, if any.
  std::string_view adopt(const GresLine& line, GresLine& gpu) const {
    if (!has_type(gpu.type, line.type)) return "Type";
    const bool both_have_cores = !line.cores.empty() && !gpu.cores.empty();
    if (both_have_cores && sockets_of(node_, line.cores) != sockets_of(node_, gpu.cores)) return "Cores";
    if (!line.links.empty() && !gpu.links.empty() && line.links != gpu.links) return "Links";
    if (!line.type.empty()) gpu.type = line.type;
    if (!line.cores.empty()) gpu.cores = line.cores;
    if (!line.links.empty()) gpu.links = line.links;
    gpu.flags = line.flags;
    return {};
  }

  const NodeConfig& node_;
  const Lines& lines_;
  std::vector<GresLine> gpus_;
};

// Gives the GPUs the types that slurm.conf has for them. Unless AutoDetect is `asked` for, a type may be any label.
Result<> match_declared(std::vector<Gres> declared, std::vector<GresLine>& gpus, bool asked) {
  const auto wanted = count_gres(declared, kGpu);
  if (gpus.size() < wanted || (asked && gpus.size() > wanted)) {
    const bool fewer = gpus.size() < wanted;
    return fail(format("gres/gpu count reported {} than configured ({} {} {})", fewer ? "lower" : "higher", gpus.size(),
                       fewer ? '<' : '>', wanted));
  }
  // "a100" would also fit an "a100_3g.20gb".
  std::ranges::stable_sort(declared, std::greater(), [](const Gres& entry) { return entry.type.size(); });
  std::vector<bool> taken(gpus.size());
  for (const bool by_type : {true, false}) {
    for (auto& entry : declared) {
      const auto before = entry.count;
      for (std::size_t index = 0; index < gpus.size() && entry.count > 0 && !entry.type.empty(); ++index) {
        auto& type = gpus[index].type;
        if (taken[index] || (by_type && !type.empty() && !has_type(type, entry.type))) continue;
        taken[index] = true;
        type = entry.type;
        --entry.count;
      }
      if (!asked || entry.type.empty() || entry.count == 0) continue;
      return fail(format("gres/gpu:{} count reported lower than configured ({} < {})", entry.type, before - entry.count,
                         before));
    }
  }
  return {};
}

}  // namespace

Result<std::optional<std::vector<Gres>>> fit_found_gpus(const ClusterConfig& config, const NodeConfig& node,
                                                        const Hardware& hardware) {
  if (node.declared_gres.empty() || hardware.sockets == 0 || !config.node_templates) return std::nullopt;
  Lines lines;
  lines.reserve(node.gres_lines.size());
  for (const auto index : node.gres_lines) lines.push_back(&config.node_templates->gres_lines.at(index));
  const bool asked = detection_of(lines) != nullptr;
  const auto word = detection_word(lines);
  auto found = detected_gpus(hardware, word);
  if (word == "off" || (found.empty() && !asked)) return std::nullopt;
  if (found.size() > kMaxDevicesPerNode) return fail(format("it has over {} GPUs", kMaxDevicesPerNode));

  std::vector<Gres> declared;
  for (const auto text : split(node.declared_gres)) {
    if (auto entry = read_declared(text); entry.name == kGpu) declared.push_back(std::move(entry));
  }
  if (count_gres(declared, kGpu) == 0) return std::nullopt;
  auto gpus = Fitting(node, lines).describe(found, hardware, cpu_view_of(device_settings(config), node));
  SLUICE_TRY(gpus);
  SLUICE_TRY(match_declared(std::move(declared), *gpus, asked));

  std::erase_if(lines, [](const GresLine* line) { return line->name == kGpu; });
  for (const auto& gpu : *gpus) lines.push_back(&gpu);
  NodeConfig as_declared = node;
  as_declared.gres = node.declared_gres;
  Report unread;
  unread.add_file({});
  return lay_out_gres(config, as_declared, lines, unread);
}

void lay_out_found_gpus(ClusterConfig& config, const std::function<const Hardware&(NodeIndex)>& hardware) {
  std::map<std::string, std::vector<std::uint32_t>> layouts_by_text;
  auto& layouts = config.gres_layouts;
  for (NodeIndex index = 0; index < config.nodes.size(); ++index) {
    auto& node = config.nodes[index];
    auto gres = fit_found_gpus(config, node, hardware(index)).value_or(std::nullopt);
    if (!gres || gres->empty()) continue;
    node.gres = describe_node_gres(*gres, node.cores_per_socket * node.threads_per_core);
    auto& similar = layouts_by_text[node.gres + gres->front().instance];
    const auto same = std::ranges::find_if(similar, [&](auto other) { return layouts[other] == *gres; });
    node.gres_layout = same != similar.end() ? *same : similar.emplace_back(layouts.size());
    if (node.gres_layout == layouts.size()) layouts.push_back(std::move(*gres));
  }
}

std::string gres_of_newcomer(const ClusterConfig& config, const std::string& name, const Hardware& hardware) {
  if (!hardware.devices || !config.node_templates || std::ranges::count(config.gres_types, kGpu) == 0) return {};
  Lines lines;
  for (const auto& line : config.node_templates->gres_lines) {
    const auto names = expand_hostlist(line.nodes).value_or(std::vector<std::string>());
    if (names.empty() || std::ranges::count(names, name) != 0) lines.push_back(&line);
  }
  return describe_found_gpus(detected_gpus(hardware, detection_word(lines)));
}

}  // namespace sluice::config
