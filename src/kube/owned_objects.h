// Makes the objects of kube/manifests.h so, and writes only those that differ.
#pragma once

#include "kube/world.h"

namespace sluice::kube {

class OwnedObjects {
 public:
  void keep(World& world, const std::vector<Manifest>& manifests);

 private:
  void keep(World& world, const Manifest& manifest);

  // By kind and name: the digest that was applied, and the resource version that came of it.
  std::map<std::string, std::pair<std::string, std::uint64_t>> applied_;
};

}  // namespace sluice::kube
