// The machines that nodes have been: sacctmgr show instance, and REST's instances.
#pragma once

#include <string>
#include <vector>

#include "model/event.h"
#include "render/reply.h"
#include "wire/client.h"

namespace sluice::documents {

// An empty list takes all.
struct InstanceQuery {
  std::vector<std::string> clusters;
  std::vector<std::string> nodes;
  std::vector<std::string> ids;
  std::vector<std::string> types;
  std::vector<std::string> extras;
  Instant since = 0;
  Instant until = kForever;
};

Result<EventPage> fetch_instances(wire::Client& client, const InstanceQuery& query);

struct ListedInstance {
  const Event& event;
  std::string_view cluster;
};
const render::Object<ListedInstance>& instance_form();
const render::Schema& instances_reply();
Result<> write_instances(const EventPage& instances, render::Reply& reply);

}  // namespace sluice::documents
