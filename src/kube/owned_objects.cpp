#include "kube/owned_objects.h"

#include <algorithm>

#include "kube/pod_templates.h"
#include "log/log.h"

namespace sluice::kube {
namespace {

std::string subject_of(const Kind& kind, std::string_view name) { return format("cluster {} {}", kind.name, name); }

}  // namespace

void OwnedObjects::keep(World& world, const std::vector<Manifest>& manifests) {
  for (const auto& manifest : manifests) {
    if (manifest.object) keep(world, manifest);
  }
  const auto owners = owners_of(world.blueprint);
  for (auto& [kind, mirror] : world.owned) {
    Texts gone;
    for (const auto& [name, live] : mirror.items()) {
      const auto is_it = [&](const Manifest& manifest) { return manifest.kind == kind && manifest.name == name; };
      if (std::ranges::any_of(manifests, is_it) || !live.object.at("metadata.ownerReferences").includes(owners) ||
          live.object.at("metadata.deletionTimestamp")) {
        continue;
      }
      if (world.attempt(subject_of(*kind, name), [&] { return world.api.remove(*kind, name, live.uid); }))
        gone.push_back(name);
    }
    for (const auto& name : gone) {
      log::info("deleted {} {}", kind->name, name);
      applied_.erase(subject_of(*kind, name));
      mirror.forget(name);
    }
  }
}

void OwnedObjects::keep(World& world, const Manifest& manifest) {
  const auto& [kind, name, object] = manifest;
  auto& mirror = world.owned.at(kind);
  const auto* live = mirror.find(name);
  if (live != nullptr && (kind == &kClaims || kind == &kJobs)) return;
  // The digest shows a member that is no longer wanted. The server may respell a quantity, which applied_ covers.
  const auto digest = object.digest();
  const auto wanted = object.with(shape(R"({"metadata": {"annotations": {$1: $2}}})", {kRevisionNote, digest}));
  const auto subject = subject_of(*kind, name);
  if (live != nullptr &&
      (applied_[subject] == std::pair(digest, version_of(live->object)) || live->object.includes(wanted)))
    return;
  world.attempt(subject, [&] {
    auto written = world.api.apply(*manifest.kind, wanted);
    if (!written) return written;
    log::info("applied {} {}", manifest.kind->name, manifest.name);
    applied_[subject] = {digest, version_of(*written)};
    mirror.note(*written);
    return written;
  });
}

}  // namespace sluice::kube
