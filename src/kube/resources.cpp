#include "kube/resources.h"

#include "base/text.h"
#include "kube/api.h"

namespace sluice::kube {

Resource::Resource(const Json& whole)
    : name(whole.at("metadata.name").text()),
      uid(whole.at("metadata.uid").text()),
      object(whole.copy()),
      spec(object["spec"]) {}

Pod::Pod(const Json& object) : uid(object.at("metadata.uid").text()), host(object.at("spec.nodeName").text()) {
  const auto labels = object.at("metadata.labels");
  const auto notes = object.at("metadata.annotations");
  role = labels[kRoleLabel].text();
  set = labels[kSetLabel].text();
  state = labels[kStateLabel].text();
  revision = notes[kRevisionNote].text();
  join_secret = notes[kJoinNote].text();
  cure = parse_number<Instant>(notes[kCureNote].text()).value_or(0);
  const auto word = object.at("status.phase").text();
  phase = word == "Running" ? Phase::Running : word == "Failed" || word == "Succeeded" ? Phase::Ended : Phase::Pending;
  for (const auto& condition : object.at("status.conditions").items())
    is_ready = is_ready || (condition["type"] == "Ready" && condition["status"] == "True");
  is_terminating = static_cast<bool>(object.at("metadata.deletionTimestamp"));
}

Host::Host(const Json& object)
    : uid(object.at("metadata.uid").text()),
      machine(object.at("status.nodeInfo.systemUUID").text()),
      labels(object.at("metadata.labels").dump()),
      is_cordoned(object.at("spec.unschedulable").is_true()) {
  if (machine.empty()) machine = uid;
  // Whoever uncordons it has taken it back.
  if (is_cordoned) replacer = object.at("metadata.annotations")[kReplacerNote].text();
  for (const auto& condition : object.at("status.conditions").items()) {
    const bool holds = condition["status"] == "True";
    if (condition["type"] == "Ready") {
      unready_since = holds ? 0 : parse_timestamp(condition["lastTransitionTime"].text());
    } else if (holds) {
      conditions.push_back(condition["type"].text());
    }
  }
}

}  // namespace sluice::kube
