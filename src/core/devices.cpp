#include "core/devices.h"

#include <algorithm>
#include <set>

#include "config/found_gpus.h"
#include "config/value.h"
#include "core/power.h"
#include "model/device_settings.h"
#include "model/frequency.h"
#include "model/hooks.h"

namespace sluice::core {
namespace {

std::vector<Gres> gres_of(const State& state, NodeIndex index) {
  const NodeConfig& defined = state.site.nodes[index];
  auto fitted = config::fit_found_gpus(state.site, defined, state.nodes[index].record.hardware).value_or(std::nullopt);
  if (fitted && !fitted->empty()) return std::move(*fitted);
  return state.site.gres_layouts[defined.gres_layout];
}

}  // namespace

std::string take_in_devices(State& state, Node& node) {
  const auto index = state.index_of(node);
  const NodeConfig& defined = state.site.nodes[index];
  apply_view(node.record.hardware, cpu_view_of(device_settings(state.site), defined));
  if (defined.declared_gres.empty()) return {};
  if (gres_of(state, index) != state.config->gres_layouts[state.config->nodes[index].gres_layout]) {
    state.config_outdated = true;
    if (state.power) refit_waiting_jobs(state, node);
  }
  const auto fitted = config::fit_found_gpus(state.site, defined, node.record.hardware);
  return fitted ? "" : describe(fitted.error());
}

std::vector<std::string> device_files_of(const State& state, NodeIndex index) {
  std::set<std::string> files;
  for (const Gres& gres : gres_of(state, index)) files.insert(gres.files.begin(), gres.files.end());
  return {files.begin(), files.end()};
}

void complete_definition(const ClusterConfig& site, const std::string& name, Hardware found,
                         std::vector<Setting>& keys) {
  const auto key_among = [&](std::string_view names) {
    return std::ranges::find_if(keys, [&](const Setting& setting) { return config::has_name(names, setting.key); });
  };
  if (key_among("Boards|CPUs|Procs|Sockets|SocketsPerBoard|CoresPerSocket|ThreadsPerCore") == keys.end()) {
    const auto own = key_among("Parameters");
    apply_view(found, with_parameters(device_settings(site).cpu_view, own != keys.end() ? own->value : ""));
    keys.insert(keys.end(), {{"Sockets", std::to_string(found.sockets)},
                             {"CoresPerSocket", std::to_string(found.cores_per_socket)},
                             {"ThreadsPerCore", std::to_string(found.threads_per_core)}});
  }
  const auto gpus = config::gres_of_newcomer(site, name, found);
  if (gpus.empty()) return;
  const auto is_gpu = [](std::string_view entry) { return split_once(entry, ':').before == kGpu; };
  if (const auto gres = key_among("Gres"); gres == keys.end()) {
    keys.push_back({"Gres", gpus});
  } else if (std::ranges::none_of(split(gres->value), is_gpu)) {
    gres->value += (gres->value.empty() ? "" : ",") + gpus;
  }
}

Result<> check_device_options(const ClusterConfig& config, const JobSpec& spec) {
  if (!spec.cpu_frequency.empty()) SLUICE_TRY(settle_cpu_frequency(spec.cpu_frequency, device_settings(config)));
  if (spec.x11.empty()) return {};
  if (!hooks_of(config).x11) return fail("X11 forwarding not available: PrologFlags lacks X11");
  if (spec.kind == JobKind::Srun || spec.kind == JobKind::Salloc) return {};
  return fail("X11 forwarding needs an srun or salloc that stays with the job");
}

}  // namespace sluice::core
