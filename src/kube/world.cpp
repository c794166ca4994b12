#include "kube/world.h"

namespace sluice::kube {
namespace {

std::string labelled(const std::string& cluster) {
  return "labelSelector=" + net::url_escaped(format("{}={}", kClusterLabel, cluster));
}

}  // namespace

World::World(Api& api, ControllerLink& link, const std::string& cluster)
    : api(api),
      link(link),
      controller(link.client()),
      clusters(api, bell, kClusters, "fieldSelector=" + net::url_escaped("metadata.name=" + cluster)),
      sets(api, bell, kNodeSets, ""),
      checks(api, bell, kChecks, ""),
      pods(api, bell, kPods, labelled(cluster)),
      hosts(api, bell, kHosts, ""),
      census(link, bell) {
  for (const Kind* kind : kOwnedKinds) owned.try_emplace(kind, api, bell, *kind, labelled(cluster));
}

bool World::catch_up() {
  bool has_news = census.has_doubts();
  is_filled = true;
  const auto update = [&](auto& mirror) {
    has_news = mirror.catch_up() || has_news;
    is_filled = is_filled && mirror.is_filled();
  };
  for (auto* mirror : {&clusters, &sets, &checks}) update(*mirror);
  for (auto& [kind, mirror] : owned) update(mirror);
  update(pods);
  update(hosts);
  return has_news;
}

// What waits after a failure uses up none of the round's writes.
bool World::write(const std::string& subject, const std::function<Result<>()>& work) {
  if (writes_left == 0) wake_at(0);
  const bool is_done = writes_left != 0 && attempt.run(subject, work);
  writes_left -= is_done ? 1 : 0;
  return is_done;
}

}  // namespace sluice::kube
