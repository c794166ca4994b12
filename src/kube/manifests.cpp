#include "kube/manifests.h"

#include "base/endpoint.h"
#include "kube/places.h"
#include "kube/pod_templates.h"

namespace sluice::kube {
namespace {

// More than there can be, so that no busy worker may be evicted. A share would need the pods' owner to have a scale.
constexpr int kAllBusyWorkers = 1'000'000;

class Collection {
 public:
  Collection(const Blueprint& blueprint, const Circumstances& circumstances)
      : blueprint_(blueprint), circumstances_(circumstances), spec_(blueprint.spec()) {}

  std::vector<Manifest> gather() {
    if (!blueprint_.is_external()) add_controllers();
    if (spec_.at("login.replicas").number() > 0) add_login_service();
    if (spec_["sharedRoot"]) add_shared_root();
    const auto busy = labels_of(blueprint_, "worker").with(Json::member(kStateLabel, "busy"));
    add(kBudgets, blueprint_.name_of("busy-workers"), "spec",
        shape(R"({"minAvailable": $1, "selector": {"matchLabels": $2}})", {kAllBusyWorkers, busy}));
    return std::move(all_);
  }

 private:
  void add(const Kind& kind, const std::string& name, std::string_view key, const Json& body) {
    const auto object = shape(R"({"metadata": $1, $2: $3})", {metadata_of(blueprint_, name), key, body});
    all_.push_back({&kind, name, only_if(static_cast<bool>(body), object)});
  }

  // It has no owner, so that it outlasts the cluster.
  void add_claim(const std::string& name, const char* access, const Json& storage) {
    all_.push_back({&kClaims, name,
                    shape(R"({"metadata": {"name": $1, "labels": $2},
                              "spec": {"accessModes": [$3], "storageClassName": $4,
                                       "resources": {"requests": {"storage": $5}}}})",
                          {name, labels_of(blueprint_), access, storage["storageClassName"], storage["size"]})});
  }

  void add_controller_service(const std::string& name, std::int64_t index, const char* port_name, int port) {
    add(kServices, name, "spec",
        shape(R"({"selector": {"statefulset.kubernetes.io/pod-name": $1}, "publishNotReadyAddresses": true,
                  "ports": [{"name": $2, "port": $3}]})",
              {blueprint_.controller_name(index), port_name, port}));
  }

  void add_controllers() {
    const auto name = blueprint_.name_of("controller");
    for (std::int64_t index = 0; index < blueprint_.controllers(); ++index)
      add_controller_service(blueprint_.controller_name(index), index, "sluice", kUsualPort);
    if (spec_["rest"]) add_controller_service(blueprint_.name_of("rest"), circumstances_.leader, "rest", kRestPort);
    if (!spec_.at("controller.postgres"))
      add_claim(blueprint_.name_of("state"), "ReadWriteOnce", spec_.at("controller.storage"));
    const auto& files = circumstances_.files;
    add(kConfigMaps, blueprint_.name_of("config"), "data", files ? Json(*files) : Json());
    const auto set =
        shape(R"({"replicas": $1, "serviceName": $2, "podManagementPolicy": "Parallel",
                               "selector": {"matchLabels": $3}, "template": $4})",
              {blueprint_.controllers(), name, labels_of(blueprint_, "controller"), controller_template(blueprint_)});
    add(kStatefulSets, name, "spec", only_if(files.has_value(), set));
  }

  void add_login_service() {
    add(kServices, blueprint_.name_of("login"), "spec",
        shape(R"({"type": $1, "selector": $2, "ports": [{"name": "ssh", "port": 22}]})",
              {spec_.at("login.serviceType"), labels_of(blueprint_, "login")}));
    all_.back().object =
        all_.back().object.with(shape(R"({"metadata": {"annotations": $1}})", {spec_.at("login.serviceAnnotations")}));
  }

  void add_shared_root() {
    const auto root = spec_["sharedRoot"];
    if (!root["claimName"]) add_claim(shared_root_claim(blueprint_), "ReadWriteMany", root);
    const auto fill = shape(R"({"backoffLimit": 6, "template": $1})", {fill_template(blueprint_)});
    add(kJobs, fill_job_name(blueprint_), "spec", only_if(!blueprint_.refills() || !circumstances_.has_members, fill));
    if (!root["backup"]) return;
    add(kCronJobs, blueprint_.name_of("backup"), "spec",
        shape(R"({"schedule": $1, "concurrencyPolicy": "Forbid", "suspend": $2,
                  "jobTemplate": {"spec": {"backoffLimit": 2, "template": $3}}})",
              {root.at("backup.schedule"), blueprint_.refills(), backup_template(blueprint_)}));
  }

  const Blueprint& blueprint_;
  const Circumstances& circumstances_;
  const Json& spec_;
  std::vector<Manifest> all_;
};

}  // namespace

std::vector<Manifest> manifests_of(const Blueprint& blueprint, const Circumstances& circumstances) {
  return Collection(blueprint, circumstances).gather();
}

std::string fill_job_name(const Blueprint& blueprint) {
  return blueprint.name_of(format("fill-{}", fill_template(blueprint).digest().substr(0, 6)));
}

}  // namespace sluice::kube
