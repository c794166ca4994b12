#include "config/gres_file.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "base/hostlist.h"
#include "config/gres_layout.h"
#include "config/nodes.h"

namespace sluice::config {
namespace {

using L = GresLine;

constexpr std::uint32_t kHighestCore = 65533;

template <auto Field>
void set_value(L& line, const Value& value) {
  line.*Field = value;
}

constexpr auto kKeys = std::to_array<Key<L>>({
    {"AutoDetect", flags("nvml nvidia rsmi oneapi full off unenforced: nrt"), "", does("How nodes find their GPUs."),
     set_value<&L::detection>},
    {"Cores|CPUs", kText, "", does("The cores near the devices."), set<&L::core_list>},
    {"Count", kText, "", does("How many."), set<&L::count_text>},
    {"File|Files", kHosts, "", does("A file for each device."), set<&L::file_list>},
    {"Flags",
     flags("CountOnly explicit one_sharing all_sharing nvidia_gpu_env amd_gpu_env intel_gpu_env opencl_env no_gpu_env"),
     "", does("Which variables name the GPUs, and how they are given out."), set_value<&L::flags>},
    {"Links|Link", kText, "", does("A GPU's connections to each of the node's GPUs."), set<&L::link_list>},
    {"MultipleFiles", kHosts, "", does("The files of one device."), set<&L::multiple_files>},
    {"Name", kName, "", does("One of `GresTypes`."), set<&L::name>},
    {"NodeName", kHosts, "", does("The nodes that the line is for."), set<&L::nodes>},
    {"Type", kText, "", does("A model that jobs can ask for."), set<&L::type>},
});

}  // namespace

Keys<GresLine> gres_keys() { return kKeys; }

bool GresFile::read_values(GresLine& line) {
  bool sound = true;
  const auto complain = [&](std::string_view key, std::string_view text, std::string_view expected) {
    report_.error(line.place, format("{}={}: expected {}", key, excerpt(text), expected));
    sound = false;
  };
  if (!line.count_text.empty() && !(line.count = parse_gres_count(line.count_text))) {
    complain("Count", line.count_text, "a number such as 4 or 20G");
  }
  if (auto files = expand_hostlist(line.file_list); !files) {
    report_.error(line.place, format("File: {}", files.error().detail));
    sound = false;
  } else if (files->size() > kMaxDevicesPerNode) {
    complain("File", line.file_list, format("at most {} files", kMaxDevicesPerNode));
  } else {
    line.files = std::move(*files);
  }
  if (line.files.empty() && !line.multiple_files.empty()) line.files = {line.multiple_files};
  if (line.count && !line.files.empty() && *line.count != line.files.size() && !is_gpu_share(line.name)) {
    report_.warning(line.place, format("Count={} disagrees with the number of files, {}, and is not used",
                                       excerpt(line.count_text), line.files.size()));
  }
  if (const auto cores = IndexSet::parse(line.core_list, kHighestCore)) {
    line.cores = *cores;
  } else if (!line.core_list.empty()) {
    complain("Cores", line.core_list, "numbers such as 0-7,16-23");
  }
  for (const auto piece : split(line.link_list)) {
    const auto links = parse_number<std::int32_t>(piece);
    if (!links || line.links.size() == kMaxDevicesPerNode) {
      complain("Links", line.link_list, "a number for each GPU");
      break;
    }
    line.links.push_back(std::max(*links, 0));
  }
  return sound;
}

void GresFile::add(Statement statement) {
  GresLine line{statement.front().place};
  apply_entries(gres_keys(), "gres.conf", statement, line, report_);
  if (find_entry(statement, "Name") == nullptr && find_entry(statement, "AutoDetect") == nullptr) {
    report_.error(line.place, "the line needs Name or AutoDetect");
  }
  if (read_values(line) && report_.reserve(line.place, line.files.size() * sizeof(std::string))) {
    lines_.push_back(std::move(line));
  }
}

void GresFile::finish(ClusterConfig& config) {
  std::vector<const GresLine*> common;
  std::map<NodeIndex, std::vector<const GresLine*>> own;
  for (const auto& line : lines_) {
    if (!line.name.empty() && std::ranges::count(config.gres_types, line.name) == 0) {
      report_.warning(line.place, format("{} is not among GresTypes, so the line is not used", excerpt(line.name)));
    }
    if (line.nodes.empty()) common.push_back(&line);
    for (const auto& name : expand_hostlist(line.nodes).value_or(std::vector<std::string>())) {
      const auto node = find_node(config, name);
      if (node && report_.reserve(line.place, sizeof(void*))) own[*node].push_back(&line);
    }
  }
  // Nodes that are alike are worked out, and complained of, once.
  using Likeness = std::tuple<std::string, std::vector<const GresLine*>, std::uint32_t, std::uint32_t, std::uint32_t>;
  std::map<Likeness, std::pair<std::uint32_t, std::string>> known;
  std::map<std::string, std::vector<std::uint32_t>> layouts_by_text{{"", {0}}};
  for (NodeIndex index = 0; index < config.nodes.size(); ++index) {
    auto& node = config.nodes[index];
    if (node.gres.empty()) continue;
    auto lines = common;
    lines.insert(lines.end(), own[index].begin(), own[index].end());
    std::ranges::sort(lines);
    if (!report_.reserve({}, lines.size() * sizeof(std::uint32_t))) return;
    node.declared_gres = node.gres;
    node.gres_lines.reserve(lines.size());
    for (const auto* line : lines) node.gres_lines.push_back(line - lines_.data());
    const auto [place, is_new] =
        known.try_emplace({node.gres, own[index], node.sockets, node.cores_per_socket, node.threads_per_core});
    auto& [layout, text] = place->second;
    if (is_new) {
      auto gres = lay_out_gres(config, node, lines, report_);
      if (!report_.reserve({}, gres.size() * sizeof(Gres))) return;
      text = describe_node_gres(gres, node.cores_per_socket * node.threads_per_core);
      auto& similar = layouts_by_text[text];
      const auto same = std::ranges::find_if(similar, [&](auto other) { return config.gres_layouts[other] == gres; });
      layout = same != similar.end() ? *same : similar.emplace_back(config.gres_layouts.size());
      if (layout == config.gres_layouts.size()) config.gres_layouts.push_back(std::move(gres));
    }
    node.gres_layout = layout;
    node.gres = text;
  }
}

std::shared_ptr<const NodeTemplates> GresFile::take_templates() {
  for (auto& line : lines_) line.place = {};
  return std::make_shared<const NodeTemplates>(std::move(lines_));
}

}  // namespace sluice::config
