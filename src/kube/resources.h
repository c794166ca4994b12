// What the operator keeps of Kubernetes' objects, and the marks that it puts on them.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "kube/json.h"

namespace sluice::kube {

constexpr std::string_view kClusterLabel = "sluice.hpc/cluster";
constexpr std::string_view kRoleLabel = "sluice.hpc/role";
constexpr std::string_view kSetLabel = "sluice.hpc/node-set";
constexpr std::string_view kStateLabel = "sluice.hpc/state";
constexpr std::string_view kRevisionNote = "sluice.hpc/revision";
// On a pod that was made for a cure: when that began.
constexpr std::string_view kCureNote = "sluice.hpc/cure";
constexpr std::string_view kStartNote = "sluice.hpc/start";
constexpr std::string_view kJoinNote = "sluice.hpc/join-secret";
// On a host that is to be replaced: by which cluster, and why.
constexpr std::string_view kReplacerNote = "sluice.hpc/replaced-by";
constexpr std::string_view kReplaceReasonNote = "sluice.hpc/replace-reason";

// One of our own kinds, or an object that the cluster owns.
struct Resource {
  Resource() = default;
  explicit Resource(const Json& whole);
  bool operator==(const Resource&) const = default;

  std::string name;
  std::string uid;
  Json object;
  Json spec;
};

struct Pod {
  Pod() = default;
  explicit Pod(const Json& object);
  bool operator==(const Pod&) const = default;

  enum class Phase : std::uint8_t { Pending, Running, Ended };

  std::string uid;
  std::string role;
  std::string set;
  std::string state;
  std::string revision;
  std::string join_secret;
  std::string host;
  Instant cure = 0;
  Phase phase = Phase::Pending;
  bool is_ready = false;
  bool is_terminating = false;
};

// One of Kubernetes' Nodes.
struct Host {
  Host() = default;
  explicit Host(const Json& object);
  bool operator==(const Host&) const = default;

  std::string uid;
  std::string machine;
  std::string labels;  // As JSON, which takes a fraction of a map's memory.
  Texts conditions;    // Those that are true, but for Ready.
  std::string replacer;
  Instant unready_since = 0;  // 0 while it is ready.
  bool is_cordoned = false;
};

using Pods = std::map<std::string, Pod, std::less<>>;
using Hosts = std::map<std::string, Host, std::less<>>;
using Resources = std::map<std::string, Resource, std::less<>>;

template <class Map>
const typename Map::mapped_type* find_in(const Map& map, const auto& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace sluice::kube
