// What the files of ComputeEngine share: addresses, labels, listings and operations.
#pragma once

#include <atomic>
#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>

#include "cloud/compute_engine.h"
#include "cloud/google_client.h"

namespace sluice::cloud {

namespace json = boost::json;

// A call is carried out from its start each time, and passes over the steps that are done.
struct Progress {
  std::map<std::string, std::string> running;  // By step: the operation's address.
  std::map<std::string, json::object> done;
  int turns = 0;
};

// An operation that has not finished is a failure that may pass.
using Reply = GoogleClient::Reply;
template <class T>
using Attempt = std::expected<T, GoogleFailure>;
inline std::unexpected<GoogleFailure> unfinished() { return std::unexpected(GoogleFailure{.may_pass = true}); }
inline bool is_missing(const Reply& reply) { return !reply && reply.error().status == 404; }

// What has been read for a set.
struct Blueprint {
  SetFacts facts;
  std::string template_path;
  json::object overrides;  // Of its template, for every launch.
};

class Project {
 public:
  Project(std::shared_ptr<const CloudSettings> given, ClusterIdentity identity);

  enum class Api : std::uint8_t { Stable, Beta };
  // `path` is below the project, or starts with "projects/".
  std::string url(std::string_view path, Api api = Api::Stable) const;
  std::string tpu_url(std::string_view zone, std::string_view path) const;
  // The same for each try of that step.
  std::string request_id(std::uint64_t launch, std::string_view step) const;

  json::object labels(const VmLaunch& launch) const;
  // Which launch made it; 0 if it is not this cluster's.
  std::uint64_t launch_of(const json::object& resource) const;
  // For what cannot have labels.
  std::string mark() const { return "sluice-owner=" + owner; }
  std::uint64_t launch_of_companion(const json::object& resource) const;

  Reply get(std::string address, int tries = 1) { return client.call({.url = std::move(address), .tries = tries}); }
  // Each page, until the last.
  Attempt<void> list(const std::string& address, const std::function<void(const json::object&)>& on_page);
  // Each of that kind in any zone or region. A zone that does not answer fails it, at the end.
  Attempt<void> list_all(std::string_view kind, std::string_view query,
                         const std::function<void(const json::object&)>& visit);
  // The step's operation, once it is done, with or without errors. With `is_urgent` it waits for that.
  Reply perform(Progress& progress, const std::string& step, GoogleCall call, bool is_urgent = false);
  Reply perform_on_tpu(Progress& progress, const std::string& step, GoogleCall call);

  // Reads it unless it has been read.
  Attempt<std::shared_ptr<const Blueprint>> blueprint(const CloudNodeSet& set, bool anew = false);
  void cancel(std::uint64_t launch);
  bool take_cancellation(std::uint64_t launch);

  const std::shared_ptr<const CloudSettings> settings;
  const ClusterIdentity cluster;
  const std::string owner;
  GoogleClient client;

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Blueprint>> blueprints_;
  std::set<std::uint64_t> cancelled_;
  std::atomic<int> waiting_ = 0;
};

// The objects of the array at that path.
std::vector<const json::object*> objects_at(const json::object& object, std::string_view path);
// Makes it, if it is missing.
json::object& object_in(json::object& parent, std::string_view name);
// "regions/R/resourcePolicies"
std::string companion_collection(const CompanionAddress& companion);
std::string last_segment(std::string_view url);
// "CODE: message", of an operation's first error. Empty if it has none.
std::string error_of(const json::object& operation);

// In blueprint.cpp.
Attempt<Blueprint> read_blueprint(Project& project, const CloudNodeSet& set);
// In launches.cpp.
Attempt<LaunchOutcome> start_vms(Project& project, const VmLaunch& launch, Progress& progress);
// In removals.cpp.
Reply get_vm(Project& project, const VmAddress& vm);
Attempt<std::string> read_attribute(Project& project, const VmAddress& vm, std::uint32_t worker, std::string_view key);
Attempt<VmRemoved> remove_vm(Project& project, const RemoveVm& removal, Progress& progress);
Attempt<void> remove_companion(Project& project, const CompanionAddress& companion, Progress& progress);
SurveyResult survey(Project& project, const Survey& scope);

}  // namespace sluice::cloud
