#include "daemon/this_host.h"

#include <algorithm>
#include <cctype>

#include "base/address.h"
#include "base/own_program.h"
#include "base/process.h"
#include "base/text.h"
#include "daemon/process.h"
#include "model/host_devices.h"
#include "net/tcp.h"
#include "node/devices.h"
#include "node/hardware.h"

namespace sluice::daemon {

std::string host_name() {
  const auto name = short_host_name();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  return std::string(!name.empty() && std::ranges::all_of(name, is_plain) ? name : "localhost");
}

bool names_this_host(std::string_view name_or_address) {
  return iequals(split_once(name_or_address, '.').before, host_name()) || is_loopback(name_or_address);
}

Result<Hardware> find_hardware() {
  const auto processors = node::find_processors();
  SLUICE_TRY(processors);
  auto gpus = node::gpus_in(run_site_program(node::devices_program(sibling_program(kSupervisorProgram), {"gpus"})));
  return node::describe_hardware(*processors, std::move(gpus).value_or(std::vector<FoundGpu>()));
}

std::string config_for(const std::string& node_name, const Hardware& hardware) {
  const auto cpus = std::max(1U, hardware.sockets * hardware.cores_per_socket * hardware.threads_per_core);
  // A little less than an even share, since a host's memory differs slightly from boot to boot.
  const auto memory_per_cpu = std::max<Megabytes>(1, hardware.memory * 99 / 100 / cpus);
  const auto gpus = describe_found_gpus(detected_gpus(hardware, "full"));
  return format(
      R"(# Written by 'sluice up' for this host's hardware. Once you edit it, it is left as it is.
# 'sluice check FILE' tests a change, and 'scontrol reconfigure' applies it.
ClusterName=sluice
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU={}
EnforcePartLimits=ALL
ReturnToService=2
GresTypes=gpu
{}NodeName={} Sockets={} CoresPerSocket={} ThreadsPerCore={}{}
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE
)",
      memory_per_cpu, gpus.empty() ? "" : "AccountingStorageTRES=gres/gpu\n", node_name, hardware.sockets,
      hardware.cores_per_socket, hardware.threads_per_core, gpus.empty() ? "" : " Gres=" + gpus);
}

}  // namespace sluice::daemon
