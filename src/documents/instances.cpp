#include "documents/instances.h"

#include <algorithm>

namespace sluice::documents {
namespace {

using namespace render;
using Instances = std::vector<ListedInstance>;

const Object<Instances>& instances_reply_schema() {
  static const Object<Instances> schema{"openapi_instances_resp",
                                        {{"instances", "The machines that nodes have been", instance_form(),
                                          [](const Instances& all) -> auto& { return all; }, kRequired}}};
  return schema;
}

}  // namespace

Result<EventPage> fetch_instances(wire::Client& client, const InstanceQuery& query) {
  auto page =
      client.gather<EventPage>(ListEvents{false, query.since, query.until}, [](EventPage& all, EventPage& next) {
        all.events.insert(all.events.end(), next.events.begin(), next.events.end());
      });
  if (!page) return page;
  const auto takes = [](const std::vector<std::string>& wanted, const std::string& value) {
    return wanted.empty() || std::ranges::count(wanted, value) != 0;
  };
  std::erase_if(page->events, [&](const Event& event) {
    return event.kind != EventKind::Instance || !takes(query.clusters, page->cluster_name) ||
           !takes(query.nodes, event.name) || !takes(query.ids, event.instance_id) ||
           !takes(query.types, event.instance_type) || !takes(query.extras, event.reason);
  });
  return page;
}

const Object<ListedInstance>& instance_form() {
  using I = const ListedInstance&;
  static const Object<ListedInstance> form{
      "instance",
      {
          {"cluster", "Its cluster", [](I i) { return i.cluster; }},
          {"extra", "Its node's Extra", [](I i) -> auto& { return i.event.reason; }},
          {"instance_id", "The cloud's name for it", [](I i) -> auto& { return i.event.instance_id; }},
          {"instance_type", "Its type of machine", [](I i) -> auto& { return i.event.instance_type; }},
          {"node_name", "Its node", [](I i) -> auto& { return i.event.name; }},
          {"time.time_end", "When it ended, or 0", [](I i) { return i.event.end < kForever ? i.event.end : 0; }},
          {"time.time_start", "When it began", [](I i) { return i.event.start; }},
      }};
  return form;
}

const Schema& instances_reply() { return instances_reply_schema(); }

Result<> write_instances(const EventPage& instances, Reply& reply) {
  Instances rows;
  rows.reserve(instances.events.size());
  for (const auto& event : instances.events) rows.push_back({event, instances.cluster_name});
  return reply.write(instances_reply_schema(), rows);
}

}  // namespace sluice::documents
