// slurmd -C and -G, which sluiced hands on, since they call GPUs' drivers.
#include <getopt.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/time.h"
#include "config/config.h"
#include "config/device_keys.h"
#include "config/found_gpus.h"
#include "devices/gpu.h"
#include "devices/verbs.h"
#include "model/device_settings.h"

namespace sluice::devices {
namespace {

struct Options {
  int verb = 0;
  std::string parameters;
  std::string config_path{environment_value("SLURM_CONF").value_or("/etc/slurm/slurm.conf")};
  std::string node = short_host_name();
};

Result<std::string> describe_host(const Options& options, Hardware hardware) {
  const auto parameters = config::parse_value(config::kNodeParameters, options.parameters);
  if (!parameters) return fail(format("--parameters: {}", describe(parameters.error())));
  apply_view(hardware, with_parameters({}, parameters->text));
  const auto gpus = detected_gpus(hardware, "full");
  std::string text =
      format("NodeName={} CPUs={} Boards=1 SocketsPerBoard={} CoresPerSocket={} ThreadsPerCore={} RealMemory={}",
             options.node, hardware.sockets * hardware.cores_per_socket * hardware.threads_per_core, hardware.sockets,
             hardware.cores_per_socket, hardware.threads_per_core, hardware.memory);
  if (!gpus.empty()) {
    text += format(" Gres={0}\nFound {0} with Autodetect={1} (Substring of gpu name may be used instead)",
                   describe_found_gpus(gpus), detector_name(gpus.front().detector));
  }
  const Seconds up = wall_clock() - hardware.boot_time;
  return text + format("\nUpTime={}-{:02}:{:02}:{:02}\n", up / 86'400, up / 3600 % 24, up / 60 % 60, up % 60);
}

std::string describe_gres(const Gres& gres, const NodeConfig& node, std::size_t position) {
  std::string line =
      format("slurmd: Gres Name={} Type={} Count={}", gres.name, gres.type.empty() ? "(null)" : gres.type, gres.count);
  if (gres.device) line += format(" Index={}", *gres.device);
  if (!gres.files.empty()) line += " File=" + join(gres.files);
  std::vector<std::string> cores;
  cores.reserve(gres.near.runs.size());
  for (const auto& run : gres.near.runs) {
    cores.push_back(IndexSet::range(run.first / node.threads_per_core, run.last / node.threads_per_core).to_string());
  }
  if (!cores.empty()) line += format(" Cores={} CoreCnt={}", join(cores), node.sockets * node.cores_per_socket);
  std::vector<std::string> links;
  links.reserve(gres.links.size());
  for (const auto count : gres.links) links.push_back(links.size() == position ? "-1" : std::to_string(count));
  line += " Links=" + (links.empty() ? "(null)" : join(links));
  if (!gres.instance.empty()) line += " UniqueId=" + gres.instance;
  return line + "\n";
}

Result<std::string> describe_resources(const Options& options, Hardware hardware) {
  const auto loaded = config::load_for_daemon(options.config_path);
  if (!loaded) return fail(loaded.error());
  const ClusterConfig& site = loaded->config;
  auto node = std::ranges::find(site.nodes, options.node, &NodeConfig::name);
  if (node == site.nodes.end()) node = std::ranges::find(site.nodes, options.node, &NodeConfig::host_name);
  if (node == site.nodes.end())
    return fail(format("{} has no node {}; name one with -N", options.config_path, options.node));
  apply_view(hardware, cpu_view_of(device_settings(site), *node));
  const auto fitted = config::fit_found_gpus(site, *node, hardware);
  if (!fitted) return fail(fitted.error());
  std::string text;
  for (std::size_t position = 0; const auto& gres : fitted->value_or(site.gres_layouts[node->gres_layout])) {
    text += describe_gres(gres, *node, position++);
  }
  return text;
}

Result<std::string> answer(const Options& options) {
  if (options.verb == 0) return fail("-C and -G take no other options than --parameters, -f and -N");
  auto hardware = survey_host();
  SLUICE_TRY(hardware);
  return (options.verb == 'C' ? describe_host : describe_resources)(options, std::move(*hardware));
}

}  // namespace

int run_slurmd(int argc, char** argv) {
  constexpr std::array<option, 2> kLongOptions{{{"parameters", required_argument, nullptr, 'p'}}};
  Options options;
  for (int letter = 0; (letter = ::getopt_long(argc, argv, "CGvf:N:", kLongOptions.data(), nullptr)) != -1;) {
    if (letter == '?') {
      options.verb = 0;
      break;
    }
    if (letter == 'p') options.parameters = optarg;
    if (letter == 'f') options.config_path = optarg;
    if (letter == 'N') options.node = optarg;
    if (std::string_view("CG").contains(static_cast<char>(letter))) options.verb = letter;
  }
  const auto text = answer(options);
  // Slurm logs what -G finds.
  const int stream = text && options.verb != 'G' ? STDOUT_FILENO : STDERR_FILENO;
  std::ignore = write_all(stream, text ? *text : format("slurmd: error: {}\n", describe(text.error())));
  return text ? 0 : 1;
}

}  // namespace sluice::devices
