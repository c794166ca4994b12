#include "controller/request_names.h"

#include <algorithm>
#include <array>
#include <source_location>

#include "base/text.h"
#include "wire/requests.h"

namespace sluice::controller {
namespace {

using Body = decltype(wire::Request::body);

constexpr std::uint32_t kFirstOwnId = 20'000;

struct SlurmName {
  std::string_view type;
  std::uint32_t id;
  std::string_view name;
};

constexpr SlurmName kSlurmNames[] = {
    {"Cancel", 5032, "REQUEST_KILL_JOB"},
    {"EditPartition", 3005, "REQUEST_UPDATE_PARTITION"},
    {"GetFigures", 2035, "REQUEST_STATS_INFO"},
    {"GetScript", 2051, "REQUEST_BATCH_SCRIPT"},
    {"IssueToken", 5039, "REQUEST_AUTH_TOKEN"},
    {"ListJobs", 2003, "REQUEST_JOB_INFO"},
    {"ListLicenses", 1021, "REQUEST_LICENSE_INFO"},
    {"ListLimits", 2043, "REQUEST_ASSOC_MGR_INFO"},
    {"ListNodes", 2007, "REQUEST_NODE_INFO"},
    {"ListReservations", 2024, "REQUEST_RESERVATION_INFO"},
    {"ListShares", 2022, "REQUEST_SHARE_INFO"},
    {"Ping", 1008, "REQUEST_PING"},
    {"Reconfigure", 1003, "REQUEST_RECONFIGURE"},
    {"ReleaseAllocation", 5017, "REQUEST_COMPLETE_JOB_ALLOCATION"},
    {"SetLogLevel", 1010, "REQUEST_SET_DEBUG_LEVEL"},
    {"ShowConfig", 2001, "REQUEST_BUILD_INFO"},
    {"ShowTopology", 2028, "REQUEST_TOPO_INFO"},
    {"Submit", 4003, "REQUEST_SUBMIT_BATCH_JOB"},
    {"UpdateJobs", 3001, "REQUEST_UPDATE_JOB"},
    {"UpdateNodes", 3002, "REQUEST_UPDATE_NODE"},
};

// It ends in "= sluice::wire::Ping]". So a new request needs no row here.
template <class T>
const char* signature_with() {
  return std::source_location::current().function_name();
}

template <std::size_t... Kind>
std::string_view type_name(std::size_t kind, std::index_sequence<Kind...> /*all*/) {
  const std::string_view text = std::array{signature_with<std::variant_alternative_t<Kind, Body>>()...}[kind];
  const auto start = text.rfind(':') + 1;
  return text.substr(start, text.find(']', start) - start);
}

}  // namespace

std::size_t request_kinds() { return std::variant_size_v<Body>; }

RequestName name_of_request(std::size_t kind) {
  const auto type = type_name(kind, std::make_index_sequence<std::variant_size_v<Body>>{});
  if (const auto* slurm = std::ranges::find(kSlurmNames, type, &SlurmName::type); slurm != std::end(kSlurmNames)) {
    return {slurm->id, std::string(slurm->name)};
  }
  std::string name = "REQUEST";
  for (const char c : type) {
    if (c >= 'A' && c <= 'Z') name += '_';
    name += c;
  }
  return {kFirstOwnId + static_cast<std::uint32_t>(kind), to_upper(name)};
}

}  // namespace sluice::controller
