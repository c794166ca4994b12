// Kubernetes' API server, as a pod's service account reaches it. Calls block, and any thread may make them.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "kube/json.h"
#include "net/http_client.h"

namespace sluice::kube {

struct Kind {
  std::string_view version;  // With its group.
  std::string_view name;
  std::string_view plural;
  bool is_namespaced = true;
};

constexpr std::string_view kOwnVersion = "sluice.hpc/v1alpha1";
inline constexpr Kind kClusters{kOwnVersion, "SluiceCluster", "sluiceclusters"};
inline constexpr Kind kNodeSets{kOwnVersion, "NodeSet", "nodesets"};
inline constexpr Kind kChecks{kOwnVersion, "Check", "checks"};
inline constexpr Kind kPods{"v1", "Pod", "pods"};
inline constexpr Kind kSecrets{"v1", "Secret", "secrets"};
inline constexpr Kind kConfigMaps{"v1", "ConfigMap", "configmaps"};
inline constexpr Kind kServices{"v1", "Service", "services"};
inline constexpr Kind kClaims{"v1", "PersistentVolumeClaim", "persistentvolumeclaims"};
inline constexpr Kind kHosts{"v1", "Node", "nodes", false};
inline constexpr Kind kStatefulSets{"apps/v1", "StatefulSet", "statefulsets"};
inline constexpr Kind kJobs{"batch/v1", "Job", "jobs"};
inline constexpr Kind kCronJobs{"batch/v1", "CronJob", "cronjobs"};
inline constexpr Kind kBudgets{"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"};
inline constexpr Kind kLeases{"coordination.k8s.io/v1", "Lease", "leases"};

// The codes of a failure with the status 404, 409 and 410.
constexpr ErrorCode kAbsent = ErrorCode::NotFound;
constexpr ErrorCode kConflict = ErrorCode::AlreadyDone;
constexpr ErrorCode kExpired = ErrorCode::InvalidTime;

template <class T>
bool failed_with(const Result<T>& result, ErrorCode code) {
  return !result && result.error().code == code;
}

class Api {
 public:
  // `account` is a folder with the files token and ca.crt.
  Api(std::string url, std::string account, std::string space)
      : url_(std::move(url)), account_(std::move(account)), space_(std::move(space)) {}

  const std::string& space() const { return space_; }
  // Before any thread starts. While it gives false, nothing but a lease is written.
  void fence_with(std::function<bool()> may_write) { may_write_ = std::move(may_write); }
  void hang_up() { http_.hang_up(); }
  bool has_hung_up() const { return http_.has_hung_up(); }
  // False if the wait was cut short by hang_up().
  bool pause(std::int64_t milliseconds) const;

  Result<Json> get(const Kind& kind, std::string_view name);
  Result<Json> list(const Kind& kind, std::string_view query);
  // Returns when the server ends the watch. An event of the type ERROR is a failure.
  Result<> watch(const Kind& kind, std::string_view query, const std::function<void(const Json&)>& on_event);
  Result<Json> create(const Kind& kind, const Json& object);
  Result<Json> update(const Kind& kind, const Json& object);
  Result<Json> apply(const Kind& kind, const Json& object);
  // A merge patch. `name` may end in /status.
  Result<Json> patch(const Kind& kind, std::string_view name, const Json& patch);
  // Fails with kConflict if another object has taken the name.
  Result<Json> remove(const Kind& kind, std::string_view name, std::string_view uid);

 private:
  std::string url_of(const Kind& kind, std::string_view name, std::string_view query) const;
  Result<net::IncomingReply> send(net::OutgoingRequest request);
  Result<Json> call(const Kind& kind, const char* method, const std::string& url, const Json& body = {},
                    std::string_view type = "application/json");

  std::string url_;
  std::string account_;
  std::string space_;
  std::function<bool()> may_write_ = [] { return true; };
  net::HttpClient http_;
};

// With its apiVersion and kind.
Json as_kind(const Kind& kind, const Json& object);
// "2027-01-04T21:44:05.000000Z", as a lease needs it.
std::string timestamp(std::int64_t unix_microseconds);
std::int64_t unix_microseconds();
// 0 for anything but such a time, with or without its fraction.
Instant parse_timestamp(const std::string& text);
// The plain value of one of a Secret's keys.
std::string secret_value(const Json& secret, std::string_view key);

}  // namespace sluice::kube
